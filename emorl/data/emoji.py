"""Emoji, which a model spells badly: those beside a clause are kept from it, and put back in their places."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

PICTURE = r"[\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\u2300-\u23ff\u203c\u2049]"
_PART = rf"(?:{PICTURE}|[\u200d\ufe0f])"
EMOJI = rf"{PICTURE}{_PART}*+"
# Only at the edge of a clause, with the spaces that would be left over. Within one it may be a word, as a heart is.
_WITH_SPACE = re.compile(
    rf"(^(?:{EMOJI} ?)++"
    rf"|(?<=[.,!?…])(?: {EMOJI})++(?= )"
    rf"|(?<!{_PART})(?<!{_PART} )"  # a run is tried from its start alone, or a long one would take quadratic time
    rf"(?: ?(?![♭♮♯]){EMOJI})++(?=$|[.,!?…\"”)]| [A-Z]))"
)
_TOKEN = re.compile(r"\w+|.", re.DOTALL)


def without_emoji(text: str) -> str:
    return _WITH_SPACE.sub("", text)


def with_emoji_of(original: str, rewrite: str) -> str:
    """Each goes after the word that it followed, or after what replaced that word. Those at the ends stay there."""
    pieces = _WITH_SPACE.split(original)
    if len(pieces) == 1:
        return rewrite
    plain = "".join(pieces[::2])
    before, after = _TOKEN.findall(plain), _TOKEN.findall(rewrite)
    starts, new_starts = ([0, *accumulate(map(len, tokens))] for tokens in (before, after))
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()

    def moved(position: int) -> int:
        if position in (0, len(plain)):
            return position and new_starts[-1]
        kind, first, _, new_first, new_last = next(change for change in changes if position <= starts[change[2]])
        return new_starts[new_first] + position - starts[first] if kind == "equal" else new_starts[new_last]

    for position, emoji in reversed(list(zip(accumulate(map(len, pieces[::2])), pieces[1::2], strict=False))):
        place = moved(position)
        rewrite = rewrite[:place] + emoji + rewrite[place:]
    return rewrite
