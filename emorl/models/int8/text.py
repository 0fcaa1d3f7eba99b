"""Sentence embeddings and language-model losses in int8."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from emorl.models.batching import Rows, TextModel, length_batches, map_distinct, prefix_batches
from emorl.models.int8.cache import Converted
from emorl.models.int8.layout import Layout
from emorl.models.int8.session import side_by_side


class _Int8Model:
    kind: str
    batches_of = staticmethod(length_batches)

    def __init__(self, sources: Sequence[str | Path], load: Callable[[], TextModel]) -> None:
        converted = Converted(self.kind, sources, load)
        self._tokenizer, self._heads = converted.tokenizer, converted.settings["heads"]
        self._session = converted.session("model.onnx")

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return map_distinct(self._run, texts, self._tokenizer, side_by_side, batches_of=self.batches_of)

    def _run(self, rows: Rows) -> np.ndarray:
        raise NotImplementedError


class MeanHidden(_Int8Model):
    """An encoder's last hidden state, averaged over each text's tokens."""

    kind = "encoder"

    def _run(self, rows: Rows) -> np.ndarray:
        layout = Layout(rows, self._heads)
        (hidden,) = self._session(layout.attending(causal=False))
        return np.stack([hidden[row].mean(0) for row in layout.numbered])


class Losses(_Int8Model):
    """For each text, the total loss of its tokens after the first, and their number."""

    kind = "language_model"
    batches_of = staticmethod(prefix_batches)

    def _run(self, rows: Rows) -> np.ndarray:
        layout = Layout([row[:-1] or row for row in rows], self._heads, shared=True)
        # A blank has its first token alone, and nothing to predict.
        wanted = [list(zip(numbers, row[1:], strict=False)) for numbers, row in zip(layout.numbered, rows, strict=True)]
        targets = np.array([pair for row in wanted for pair in row], np.int64).reshape(-1, 2)
        (chosen,) = self._session({**layout.attending(causal=True), "targets": targets})
        by_row = np.split(chosen.astype(np.float64), np.cumsum([len(row) for row in wanted])[:-1])
        return np.array([(-row.sum(), len(row)) for row in by_row])
