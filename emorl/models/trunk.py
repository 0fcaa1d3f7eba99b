"""A RoBERTa trunk with LoRA, and a linear head on the mean of its tokens: the scorer's model, and the editor's."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from emorl.models.backend import Backend
from emorl.models.batching import OnTexts, Text, TextModel
from emorl.models.int8.text import MeanHidden
from emorl.models.saved import ADAPTER_WEIGHTS, adapter_folder

MAX_TOKENS = 512


def load_trunk(base_model: str, outputs: int, **options: Any) -> Any:
    """A token classifier: the mean of its outputs is a linear head on the mean of the tokens."""
    from transformers import AutoModelForTokenClassification

    from emorl.models.loading import load_model

    return load_model(AutoModelForTokenClassification, base_model, num_labels=outputs, **options)


class Trunk:
    """Loads on first use."""

    def __init__(self, base_model: str, folder: Path, backend: Backend) -> None:
        self._base_model, self._folder, self._backend = base_model, folder, backend

    def __call__(self, texts: Sequence[Text]) -> tuple[np.ndarray, np.ndarray]:
        """For each text, the head's logits and the mean hidden state."""
        features, (weight, bias) = self._features(texts), self._head
        return np.einsum("ti,oi->to", features, weight) + bias, features

    @cached_property
    def _features(self) -> OnTexts:
        return self._backend.open(lambda: MeanHidden([self._base_model, self._folder], self._load), self._in_float32)

    @cached_property
    def _head(self) -> list[np.ndarray]:
        weights = load_file(Path(adapter_folder(self._folder), ADAPTER_WEIGHTS))
        return [weights[f"base_model.model.classifier.{name}"].astype(np.float64) for name in ("weight", "bias")]

    def _load(self) -> TextModel:
        from emorl.models.loading import load_tokenizer, merge_adapter, plain_tokenizer

        model = merge_adapter(load_trunk(self._base_model, len(self._head[1])), self._folder)
        return TextModel(model, plain_tokenizer(load_tokenizer(self._base_model), MAX_TOKENS))

    def _in_float32(self, device: str) -> OnTexts:
        from emorl.models import float32

        return float32.on_texts(float32.mean_hidden, self._load(), device)
