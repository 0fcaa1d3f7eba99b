"""Choosing a rewrite: try more candidates only for the rows that have none good enough yet."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from emorl.inference.generator import Candidate, Request
from emorl.inference.goal import Goal
from emorl.models.editor import Editor
from emorl.models.scorer import Scorer
from emorl.rewards import guards
from emorl.rewards.facts import broken_fact
from emorl.rewards.words import added_words
from emorl.styles import Style

GOOD_ENOUGH = 0.5  # the merit at which a candidate ends the search
_ROUND_ENDS = (1, 2, 4, 6)  # how many candidates have been tried when the search looks whether it can stop
# Fitted on ratings of dev sentences: the policy's own doubt tells what the editor misses.
_LIKELIHOOD_WEIGHT, _LOG_ODDS_OFFSET = 0.4, 1.2
_INTENSITY_WEIGHT = 4.0  # more widens the gap between low and high, and costs quality
_LOW_ENOUGH, _HIGH_ENOUGH = 0.4, 0.8
_ADDITION_COST = 0.1
_OVERUSED_COST = 0.3  # for each such word
_DIAL_PULL = 25.0
_NARRATOR = "the rewrite brought in a narrator"


@dataclass(frozen=True)
class Choice:
    """A candidate. The scores are there if it passed the guards, and the scorer knows its emotion."""

    text: str
    failure: str | None = None
    likelihood: float = 0.0
    merit: float = 0.0
    in_emotion: bool = True
    quality: float | None = None  # by the editor and the likelihood
    intensity: float | None = None

    @property
    def rank(self) -> tuple[bool, bool, float, float]:
        return not self.failure, self.in_emotion, self.merit, self.likelihood

    @property
    def is_good(self) -> bool:
        return not self.failure and self.in_emotion and (self.quality is None or self.merit >= GOOD_ENOUGH)


def _fault(goal: Goal, rewrite: str, may_negate: bool) -> str | None:
    if fact := broken_fact(goal.text, rewrite, may_negate):
        return f"the rewrite {fact}"
    if guards.stutters(goal.text, rewrite):
        return "the rewrite repeated itself"
    if guards.voice(goal.text, rewrite) < 1:
        return _NARRATOR
    if guards.padding(goal.text, rewrite) < 0.3:
        return "the rewrite added or dropped too much"
    return "the model changed nothing" if rewrite == goal.text else goal.unmet_by(rewrite)


def without_a_narrator(source: str, ranked: list[Choice]) -> list[Choice]:
    """For a sentence of a document that is told in the third person."""
    kept = [choice for choice in ranked if not choice.failure and not guards.adds_a_narrator(source, choice.text)]
    return kept or [Choice(source, ranked[0].failure or _NARRATOR)]


def _shortfall(style: Style, intensity: float) -> float:
    return max(_HIGH_ENOUGH - intensity if style.strength == "high" else intensity - _LOW_ENOUGH, 0)


def _along_the_dial(goal: Goal, low: list[Choice], high: list[Choice]) -> list[Choice]:
    """Ranks the candidates of both ends by nearness to a point between the ends' own choices.

    Neither the candidates nor their merits depend on the dial, so turning it up never gives a weaker rewrite.
    """
    start, end = low[0].intensity, high[0].intensity
    if start is None or end is None or start >= end:
        return high if goal.style.strength == "high" else low
    point = start + goal.style.intensity * (end - start)

    def fit(choice: Choice) -> tuple[bool, bool, float]:
        if choice.intensity is None:
            return False, False, -math.inf
        distance = (choice.intensity - point) / max(end - start, 0.01)
        return start <= choice.intensity <= end, choice.in_emotion, (choice.quality or 0) - _DIAL_PULL * distance**2

    return sorted(low + high, key=fit, reverse=True)


class Selector:
    """`judges` gives the scorer and the editor, which greedy decoding never asks for."""

    def __init__(
        self,
        generate: Callable[[Sequence[Request]], list[Candidate]],
        judges: Callable[[], tuple[Scorer, Editor]],
        overused: Iterable[str] = (),
        may_negate: bool = False,
    ) -> None:
        self._generate, self._judges, self._overused = generate, judges, set(overused)
        self._may_negate = may_negate

    def __call__(self, goals: Sequence[Goal], best_of: int, several: bool = False) -> list[list[Choice]]:
        """Each goal's distinct candidates, the best first. With `several`, a good first one does not end the search."""
        if best_of == 1:
            greedy = self._generate([Request(goal.text, goal.style.name) for goal in goals])
            return [[Choice(c.text, c.failure or goal.unmet_by(c.text))] for goal, c in zip(goals, greedy, strict=True)]
        found: dict[Goal, list[Choice]] = {end: [] for goal in goals for end in goal.ends}
        thorough = {end for goal in goals for end in goal.ends if several or len(goal.ends) > 1}
        settled: set[Goal] = set()
        for start, stop in pairwise([0, *(end for end in _ROUND_ENDS if end < best_of), best_of]):
            stopped = settled - thorough
            searching = [goal for goal in found if goal not in stopped]
            self._add(found, [(goal, attempt) for goal in searching for attempt in range(start, stop)])
            for goal in searching:
                fixed = int(goal in settled)  # it stays first, as it does when the search stops there
                found[goal][fixed:] = sorted(found[goal][fixed:], key=lambda choice: choice.rank, reverse=True)
            settled.update(goal for goal in searching if found[goal][0].is_good)
        ends = [[found[end] for end in goal.ends] for goal in goals]
        return [
            _distinct(own[0] if len(own) == 1 else _along_the_dial(goal, *own))
            for goal, own in zip(goals, ends, strict=True)
        ]

    def _add(self, found: dict[Goal, list[Choice]], attempts: list[tuple[Goal, int]]) -> None:
        candidates = self._generate(
            [Request(goal.text, goal.style.name, n, goal.controls.seed) for goal, n in attempts]
        )
        known = self._judges()[0].classes
        to_score = []
        for (goal, _), candidate in zip(attempts, candidates, strict=True):
            if all(candidate.text != earlier.text for earlier in found[goal]):
                failure = candidate.failure or _fault(goal, candidate.text, self._may_negate)
                found[goal].append(Choice(candidate.text, failure, candidate.likelihood))
                if not failure and goal.style.emotion in known:
                    to_score.append((goal, len(found[goal]) - 1))
        scored = self._scored([goal for goal, _ in to_score], [found[goal][place] for goal, place in to_score])
        for (goal, place), choice in zip(to_score, scored, strict=True):
            found[goal][place] = choice

    def _scored(self, goals: list[Goal], unscored: list[Choice]) -> Iterable[Choice]:
        if not goals:
            return
        (scorer, editor), texts = self._judges(), [choice.text for choice in unscored]
        target = scorer.on_target(texts, [goal.style.emotion for goal in goals])
        kept = np.full(len(goals), 0.5)  # of a style that the editor does not know, only the likelihood tells
        if edited := [n for n, goal in enumerate(goals) if goal.style.emotion in editor.emotions]:
            kept[edited] = editor(
                [goals[n].text for n in edited], [texts[n] for n in edited], [goals[n].style for n in edited]
            )
        odds = np.exp(_LOG_ODDS_OFFSET + _LIKELIHOOD_WEIGHT * np.array([choice.likelihood for choice in unscored]))
        qualities = kept * odds / (kept * odds + 1 - kept)
        columns = (column.tolist() for column in (qualities, target.hit, target.probability, target.intensity))
        for goal, text, quality, hit, probability, intensity in zip(goals, texts, *columns, strict=True):
            merit = quality - _INTENSITY_WEIGHT * _shortfall(goal.style, intensity)
            merit -= _ADDITION_COST * guards.only_adds(goal.text, text)
            merit -= _OVERUSED_COST * len(added_words(goal.text, text) & self._overused)
            yield Choice(text, None, 0.0, merit if hit else merit + probability, hit, quality, intensity)


def _distinct(choices: list[Choice]) -> list[Choice]:
    first: dict[str, Choice] = {}
    return [choice for choice in choices if first.setdefault(choice.text, choice) is choice]
