"""The emotion scorer: one RoBERTa pass gives every class's probability and every emotion's intensity."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from emorl.errors import unknown_name
from emorl.models.backend import Backend
from emorl.models.batching import OnTexts, TextModel
from emorl.models.int8.text import MeanHidden
from emorl.models.saved import ADAPTER_WEIGHTS, SCORER_INDEX, SHIPPED, adapter_folder, locate, read_index

MAX_TOKENS = 512
_TEXTS_A_CHUNK = 1024


def load_trunk(base_model: str, outputs: int, **options: Any) -> Any:
    """A token classifier: the mean of its outputs is a linear head on the mean of the tokens."""
    from transformers import AutoModelForTokenClassification

    from emorl.models.loading import load_model

    return load_model(AutoModelForTokenClassification, base_model, num_labels=outputs, **options)


@dataclass(frozen=True)
class Scores:
    """A row for each text."""

    probabilities: np.ndarray  # a column for each of `Scorer.classes`
    intensities: np.ndarray  # a column for each of `Scorer.emotions`
    features: np.ndarray  # the trunk's mean hidden state


@dataclass(frozen=True)
class TargetScores:
    """How each text does on its own target emotion."""

    probability: np.ndarray
    intensity: np.ndarray
    hit: np.ndarray  # whether the target is the likeliest class


class Scorer:
    """Opens a folder or a hub id; by default, the shipped scorer. The model loads on first use."""

    def __init__(self, name: str | Path | None = None, device: Any = None, precision: str = "auto") -> None:
        self._backend = Backend(device, precision)
        self.folder = locate(SHIPPED / "scorer" if name is None else name, SCORER_INDEX)
        index = read_index(self.folder / SCORER_INDEX)
        self.base_model: str = index["base_model"]
        self.classes: list[str] = index["classes"]
        self.emotions: list[str] = index["emotions"]
        # Several rewards ask about the same batch, and the discriminator about its sources too.
        self._recent = lru_cache(maxsize=2)(self._score)

    def check_emotion(self, emotion: str) -> str:
        if emotion not in self.emotions:
            raise unknown_name("emotion for this scorer", emotion, self.emotions)
        return emotion

    def __call__(self, texts: Sequence[str]) -> Scores:
        return self._recent(tuple(texts))

    def on_target(self, texts: Sequence[str], emotions: Sequence[str]) -> TargetScores:
        intensity_columns = [self.emotions.index(self.check_emotion(emotion)) for emotion in emotions]
        class_columns = np.array([self.classes.index(emotion) for emotion in emotions])
        scores, rows = self(texts), np.arange(len(texts))
        return TargetScores(
            scores.probabilities[rows, class_columns],
            scores.intensities[rows, intensity_columns],
            scores.probabilities.argmax(1) == class_columns,
        )

    def score(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """`p_anger` ... `p_neutral` and `intensity_anger` ... `intensity_sadness` for each text. A blank scores 0."""
        rows = []
        for start in range(0, len(texts), _TEXTS_A_CHUNK):
            scores = self(texts[start : start + _TEXTS_A_CHUNK])
            rows += np.hstack([scores.probabilities, scores.intensities]).tolist()
        return [
            {column: value if text.strip() else 0.0 for column, value in zip(self.columns, row, strict=True)}
            for text, row in zip(texts, rows, strict=True)
        ]

    @property
    def columns(self) -> list[str]:
        return [f"p_{name}" for name in self.classes] + [f"intensity_{name}" for name in self.emotions]

    @cached_property
    def _trunk(self) -> OnTexts:
        return self._backend.open(lambda: MeanHidden([self.base_model, self.folder], self._load), self._in_float32)

    @cached_property
    def _head(self) -> list[np.ndarray]:
        weights = load_file(Path(adapter_folder(self.folder), ADAPTER_WEIGHTS))
        return [weights[f"base_model.model.classifier.{name}"].astype(np.float64) for name in ("weight", "bias")]

    def _load(self) -> TextModel:
        from emorl.models.loading import load_tokenizer, merge_adapter, plain_tokenizer

        model = merge_adapter(load_trunk(self.base_model, len(self.columns)), self.folder)
        return TextModel(model, plain_tokenizer(load_tokenizer(self.base_model), MAX_TOKENS))

    def _in_float32(self, device: str) -> OnTexts:
        from emorl.models import float32

        return float32.on_texts(float32.mean_hidden, self._load(), device)

    def _score(self, texts: tuple[str, ...]) -> Scores:
        features, (weight, bias) = self._trunk(texts), self._head
        classes, intensities = np.hsplit(np.exp(np.einsum("ti,oi->to", features, weight) + bias), [len(self.classes)])
        return Scores(classes / classes.sum(1, keepdims=True), intensities / (1 + intensities), features)
