"""Choosing a rewrite: decode greedily, check cheaply, and sample more only for the rows that fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from emorl.inference.generator import Candidate, Request
from emorl.models.scorer import Scorer
from emorl.rewards import guards
from emorl.rewards.facts import broken_fact
from emorl.styles import Style


@dataclass(frozen=True)
class _Judged:
    candidate: Candidate
    in_emotion: bool = True
    probability: float = 1.0

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """Among those in the emotion, the policy's own favourite reads best; among the rest, the nearest miss."""
        preference = self.candidate.likelihood if self.in_emotion else self.probability
        return not self.candidate.failure, self.in_emotion, preference


def _fault(source: str, rewrite: str) -> str | None:
    if fact := broken_fact(source, rewrite):
        return f"the rewrite {fact}"
    if guards.stutters(source, rewrite):
        return "the rewrite repeated itself"
    if guards.padding(source, rewrite) < 0.3:
        return "the rewrite added or dropped too much"
    return None


def _judge(requests: Sequence[Request], candidates: Sequence[Candidate], scorer: Scorer) -> list[_Judged]:
    judged = [
        _Judged(replace(candidate, failure=candidate.failure or _fault(request.text, candidate.text)))
        for request, candidate in zip(requests, candidates, strict=True)
    ]
    emotions = [Style.parse(request.style).emotion for request in requests]
    rows = [i for i, row in enumerate(judged) if not row.candidate.failure and emotions[i] in scorer.emotions]
    if rows:
        scores = scorer.on_target([candidates[i].text for i in rows], [emotions[i] for i in rows])
        for i, hit, probability in zip(rows, scores.hit.tolist(), scores.probability.tolist(), strict=True):
            judged[i] = _Judged(judged[i].candidate, hit, probability)
    return judged


def choose(
    requests: Sequence[Request], generate: Callable[[Sequence[Request]], list[Candidate]], scorer: Scorer, best_of: int
) -> list[Candidate]:
    best = dict(zip(requests, _judge(requests, generate(requests), scorer), strict=True))
    failed = [request for request, row in best.items() if row.candidate.failure or not row.in_emotion]
    retries = [replace(request, attempt=attempt) for request in failed for attempt in range(1, best_of)]
    for retry, row in zip(retries, _judge(retries, generate(retries), scorer), strict=True):
        request = replace(retry, attempt=0)
        if not row.candidate.failure and row.rank > best[request].rank:
            best[request] = row
    return [best[request].candidate for request in requests]
