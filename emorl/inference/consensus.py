"""Choosing a reframe by minimum Bayes risk: the sample that agrees most with the others, and is positive."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean

from emorl.inference.generator import Candidate, Request
from emorl.inference.goal import Goal
from emorl.inference.selection import Choice
from emorl.models.polarity import polarity
from emorl.rewards.facts import invented_fact, lost_mark
from emorl.rewards.guards import is_near_copy, stutters
from emorl.rewards.words import STOP_WORDS, words

# Tuned on PPF's dev texts.
_POSITIVITY_WEIGHT, _SOURCE_WEIGHT, _LIKELIHOOD_WEIGHT = 0.045, 0.22, 0.003
_GLADNESS = frozenset("excited glad grateful happy hope love proud thankful".split())
Runs = list[set[tuple[tuple[str, ...], int]]]


def _runs(text: str) -> Runs:
    """The text's runs of one and of two words, each with the number of its occurrence."""
    parts = words(text)
    counted = (Counter(zip(*(parts[start:] for start in range(length)), strict=False)) for length in (1, 2))
    return [{(run, number) for run, count in counts.items() for number in range(count)} for counts in counted]


def _overlap(first: Runs, second: Runs) -> float:
    """The mean F of ROUGE-1 and ROUGE-2."""
    return fmean(2 * len(a & b) / max(len(a) + len(b), 1) for a, b in zip(first, second, strict=True))


def _is_glad_of(source: str, reframe: str) -> bool:
    """Whether the whole complaint follows a word of gladness, as in "I'm glad nobody came"."""
    complaint, said = ([word for word in words(text) if word not in STOP_WORDS] for text in (source, reframe))
    after = (said[place : place + len(complaint)] for place, word in enumerate(said, 1) if word in _GLADNESS)
    return bool(complaint) and complaint in after


def _fault(source: str, reframe: str) -> str | None:
    if fact := lost_mark(source, reframe):
        return f"the rewrite lost {fact!r}"
    if fact := invented_fact(source, reframe):
        return f"the rewrite invented {fact!r}"
    if stutters(source, reframe):
        return "the rewrite repeated itself"
    if _is_glad_of(source, reframe):
        return "the rewrite was glad of the complaint"
    return "the model changed nothing" if is_near_copy(source, reframe) else None


def ranked(source: str, candidates: Sequence[Candidate]) -> list[Choice]:
    runs, of_source, choices = [_runs(candidate.text) for candidate in candidates], _runs(source), []
    for candidate, own in zip(candidates, runs, strict=True):
        agreement = fmean([_overlap(own, other) for other in runs if other is not own] or [0])
        merit = agreement + (_POSITIVITY_WEIGHT * polarity(candidate.text) if len(candidates) > 1 else 0)
        merit += _SOURCE_WEIGHT * _overlap(own, of_source) + _LIKELIHOOD_WEIGHT * candidate.likelihood
        choices.append(Choice(candidate.text, candidate.failure or _fault(source, candidate.text), merit=merit))
    return sorted(choices, key=lambda choice: choice.rank, reverse=True)


def choose_by_consensus(
    generate: Callable[[Sequence[Request]], list[Candidate]], goals: Sequence[Goal], best_of: int
) -> list[list[Choice]]:
    """Each goal's candidates, the best first."""
    requests = [Request(g.text, g.style.name, attempt, g.controls.seed) for g in goals for attempt in range(best_of)]
    found = generate(requests)
    return [ranked(goal.text, found[n * best_of : (n + 1) * best_of]) for n, goal in enumerate(goals)]
