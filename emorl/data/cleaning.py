"""Turning tweets and tokenised corpora into ordinary text."""

import html
import re
import unicodedata
import zlib

from emorl.data.emoji import PICTURE
from emorl.errors import unknown_name

HANDLE_TREATMENTS = ("name", "token", "remove")
_FIRST_NAMES = (
    "Adam Alice Amir Anna Ben Carlos Chloe Daniel David Elena Emma Eric Fatima Hannah Henry Ivan Jack James Julia "
    "Karen Kevin Laura Leo Linda Lucy Maria Mark Maya Michael Nina Omar Paul Peter Priya Rachel Sam Sarah Tom Wei Zoe"
).split()
_EMOJI = re.compile(PICTURE)


def decode_escapes(tweet: str) -> str:
    """Undoes `&amp;`, a literal `\\n` and a literal `\\u002c`."""
    tweet = re.sub(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)), tweet)
    return " ".join(html.unescape(tweet).replace("\\n", " ").split())


def is_tagged(tweet: str) -> bool:
    """Whether an emoji or a closing hashtag may carry the emotion. The paper drops such tweets."""
    return bool(_EMOJI.search(tweet) or re.search(r"#\w+\W*$", decode_escapes(tweet)))


def clean_tweet(tweet: str, handles: str = "name") -> str:
    """A handle becomes a first name, `[NAME]` or nothing. Hashtags and emoji become words."""
    if handles not in HANDLE_TREATMENTS:
        raise unknown_name("treatment of handles", handles, HANDLE_TREATMENTS)

    def replace_handle(match: re.Match[str]) -> str:
        name = _FIRST_NAMES[zlib.crc32(match[0].encode()) % len(_FIRST_NAMES)]
        return {"name": name, "token": "[NAME]", "remove": ""}[handles]

    tweet = re.sub(r"(?<!\w)@\w+", replace_handle, decode_escapes(tweet))
    tweet = re.sub(r"#(?=\w)|[\ufe0f\u200d\U0001f3fb-\U0001f3ff]", " ", tweet)
    tweet = re.sub(rf"({_EMOJI.pattern})\1*", lambda match: f" {unicodedata.name(match[1], '').lower()} ", tweet)
    return " ".join(tweet.split())


def detokenize(text: str) -> str:
    """Closes up `I ’ ll`, `do n't`, spaced punctuation and backtick quotes."""
    text = re.sub(r"(?<=\w) ?[’'] ?(?=(?:s|t|m|d|ll|re|ve)\b)", "'", text).replace(" n't", "n't")
    text = re.sub(r"` ?(.*?) ?(?:\"|'(?!\w))", r'"\1"', text)
    text = re.sub(r" (?=[.,!?;:%)])|(?<=[($]) ", "", text.replace("` ", '"'))
    return " ".join(text.split())
