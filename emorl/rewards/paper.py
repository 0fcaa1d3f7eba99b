"""The paper's four fixed rewards. Each has its formula for sums, and a form in [0, 1] for products."""

import torch

from emorl.models.measures import LanguageModel, SentenceSimilarity
from emorl.models.scorer import Scorer
from emorl.rewards.batch import Batch

FLUENCY_TOLERANCE = 1.3  # the paper's lambda, in nats a token
ENOUGH_SIMILARITY = 0.9  # above this, only copying gains
LOW_CENTRE, HIGH_CENTRE = 0.35, 0.82  # of the intensity band, on the scorer's scale
BAND_HALF_WIDTH, BAND_FALLOFF = 0.07, 0.25


def surprise_of_failure(probability: torch.Tensor) -> torch.Tensor:
    """The paper's -log(1 - p), kept finite."""
    return -(1 - probability).clamp(min=1e-6).log()


def similarity(model: SentenceSimilarity, batch: Batch) -> torch.Tensor:
    cosine = model(batch.sources, batch.rewrites)
    return (cosine / ENOUGH_SIMILARITY).clamp(0, 1) if batch.bounded else cosine


def fluency(model: LanguageModel, batch: Batch) -> torch.Tensor:
    """1 when the rewrite is as likely as its source, falling to 0 at 1.3 nats a token worse. A blank scores 0."""
    source_loss, rewrite_loss = model.loss([*batch.sources, *batch.rewrites]).chunk(2)
    return (1 - (rewrite_loss - source_loss) / FLUENCY_TOLERANCE).clamp(0, 1) * (rewrite_loss > 0)


def emotion(scorer: Scorer, batch: Batch) -> torch.Tensor:
    probability = scorer.on_target(batch.rewrites, batch.emotions).probability
    return probability if batch.bounded else surprise_of_failure(probability)


def intensity(scorer: Scorer, batch: Batch) -> torch.Tensor:
    """In a product it aims at a band, since the paper's "lower is better" is best served by no emotion at all."""
    measured = scorer.on_target(batch.rewrites, batch.emotions).intensity
    if not batch.bounded:
        high = torch.tensor([style.strength == "high" for style in batch.styles])
        return surprise_of_failure(torch.where(high, measured, 1 - measured))
    centre = LOW_CENTRE + (HIGH_CENTRE - LOW_CENTRE) * torch.tensor([style.intensity for style in batch.styles])
    outside = ((measured - centre).abs() - BAND_HALF_WIDTH).clamp(min=0)
    return torch.exp(-((outside / BAND_FALLOFF) ** 2))
