"""BERTScore (Zhang et al. 2020): how well two texts' token embeddings match each other."""

from collections.abc import Sequence
from functools import cached_property
from itertools import batched
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from emorl.models.backend import default_device
from emorl.models.batching import length_batches
from emorl.models.float32 import pad_right
from emorl.models.loading import load_model, load_tokenizer

BERTSCORE_MODEL, BERTSCORE_LAYERS = "FacebookAI/roberta-large", 17
_MAX_TOKENS, _TOKENS_A_BATCH, _PAIRS_A_CHUNK = 512, 1024, 256


class BertScore:
    """F1, with no IDF weights and no rescaling. The model loads on first use."""

    def __init__(self, name: str = BERTSCORE_MODEL, layers: int = BERTSCORE_LAYERS) -> None:
        self.name, self.layers = name, layers

    def __call__(self, texts: Sequence[str], references: Sequence[str]) -> np.ndarray:
        """A pair with a blank scores 0."""
        pairs, scores = list(zip(texts, references, strict=True)), []
        for chunk in batched(pairs, _PAIRS_A_CHUNK):
            vectors = self._embed(list({text: None for pair in chunk for text in pair}))
            scores += [_f1(vectors[a], vectors[b]) if a.strip() and b.strip() else 0.0 for a, b in chunk]
        return np.array(scores)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        model = load_model(AutoModel, self.name, num_hidden_layers=self.layers)
        return model.to(default_device()).eval(), load_tokenizer(self.name)

    @torch.no_grad()
    def _embed(self, texts: list[str]) -> dict[str, torch.Tensor]:
        model, tokenizer = self._loaded
        # With a space before it, RoBERTa's first word has the tokens that it has elsewhere.
        rows = tokenizer([f" {text.strip()}" for text in texts], truncation=True, max_length=_MAX_TOKENS).input_ids
        vectors = {}
        for batch in length_batches(rows, _TOKENS_A_BATCH):
            hidden = model(*pad_right([rows[index] for index in batch], tokenizer.pad_token_id, model.device))[0]
            for index, own in zip(batch, torch.nn.functional.normalize(hidden, dim=2), strict=True):
                vectors[texts[index]] = own[: len(rows[index])]
        return vectors


def _f1(first: torch.Tensor, second: torch.Tensor) -> float:
    """The start and end tokens may be matched, but are not counted."""
    cosines = first @ second.T
    precision, recall = cosines.amax(1)[1:-1].mean(), cosines.amax(0)[1:-1].mean()
    return float(2 * precision * recall / (precision + recall))
