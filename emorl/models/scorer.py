"""The emotion scorer: one RoBERTa pass gives every class's probability and every emotion's intensity."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from emorl.checks import check_texts
from emorl.data.documents import as_plain_text
from emorl.errors import unknown_name
from emorl.models.backend import Backend
from emorl.models.classifier import CLASSIFIER_CONFIG, Classifier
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
    """Opens a scorer or any text classifier, by folder or hub id; by default, the shipped one. It loads on use."""

    def __init__(self, name: str | Path | None = None, device: Any = None, precision: str = "auto") -> None:
        self.folder = locate(SHIPPED / "scorer" if name is None else name, SCORER_INDEX, CLASSIFIER_CONFIG)
        self.classes: list[str]
        self.emotions: list[str] = []  # the classes that have an intensity
        self._trunk: Callable[[Sequence[str]], tuple[np.ndarray, np.ndarray]]
        self._is_multi_label = False
        if (self.folder / SCORER_INDEX).is_file():
            index = read_index(self.folder / SCORER_INDEX)
            self.classes, self.emotions = index["classes"], index["emotions"]
            self._trunk = Trunk(index["base_model"], self.folder, Backend(device, precision))
        else:
            self._trunk = classifier = Classifier(self.folder, Backend(device, precision))
            self.classes, self._is_multi_label = classifier.classes, classifier.is_multi_label
        # Several rewards ask about the same batch, and the discriminator about its sources too.
        self._recent = lru_cache(maxsize=2)(self._score)

    def check_emotion(self, emotion: str) -> str:
        if emotion not in self.classes:
            raise unknown_name("emotion for this scorer", emotion, self.classes)
        return emotion

    def __call__(self, texts: Sequence[str]) -> Scores:
        return self._recent(tuple(texts))

    def on_target(self, texts: Sequence[str], emotions: Sequence[str]) -> TargetScores:
        class_columns = np.array([self.classes.index(self.check_emotion(emotion)) for emotion in emotions])
        scores, rows = self(texts), np.arange(len(texts))
        # A class that was given no intensities is as strong as it is likely.
        intensities = scores.probabilities.copy()
        intensities[:, list(map(self.classes.index, self.emotions))] = scores.intensities
        return TargetScores(
            scores.probabilities[rows, class_columns],
            intensities[rows, class_columns],
            scores.probabilities.argmax(1) == class_columns,
        )

    def score(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """`p_anger` ... `p_neutral` and `intensity_anger` ... `intensity_sadness` for each text. A blank scores 0."""
        texts, rows = check_texts(texts), []
        for scores in map(self, batched(map(as_plain_text, texts), _TEXTS_A_CHUNK)):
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
        total = 1 + classes if self._is_multi_label else classes.sum(1, keepdims=True)
        return Scores(classes / total, intensities / (1 + intensities), features)
