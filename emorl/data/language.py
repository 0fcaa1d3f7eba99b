"""Telling text that is plainly not English."""

import re

# Common in English and in no other language, so that most texts need no model.
_ENGLISH = re.compile(
    r"\b(?:the|and|you|your|that|this|with|what|she|his|they|it|from|were|would|not|have|been|i['’]m|\w+n['’]t)\b", re.I
)
_NOT_WORDS = re.compile(r"https?://\S+|[@#]\S+|\{[^{}]*\}|<[^<>]*>|`[^`]*`")
_LEAD = 20.0  # nats by which another language must beat English


def is_foreign(text: str) -> bool:
    if _ENGLISH.search(text := _NOT_WORDS.sub(" ", text)):
        return False
    import py3langid

    scores = dict(py3langid.rank(text))
    return max(scores.values()) - scores["en"] > _LEAD
