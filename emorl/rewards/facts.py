"""What a rewrite must keep: names, numbers, negation, questions, and anything that must stay as typed."""

import re
from collections import Counter

from emorl.data.emoji import EMOJI
from emorl.rewards.words import WORD, is_ordinary, words

_MARK = re.compile(
    r"""(?:https?://|www\.)\S*[\w/]     # link
      | [\w.+-]{0,64}[@\#]\w+(?:\.\w+)* # address, handle or hashtag
      | \$?\{\{?[^{}]*\}\}? | %(?:\d+\$|\(\w+\))?[\d.]*[a-zA-Z] | %\d | \$[a-zA-Z_]\w*  # placeholder
      | \\[a-zA-Z] | &\#?\w+;           # escape
      | <[^<>]+> | \[[^\[\]]+\](?:\([^()\s]*\))? | `[^`]+` | \*\*?[^*]+\*\*? | \b_[^_]+_\b | ~~[^~]+~~   # markup
      | \b\w*(?:_|[^\W\x00-\x7f])\w*    # an identifier, or a word with an accent or in another script
      | """
    + EMOJI,
    re.VERBOSE,
)
_VERBATIM = re.compile(_MARK.pattern + r"| [$£€]?\d+(?:[.,:/]\d+)*%?", re.VERBOSE)  # also a number
_NUMBER_WORDS = frozenset(
    """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
    nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion dozen""".split()
)
_NEGATION = re.compile(r"n['’]t\b|\b(?:not|no|never|nothing|nobody|none|nowhere|neither|nor|cannot|without)\b", re.I)
# These carry a feeling, which a rewrite must be free to replace.
_NEGATIVE_IDIOM = re.compile(r"\boh,? no\b|\b(?:can|could)(?:['’]t|n['’]t| ?not) (wait|stand|bear|believe)\b", re.I)
_SENTENCE_OPENERS = ".!?:\"“‘'("
_EXCLAMATIONS = frozenset(["God", "Lord", "OK", "Heaven", "Heavens", "Christ"])


def names(text: str) -> set[str]:
    """Capitalised words, less those that open a sentence or are shouted, if they are ordinary words."""
    found, previous_end = set(), 0
    for match in WORD.finditer(text):
        word, gap = match[0], text[previous_end : match.start()]
        may_be_ordinary = not previous_end or word.isupper() or any(mark in gap for mark in _SENTENCE_OPENERS)
        if word[0].isupper() and word not in _EXCLAMATIONS and not (may_be_ordinary and is_ordinary(word)):
            found.add(word.lower())
        previous_end = match.end()
    return found


def _inner_names(text: str) -> set[str]:
    """Names that surely are names: a capital in the middle of a sentence."""
    return {word.lower() for word in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+\b", text)} & names(text)


def lost_name_or_number(source: str, rewrite: str) -> str | None:
    """Also a link, a handle, a placeholder or an emoji."""
    if mark := lost_mark(source, rewrite):
        return mark
    marks = set(_VERBATIM.findall(source)) - set(_VERBATIM.findall(rewrite))
    return min(marks | ((names(source) | (set(words(source)) & _NUMBER_WORDS)) - set(words(rewrite))), default=None)


def lost_mark(source: str, rewrite: str) -> str | None:
    """A link, a handle, a placeholder, markup, an emoji or an accented word: what any rewording must keep."""
    return min(Counter(_MARK.findall(source)) - Counter(_MARK.findall(rewrite)), default=None)


def invented_fact(source: str, rewrite: str) -> str | None:
    marks = set(_VERBATIM.findall(rewrite)) - set(_VERBATIM.findall(source))
    return min(marks | (_inner_names(rewrite) - set(words(source))), default=None)


def broken_fact(source: str, rewrite: str, may_negate: bool = False) -> str | None:
    """The first fact that the rewrite loses or invents, in words; None if there is none."""
    if lost := lost_name_or_number(source, rewrite):
        return f"lost {lost!r}"
    if invented := invented_fact(source, rewrite):
        return f"invented {invented!r}"
    literal = _NEGATIVE_IDIOM.sub(lambda idiom: idiom[0] if (idiom[1] or "").lower() in words(rewrite) else "", source)
    if not may_negate and _NEGATION.search(literal) and not _NEGATION.search(rewrite):
        return "lost a negation"
    if "?" in source and "?" not in rewrite:
        return "lost a question"
    return None
