"""Emotion rewrites, measured as in the paper's Tables 7 and 11."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import batched
from statistics import fmean
from typing import Any

from emorl.errors import InputError
from emorl.models.measures import LanguageModel, SentenceSimilarity
from emorl.models.scorer import Scorer
from emorl.rewards.facts import broken_fact
from emorl.rewards.guards import is_near_copy, only_adds, stutters
from emorl.rewards.words import added_words
from emorl.styles import Style

_ROWS_A_CHUNK = 1024


@dataclass(frozen=True)
class Measured:
    source: str
    rewrite: str
    style: Style
    hit: bool
    intensity: float
    similarity: float
    source_loss: float
    loss: float


def measure(
    sources: Sequence[str],
    rewrites: Sequence[str],
    styles: Sequence[Style],
    scorer: Scorer | None = None,
    similarity: SentenceSimilarity | None = None,
    language_model: LanguageModel | None = None,
) -> list[Measured]:
    """Each row's scores. A blank rewrite scores 0."""
    if not sources:
        raise InputError("there are no rows to evaluate")
    models = scorer or Scorer(), similarity or SentenceSimilarity(), language_model or LanguageModel()
    order = sorted(range(len(sources)), key=sources.__getitem__)  # a chunk measures each of its sources once
    measured: dict[int, Measured] = {}
    for rows in batched(order, _ROWS_A_CHUNK):
        chunk = [sources[i] for i in rows], [rewrites[i] for i in rows], [styles[i] for i in rows]
        measured.update(zip(rows, _measure(*chunk, *models), strict=True))
    return [measured[row] for row in range(len(order))]


def _measure(
    sources: list[str],
    rewrites: list[str],
    styles: list[Style],
    scorer: Scorer,
    similarity: SentenceSimilarity,
    language_model: LanguageModel,
) -> list[Measured]:
    target = scorer.on_target(rewrites, [style.emotion for style in styles])
    cosines = similarity(sources, rewrites).tolist()
    source_losses, losses = language_model.loss([*sources, *rewrites]).reshape(2, -1)
    hits = [hit and bool(text.strip()) for hit, text in zip(target.hit.tolist(), rewrites, strict=True)]
    levels = [level * bool(text.strip()) for level, text in zip(target.intensity.tolist(), rewrites, strict=True)]
    return list(
        map(
            Measured,
            sources,
            rewrites,
            styles,
            hits,
            levels,
            cosines,
            source_losses.tolist(),
            losses.tolist(),
            strict=True,
        )
    )


def _mean(values: Iterable[float]) -> float | None:
    return fmean(listed) if (listed := list(values)) else None


def _figures(rows: Sequence[Measured]) -> dict[str, Any]:
    written = [row for row in rows if row.rewrite.strip()]  # a blank has no perplexity, and 0 would flatter it
    extra_loss = _mean(row.loss - row.source_loss for row in written)
    return {
        "rows": len(rows),
        "accuracy": _mean(row.hit for row in rows),
        "similarity": _mean(row.similarity for row in rows),
        "perplexity": _mean(math.exp(row.loss) for row in written),
        "source_perplexity": _mean(math.exp(row.source_loss) for row in written),
        "perplexity_ratio": None if extra_loss is None else math.exp(extra_loss),
        "intensity": _mean(row.intensity for row in rows),
        "facts_kept": _mean(not broken_fact(row.source, row.rewrite) for row in rows),
        "stutter_rate": _mean(stutters(row.source, row.rewrite) for row in rows),
        "copy_rate": _mean(is_near_copy(row.source, row.rewrite) for row in rows),
        "addition_rate": _mean(only_adds(row.source, row.rewrite) for row in rows),
    }


def _commonest_added(rows: Sequence[Measured]) -> dict[str, Any]:
    counts = Counter(word for row in rows for word in sorted(added_words(row.source, row.rewrite)))
    word, count = counts.most_common(1)[0] if counts else (None, 0)
    return {"commonest_added_word": word, "commonest_added_share": count / len(rows)}


def _high_above_low(rows: Sequence[Measured]) -> float | None:
    """Among the sources that were rewritten at both ends of an emotion."""
    low = {(row.source, row.style.emotion): row.intensity for row in rows if row.style.strength == "low"}
    high = {(row.source, row.style.emotion): row.intensity for row in rows if row.style.strength == "high"}
    return _mean(high[key] > low[key] for key in high.keys() & low.keys())


def _table(rows: Sequence[Measured]) -> dict[str, Any]:
    by_pair = defaultdict(list)
    for row in rows:
        by_pair[row.style.name].append(row)
    pairs = {name: _figures(by_pair[name]) | _commonest_added(by_pair[name]) for name in sorted(by_pair)}
    gaps = [
        pairs[f"{emotion}-high"]["intensity"] - pairs[f"{emotion}-low"]["intensity"]
        for emotion in sorted({row.style.emotion for row in rows})
        if {f"{emotion}-high", f"{emotion}-low"} <= pairs.keys()
    ]
    return {**_figures(rows), "intensity_gap": _mean(gaps), "high_above_low": _high_above_low(rows), "pairs": pairs}


def summarize(rows: Sequence[Measured]) -> dict[str, Any]:
    """Figures over all rows and for each pair, and the same under `on_target` for the rows in the target emotion."""
    return {**_table(rows), "on_target": _table([row for row in rows if row.hit])}
