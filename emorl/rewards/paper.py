"""The paper's four fixed rewards. Each has its formula for sums, and a form in [0, 1] for products."""

import numpy as np

from emorl.models.measures import LanguageModel, SentenceSimilarity
from emorl.models.scorer import Scorer
from emorl.rewards.batch import Batch

FLUENCY_TOLERANCE = 1.3  # the paper's lambda, in nats a token
FLUENCY_FALLOFF = 25.0  # nats; an added word costs 3 to 10
ENOUGH_SIMILARITY = 0.8  # asking for more keeps the source's old emotion in
LOW_CENTRE, HIGH_CENTRE = 0.3, 0.9  # of the intensity band, on the scorer's scale
BAND_HALF_WIDTH, BAND_FALLOFF = 0.07, 0.25


def surprise_of_failure(probability: np.ndarray) -> np.ndarray:
    """The paper's -log(1 - p), kept finite."""
    return -np.log(np.maximum(1 - probability, 1e-6))


def similarity(model: SentenceSimilarity, batch: Batch) -> np.ndarray:
    cosine = model(batch.sources, batch.rewrites)
    return (cosine / ENOUGH_SIMILARITY).clip(0, 1) if batch.bounded else cosine


def fluency(model: LanguageModel, batch: Batch) -> np.ndarray:
    """1 when the rewrite is as likely as its source, and 0 for a blank.

    A product uses the whole text's loss: the paper's mean a token is lowered by padding, and by long rare words such
    as "unnervingly", whose later tokens are easy.
    """
    source_loss, rewrite_loss = np.split(model.loss([*batch.sources, *batch.rewrites], total=batch.bounded), 2)
    extra = rewrite_loss - source_loss
    value = np.exp(-extra / FLUENCY_FALLOFF) if batch.bounded else 1 - extra / FLUENCY_TOLERANCE
    return value.clip(0, 1) * (rewrite_loss > 0)


def emotion(scorer: Scorer, batch: Batch) -> np.ndarray:
    probability = scorer.on_target(batch.rewrites, batch.emotions).probability
    return probability if batch.bounded else surprise_of_failure(probability)


def intensity(scorer: Scorer, batch: Batch) -> np.ndarray:
    """In a product it aims at a band, since the paper's "lower is better" is best served by no emotion at all."""
    measured = scorer.on_target(batch.rewrites, batch.emotions).intensity
    if not batch.bounded:
        high = np.array([style.strength == "high" for style in batch.styles])
        return surprise_of_failure(np.where(high, measured, 1 - measured))
    centre = LOW_CENTRE + (HIGH_CENTRE - LOW_CENTRE) * np.array([style.intensity for style in batch.styles])
    outside = np.maximum(abs(measured - centre) - BAND_HALF_WIDTH, 0)
    return np.exp(-((outside / BAND_FALLOFF) ** 2))
