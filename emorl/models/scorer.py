"""The emotion scorer: one RoBERTa pass gives every class's probability and every emotion's intensity."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from transformers import AutoModelForTokenClassification

from emorl.errors import unknown_name
from emorl.models.batching import default_device, map_distinct, masked_mean
from emorl.models.loading import load_model, load_tokenizer
from emorl.models.saved import SCORER_INDEX, SHIPPED, adapter_folder, locate, read_index

MAX_TOKENS = 512


def load_trunk(base_model: str, outputs: int, **options: Any) -> Any:
    """A token classifier: the mean of its outputs is a linear head on the mean of the tokens."""
    return load_model(AutoModelForTokenClassification, base_model, num_labels=outputs, **options)


@dataclass(frozen=True)
class Scores:
    """A row for each text."""

    probabilities: torch.Tensor  # a column for each of `Scorer.classes`
    intensities: torch.Tensor  # a column for each of `Scorer.emotions`
    features: torch.Tensor  # the trunk's mean hidden state


@dataclass(frozen=True)
class TargetScores:
    """How each text does on its own target emotion."""

    probability: torch.Tensor
    intensity: torch.Tensor
    hit: torch.Tensor  # whether the target is the likeliest class


class Scorer:
    """Opens a folder or a hub id; by default, the shipped scorer. The model loads on first use."""

    def __init__(self, name: str | Path | None = None, device: str | torch.device | None = None) -> None:
        self.folder = locate(SHIPPED / "scorer" if name is None else name, SCORER_INDEX)
        index = read_index(self.folder / SCORER_INDEX)
        self.base_model: str = index["base_model"]
        self.classes: list[str] = index["classes"]
        self.emotions: list[str] = index["emotions"]
        self.device = device or default_device()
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
        class_columns = torch.tensor([self.classes.index(emotion) for emotion in emotions])
        scores, rows = self(texts), torch.arange(len(texts))
        return TargetScores(
            scores.probabilities[rows, class_columns],
            scores.intensities[rows, intensity_columns],
            scores.probabilities.argmax(1) == class_columns,
        )

    def score(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """`p_anger` ... `p_neutral` and `intensity_anger` ... `intensity_sadness` for each text. A blank scores 0."""
        if not texts:
            return []
        scores = self(texts)
        rows = torch.cat([scores.probabilities, scores.intensities], 1).tolist()
        return [
            {column: value if text.strip() else 0.0 for column, value in zip(self.columns, row, strict=True)}
            for text, row in zip(texts, rows, strict=True)
        ]

    @property
    def columns(self) -> list[str]:
        return [f"p_{name}" for name in self.classes] + [f"intensity_{name}" for name in self.emotions]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        trunk = load_trunk(self.base_model, len(self.columns))
        with torch.random.fork_rng():  # a new adapter draws its first weights; a run's random state must not move
            model = PeftModel.from_pretrained(trunk, adapter_folder(self.folder)).merge_and_unload()
        return model.to(self.device).eval(), load_tokenizer(self.base_model)

    def _score(self, texts: tuple[str, ...]) -> Scores:
        model, tokenizer = self._loaded

        def run(ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            features = masked_mean(model.base_model(ids, mask).last_hidden_state, mask)
            return torch.cat([model.classifier(features), features], 1)

        def tokenize(batch: list[str]) -> list[list[int]]:
            return tokenizer(batch, truncation=True, max_length=MAX_TOKENS).input_ids

        classes, intensities, features = map_distinct(run, texts, tokenize, model).tensor_split(
            [len(self.classes), len(self.columns)], 1
        )
        return Scores(classes.softmax(1), intensities.sigmoid(), features)
