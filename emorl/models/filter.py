"""A filter: a trunk that gives a text's class, or a pair's similarity."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from emorl.models.backend import Backend
from emorl.models.batching import Text
from emorl.models.saved import FILTER_INDEX, locate, read_index
from emorl.models.trunk import Trunk

MAX_SIMILARITY = 5.0


class Filter:
    def __init__(self, name: str | Path, device: Any = None, precision: str = "auto") -> None:
        folder = locate(name, FILTER_INDEX)
        index = read_index(folder / FILTER_INDEX)
        self.classes: list[str] = index["classes"]  # none for similarity
        self._trunk = Trunk(index["base_model"], folder, Backend(device, precision))

    def probabilities(self, texts: Sequence[Text]) -> np.ndarray:
        logits, _ = self._trunk(texts)
        return np.exp(logits - np.logaddexp.reduce(logits, 1, keepdims=True))

    def __call__(self, texts: Sequence[Text]) -> list[Any]:
        logits, _ = self._trunk(texts)
        if self.classes:
            return [self.classes[number] for number in logits.argmax(1)]
        return (logits[:, 0].clip(0, 1) * MAX_SIMILARITY).tolist()
