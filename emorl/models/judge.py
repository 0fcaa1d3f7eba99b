"""A zero-shot judge of emotion and entailment. It only measures: it must never be a reward or a ranker."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification

from emorl.models.backend import default_device
from emorl.models.batching import length_batches
from emorl.models.float32 import pad_right
from emorl.models.loading import load_model, load_tokenizer

JUDGE_MODEL = "facebook/bart-large-mnli"
# Fixed by `benchmarks/judge.py`, on sentences that people labelled. Changing them changes every published figure.
HYPOTHESES = {
    "anger": "Someone feels angry.",
    "fear": "Someone feels afraid.",
    "joy": "Someone feels happy.",
    "sadness": "Someone feels sad.",
}
NEUTRAL_BELOW = 0.5
_MAX_TOKENS, _TOKENS_A_BATCH = 512, 768


def likeliest(chances: np.ndarray, emotions: Sequence[str], neutral_below: float) -> list[str]:
    return [emotions[row.argmax()] if row.max() >= neutral_below else "neutral" for row in chances]


class Judge:
    def __init__(self, name: str = JUDGE_MODEL) -> None:
        self.name = name

    def emotions(self, texts: Sequence[str]) -> list[str]:
        return likeliest(self.chances(texts, HYPOTHESES), list(HYPOTHESES), NEUTRAL_BELOW)

    def chances(self, texts: Sequence[str], hypotheses: Mapping[str, str]) -> np.ndarray:
        """For each text, the probability that it entails each hypothesis."""
        pairs = [(text, hypothesis) for text in texts for hypothesis in hypotheses.values()]
        return self._entailment(pairs).reshape(len(texts), len(hypotheses))

    def entails(self, premises: Sequence[str], hypotheses: Sequence[str]) -> list[bool]:
        return (self._entailment(list(zip(premises, hypotheses, strict=True))) > 0.5).tolist()

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        model = load_model(AutoModelForSequenceClassification, self.name)
        return model.to(default_device()).eval(), load_tokenizer(self.name)

    @torch.no_grad()
    def _entailment(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        (model, tokenizer), distinct, found = self._loaded, list(dict.fromkeys(pairs)), {}
        rows = [tokenizer(*pair, truncation=True, max_length=_MAX_TOKENS).input_ids for pair in distinct]
        for batch in length_batches(rows, _TOKENS_A_BATCH):
            ids, mask = pad_right([rows[index] for index in batch], tokenizer.pad_token_id, model.device)
            chances = model(input_ids=ids, attention_mask=mask).logits.softmax(1)[
                :, model.config.label2id["entailment"]
            ]
            for index, chance in zip(batch, chances.tolist(), strict=True):
                found[distinct[index]] = chance
        return np.array([found[pair] for pair in pairs])
