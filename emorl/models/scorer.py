"""The emotion scorer: one RoBERTa pass gives every class's probability and every emotion's intensity."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from emorl.errors import unknown_name
from emorl.models.backend import Backend
from emorl.models.saved import SCORER_INDEX, SHIPPED, locate, read_index
from emorl.models.trunk import Trunk

_TEXTS_A_CHUNK = 1024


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
        self.folder = locate(SHIPPED / "scorer" if name is None else name, SCORER_INDEX)
        index = read_index(self.folder / SCORER_INDEX)
        self.base_model: str = index["base_model"]
        self.classes: list[str] = index["classes"]
        self.emotions: list[str] = index["emotions"]
        self._trunk = Trunk(self.base_model, self.folder, Backend(device, precision))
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

    def _score(self, texts: tuple[str, ...]) -> Scores:
        logits, features = self._trunk(texts)
        classes, intensities = np.hsplit(np.exp(logits), [len(self.classes)])
        return Scores(classes / classes.sum(1, keepdims=True), intensities / (1 + intensities), features)
