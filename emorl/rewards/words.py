"""The words of a text, as the guards see them."""

import re
from functools import cache

from emorl.data.demos import read_demos

STOP_WORDS = frozenset(
    """a about after again all am an and any are as at be because been before being but by can could d did do does for
    from had has have he her here him his how i if in into is it its just ll m me more my no not now of off on one or
    our out over re s she so some t than that the their them then there these they this those to too up us ve very was
    we were what when where which while who why will with would you your""".split()
)
WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    """Lower-cased; a contraction is two words."""
    return WORD.findall(text.lower())


def stem(word: str) -> str:
    """Crude, but enough to join `heartbroken` and `heartbreaking`."""
    return word[:5]


def added_words(source: str, rewrite: str) -> set[str]:
    return set(words(rewrite)) - set(words(source)) - STOP_WORDS


def added_phrases(source: str, rewrite: str, length: int = 4) -> set[str]:
    """The runs of words that are new. Here a contraction is one word."""

    def phrases(text: str) -> set[str]:
        parts = words(re.sub("['’]", "", text))
        return {" ".join(parts[start : start + length]) for start in range(len(parts) - length + 1)}

    return phrases(rewrite) - phrases(source)


@cache
def _demonstrated_words() -> frozenset[str]:
    rows = read_demos()["train"] + read_demos("plain_demos.jsonl")["train"]
    texts = {row[name] for row in rows for name in ("text", "rewrite")}
    return frozenset(word for word in WORD.findall(" ".join(set(" ".join(texts).split()))) if word.islower())


def is_ordinary(word: str) -> bool:
    """Whether a capitalised word that opens a sentence is an ordinary word, not a name."""
    word = word.lower()
    return word in STOP_WORDS or word in _demonstrated_words() or (len(word) > 6 and word.endswith(("ly", "ed", "ing")))
