"""Any of transformers' text classifiers, in the place of the scorer's trunk."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from emorl.errors import InputError
from emorl.models.backend import Backend, default_device
from emorl.models.batching import OnTexts, TextModel
from emorl.models.trunk import MAX_TOKENS

CLASSIFIER_CONFIG = "config.json"


def load_classifier(name: str | Path, function: Callable[..., Any], device: Any = None) -> OnTexts:
    """`function` gets the model, a batch's token ids and their mask."""
    from transformers import AutoModelForSequenceClassification

    from emorl.models.float32 import on_texts
    from emorl.models.loading import load_model, load_tokenizer, plain_tokenizer

    model = load_model(AutoModelForSequenceClassification, name)
    loaded = TextModel(model, plain_tokenizer(load_tokenizer(name), MAX_TOKENS))
    return on_texts(function, loaded, str(device or default_device()))


def _logits(model: Any, ids: Any, mask: Any) -> Any:
    return model(input_ids=ids, attention_mask=mask).logits


class Classifier:
    """Runs in float32, and loads on first use."""

    def __init__(self, folder: Path, backend: Backend) -> None:
        config = json.loads((folder / CLASSIFIER_CONFIG).read_bytes())
        if not any(name.endswith("ForSequenceClassification") for name in config.get("architectures") or ()):
            raise InputError(f"{folder} is neither an emorl scorer nor a text classifier")
        labels = config.get("id2label") or {"0": "label_0", "1": "label_1"}  # transformers leaves out its default
        self.classes = [labels[number].strip().lower() for number in sorted(labels, key=int)]
        self.is_multi_label = config.get("problem_type") == "multi_label_classification"
        self._folder, self._backend = folder, backend

    def __call__(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The logits, which also stand in for the features."""
        logits = self._logits(texts)
        return logits.astype(np.float64), logits

    @cached_property
    def _logits(self) -> OnTexts:
        return load_classifier(self._folder, _logits, self._backend.device)
