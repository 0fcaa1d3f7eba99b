"""A zero-shot judge of emotion and entailment. It only measures: it must never be a reward or a ranker."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch

from emorl.models.batching import OnTexts
from emorl.models.classifier import load_classifier

JUDGE_MODEL = "facebook/bart-large-mnli"
# Fixed by `benchmarks/judge.py`, on sentences that people labelled. Changing them changes every published figure.
HYPOTHESES = {
    "anger": "Someone feels angry.",
    "fear": "Someone feels afraid.",
    "joy": "Someone feels happy.",
    "sadness": "Someone feels sad.",
}
NEUTRAL_BELOW = 0.5


def entailed(chances: np.ndarray, emotions: Sequence[str], neutral_below: float) -> list[list[str]]:
    """Each text's emotions, the likeliest first, and then `neutral`."""
    return [[emotions[n] for n in (-row).argsort() if row[n] >= neutral_below] + ["neutral"] for row in chances]


class Judge:
    def __init__(self, name: str = JUDGE_MODEL) -> None:
        self.name = name

    def emotions(self, texts: Sequence[str]) -> list[list[str]]:
        return entailed(self.chances(texts, HYPOTHESES), list(HYPOTHESES), NEUTRAL_BELOW)

    def chances(self, texts: Sequence[str], hypotheses: Mapping[str, str]) -> np.ndarray:
        """For each text, the probability that it entails each hypothesis."""
        pairs = [(text, hypothesis) for text in texts for hypothesis in hypotheses.values()]
        return self._entailment(pairs).reshape(len(texts), len(hypotheses))

    def entails(self, premises: Sequence[str], hypotheses: Sequence[str]) -> list[bool]:
        pairs = list(zip(premises, hypotheses, strict=True))
        return (self._entailment(pairs) > 0.5).tolist() if pairs else []

    @cached_property
    def _entailment(self) -> OnTexts:
        return load_classifier(self.name, _chance_of_entailment)


def _chance_of_entailment(model: Any, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return model(input_ids=ids, attention_mask=mask).logits.softmax(1)[:, model.config.label2id["entailment"]]
