"""Checks against the tricks that raise the paper's rewards while the text gets worse. 1 is clean."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from emorl.rewards.facts import broken_fact
from emorl.rewards.words import STOP_WORDS, added_words, stem, words

# Not 0: in a product, the other parts must still rank a group whose samples all fail.
FAILED = 0.05
TACKED_ON = 0.7
FREE_EXTRA_WORDS = 5
FREE_WORD_SHARE = 0.1
_MAY_RECUR = STOP_WORDS | {"back", "bit", "down", "like", "little"}  # "my little brother felt a little down"
_FIRST_PERSON = frozenset(["i", "me", "my", "we", "us", "our"])
_THIRD_PERSON = frozenset(["he", "she", "him", "her", "his", "they", "them", "their"])
_STRAY_FIRST_PERSON = 0.05  # for each third-person pronoun: a character's thought may have no quotation marks
_QUOTATION = re.compile(r'["“][^"“”]*["”]')


def facts(source: str, rewrite: str, may_negate: bool = False) -> float:
    return FAILED if broken_fact(source, rewrite, may_negate) else 1.0


def _repeatable_pieces(text: str) -> Counter[Hashable]:
    all_words = words(text)
    pieces: Counter[Hashable] = Counter(stem(word) for word in all_words if word not in _MAY_RECUR)
    pieces.update(zip(all_words, all_words[1:], all_words[2:], strict=False))
    pieces.update(2 * [(first, second) for first, second in pairwise(all_words) if first == second])
    return pieces


def stutters(source: str, rewrite: str) -> bool:
    """Whether a content word, a three-word run or a doubled word repeats more than it does in the source."""
    allowed = _repeatable_pieces(source)
    return any(count > max(allowed[piece], 1) for piece, count in _repeatable_pieces(rewrite).items())


def stutter(source: str, rewrite: str) -> float:
    return FAILED if stutters(source, rewrite) else 1.0


def padding(source: str, rewrite: str) -> float:
    """Falls by 0.2 for each word added beyond five, and for each dropped beyond a quarter of the source."""
    before, after = len(source.split()), len(rewrite.split())
    excess = max(after - before - FREE_EXTRA_WORDS, before * 0.75 - after, 0)
    return max(1 - 0.2 * excess, FAILED) if after else FAILED


def voice(source: str, rewrite: str) -> float:
    """Fails a narrator who steps into third-person prose: "She left, and I'm heartbroken"."""
    before, after = set(words(source)), set(words(rewrite))
    is_narration = before & _THIRD_PERSON and not before & _FIRST_PERSON and "you" not in before
    return FAILED if is_narration and after & _FIRST_PERSON else 1.0


def _narrated_words(text: str) -> list[str]:
    return words(_QUOTATION.sub(" ", text))


def is_told_in_the_third_person(document: str) -> bool:
    narrated = _narrated_words(document)
    first, third = (sum(word in person for word in narrated) for person in (_FIRST_PERSON, _THIRD_PERSON))
    return first < _STRAY_FIRST_PERSON * third


def adds_a_narrator(source: str, rewrite: str) -> bool:
    """For a sentence of such a document, which need not have a pronoun of its own, as `voice` needs."""
    return _FIRST_PERSON.isdisjoint(_narrated_words(source)) and not _FIRST_PERSON.isdisjoint(_narrated_words(rewrite))


def tacked_on(source: str, rewrite: str) -> float:
    """Costs a little for a clause after the source's last word, the easiest place for a label: ", and I'm furious"."""
    last = words(source)[-1:]
    follows = last and words(rewrite)[-1:] != last and re.search(rf"\b{last[0]}[,;.!?]\W*\w", rewrite.lower())
    return TACKED_ON if follows else 1.0


def stock_phrase(sources: Sequence[str], rewrites: Sequence[str], targets: Sequence[Hashable]) -> list[float]:
    """Falls as a rewrite's commonest added word is added to other sources with the same target, above one in ten."""
    added = [added_words(source, rewrite) for source, rewrite in zip(sources, rewrites, strict=True)]
    rows: Counter[Hashable] = Counter()
    uses: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for source, target, new_words in zip(sources, targets, added, strict=True):
        for group in ((target,), (target, source)):
            rows[group] += 1
            uses[group].update(new_words)

    def score(source: str, target: Hashable, new_words: set[str]) -> float:
        everyone, own = (target,), (target, source)
        elsewhere = max((uses[everyone][word] - uses[own][word] for word in new_words), default=0)
        share = elsewhere / max(rows[everyone] - rows[own], 1)
        return min(1.0, 1 + FREE_WORD_SHARE - share)

    return [score(*row) for row in zip(sources, targets, added, strict=True)]


def only_adds(source: str, rewrite: str) -> bool:
    """Whether the rewrite is the whole source, with words only before or after it."""
    before, after = (f" {' '.join(words(text))} " for text in (source, rewrite))
    return before in after and before != after


def is_near_copy(source: str, rewrite: str) -> bool:
    """Whether only punctuation, contractions and stop words changed."""
    return set(words(source)) - STOP_WORDS == set(words(rewrite)) - STOP_WORDS
