"""Sentence embeddings and language-model losses in int8."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from emorl.models.batching import Rows, TextModel, map_distinct
from emorl.models.int8.cache import Converted
from emorl.models.int8.layout import Layout
from emorl.models.int8.session import Session, side_by_side


class _Int8Model:
    kind: str

    def __init__(self, sources: Sequence[str | Path], load: Callable[[], TextModel]) -> None:
        converted = Converted(self.kind, sources, load)
        self._tokenizer, self._heads = converted.tokenizer, converted.settings["heads"]
        self._session = Session(converted.folder / "model.onnx")

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return map_distinct(self._run, texts, self._tokenizer, side_by_side)

    def _run(self, rows: Rows) -> np.ndarray:
        raise NotImplementedError


class MeanHidden(_Int8Model):
    """An encoder's last hidden state, averaged over each text's tokens."""

    kind = "encoder"

    def _run(self, rows: Rows) -> np.ndarray:
        layout = Layout(rows, self._heads)
        (hidden,) = self._session(layout.attending(causal=False))
        return np.stack([part.mean(0) for part in np.split(hidden[: layout.count], layout.offsets[1:])])


class Losses(_Int8Model):
    """For each text, the total loss of its tokens after the first, and their number."""

    kind = "language_model"

    def _run(self, rows: Rows) -> np.ndarray:
        counts = np.array([len(row) - 1 for row in rows])
        # A blank has its first token alone, which stands in as its own target and is not counted.
        layout = Layout([row[:-1] or row for row in rows], self._heads)
        targets = Layout([row[1:] or row for row in rows], 1).inputs["tokens"]
        (chosen,) = self._session({**layout.attending(causal=True), "targets": targets[:, None]})
        totals = -np.add.reduceat(chosen[: layout.count, 0].astype(np.float64), layout.offsets) * (counts > 0)
        return np.stack([totals, counts], 1)
