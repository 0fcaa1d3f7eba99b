"""Keeping one wording from running down a page."""

from collections import deque
from collections.abc import Sequence

from emorl.inference.selection import Choice
from emorl.rewards.words import added_words, stem

_SENTENCES_REMEMBERED = 6
_MERIT_GIVEN_UP = 0.4  # at most, for a fresher wording


def _can_stand_in(choice: Choice, best: Choice) -> bool:
    return not choice.failure and choice.in_emotion >= best.in_emotion and choice.merit >= best.merit - _MERIT_GIVEN_UP


class Variety:
    """Is asked about a document's sentences in order."""

    def __init__(self) -> None:
        self._recent: deque[set[str]] = deque(maxlen=_SENTENCES_REMEMBERED)

    def __call__(self, source: str, ranked: Sequence[Choice]) -> Choice:
        """Of the candidates that are nearly the best, the one whose added words were used least lately."""
        added = {c: set(map(stem, added_words(source, c.text))) for c in ranked if _can_stand_in(c, ranked[0])}
        if not added:
            return ranked[0]
        chosen = min(added, key=lambda c: sum(n * len(added[c] & words) for n, words in enumerate(self._recent, 1)))
        self._recent.append(added[chosen])
        return chosen
