"""The reframing paper's pseudo data: paraphrases that grow more positive, and similar but opposite reviews."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from typing import Any

import numpy as np

from emorl.data.corpora import READERS
from emorl.data.splits import Row, Splits, distinct, take
from emorl.errors import InputError
from emorl.models.filter import Filter
from emorl.models.measures import SMALL_SIMILARITY_MODEL, SentenceSimilarity
from emorl.styles import SENTIMENTS

# Each set's corpus, and what its filter must give.
FILTERED = {"built-mscoco": ("mscoco-pairs", "sentiment"), "built-yelp": ("yelp", "similarity")}
MIN_SIMILARITY, MAX_SHORTLIST = 3.0, 50_000
_MORE_POSITIVE = {("negative", "neutral"), ("neutral", "positive")}
_ROWS_A_CHUNK, _FEWEST_ROWS = 512, 20
Labels = Callable[[Sequence[Any]], list[Any]]
Pair = tuple[str, str]


def more_positive_paraphrases(pairs: list[Row], sentiment: Labels) -> list[Row]:
    """D'pg: the pairs that go from negative to neutral, or from neutral to positive."""
    texts = [row[side] for row in pairs for side in ("text", "reference")]
    labels = dict(zip(texts, sentiment(texts), strict=True))
    return [row for row in pairs if (labels[row["text"]], labels[row["reference"]]) in _MORE_POSITIVE]


def _sides(reviews: list[Row]) -> list[list[str]]:
    return [[r["text"] for r in distinct(reviews) if r["sentiment"] == side] for side in ("negative", "positive")]


def nearest_pairs(reviews: list[Row], embed: Callable[[Sequence[str]], np.ndarray], count: int) -> list[Pair]:
    """Each negative review with its nearest positive one; of these, the nearest `count`. Embeddings have length 1."""
    negative, positive = _sides(reviews)
    vectors = embed(positive)
    found: list[tuple[float, str, str]] = []
    for chunk in batched(negative, _ROWS_A_CHUNK):
        cosines = embed(chunk) @ vectors.T
        found += zip(cosines.max(1).tolist(), chunk, map(positive.__getitem__, cosines.argmax(1)), strict=True)
    return [(text, other) for _, text, other in sorted(found, reverse=True)[:count]]


def sampled_pairs(reviews: list[Row], share: float) -> Iterator[Pair]:
    """As in the paper: each negative review with a random share of the positive ones."""
    (negative, positive), chance = _sides(reviews), random.Random(0)
    for text in negative:
        yield from ((text, other) for other in chance.sample(positive, max(round(share * len(positive)), 1)))


def similar_opposites(pairs: Iterable[Pair], similarity: Labels) -> list[Row]:
    """D'st: the pairs whose similarity is above 3."""
    kept = []
    for chunk in batched(pairs, _ROWS_A_CHUNK):
        for (text, other), score in zip(chunk, similarity(chunk), strict=True):
            if score > MIN_SIMILARITY:
                kept.append({"text": text, "reference": other, "similarity": score})
    return kept


def build(name: str, filter: str | None = None, sample: float | None = None, rows: int | None = None) -> Splits:
    """All of it is for training: a stage holds out a tenth of any table."""
    corpus, label = FILTERED[name]
    if sample is not None and not 0 < sample <= 1:
        raise InputError(f"the share to sample must be above 0 and at most 1, not {sample}")
    if rows is not None and rows < _FEWEST_ROWS:
        raise InputError(f"the rows to start from must be {_FEWEST_ROWS} or more, not {rows}")
    judge = Filter(filter) if filter else None
    if judge is None or set(judge.classes) != set(SENTIMENTS if label == "sentiment" else ()):
        raise InputError(f"{name} needs --filter, a run of reward_models/{label}_filter/train.yaml")
    everything = [row for own in READERS[corpus]().values() for row in own]
    everything = take(everything, rows) if rows else everything
    if label == "sentiment":
        return {"train": more_positive_paraphrases(everything, judge)}
    if sample:
        return {"train": similar_opposites(sampled_pairs(everything, sample), judge)}
    shortlist = nearest_pairs(everything, SentenceSimilarity(SMALL_SIMILARITY_MODEL).embed, MAX_SHORTLIST)
    return {"train": similar_opposites(shortlist, judge)}
