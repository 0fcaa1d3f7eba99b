"""Finding a new style's cues in a user's table."""

from collections import Counter

from emorl.cues import Cues
from emorl.data.splits import Row
from emorl.rewards.words import added_words, stem
from emorl.styles import NAMED_INTENSITIES, Style

_LEAST_USES = 3
_LEAST_LIFT = 5.0  # how many times commoner a word must be in a style's sentences than in the others


def find_cues(rows: list[Row], examples: list[Row], count: int, known: Cues) -> Cues:
    """The words that a style's examples add, and then its `known` cues, or the words that mark its sentences."""
    cues, labelled = dict(known), [row for row in rows if not row["rewrite"]]
    for emotion in dict.fromkeys(row["emotion"] for row in rows):
        telling = _covering(_telling_words(labelled, emotion), count)
        for intensity in NAMED_INTENSITIES.values():
            name = Style(emotion, intensity).name
            own = [row for row in examples if Style.of(row).name == name]
            shown = _covering([added_words(row["text"], row["rewrite"]) for row in own], count)
            others = known.get(name) or telling
            stems = set(map(stem, " ".join(shown).split()))
            cues[name] = (shown + [cue for cue in others if stems.isdisjoint(map(stem, cue.split()))])[:count]
    return {name: own for name, own in cues.items() if own}


def _telling_words(rows: list[Row], emotion: str) -> list[set[str]]:
    """For each sentence of the style."""
    inside = [added_words("", row["text"]) for row in rows if row["emotion"] == emotion]
    outside = [added_words("", row["text"]) for row in rows if row["emotion"] != emotion]
    here, elsewhere = (Counter(part for own in side for part in set(map(stem, own))) for side in (inside, outside))
    telling = {s for s in here if here[s] * len(outside) >= _LEAST_LIFT * (elsewhere[s] + 1) * len(inside)}
    return [{word for word in own if stem(word) in telling and len(word) > 1} for own in inside]


def _covering(sentences: list[set[str]], count: int) -> list[str]:
    """Each cue is the commonest among the sentences that have no earlier one, so a mere booster is passed over."""
    cues: list[str] = []
    while len(cues) < count:
        stems = Counter(part for own in sentences for part in sorted(set(map(stem, own))))
        best, uses = stems.most_common(1)[0] if stems else ("", 0)
        if uses < _LEAST_USES:
            break
        forms = Counter(word for own in sentences for word in sorted(own) if stem(word) == best)
        cues.append(" ".join(word for word, _ in forms.most_common()))
        sentences = [own for own in sentences if own.isdisjoint(forms)]
    return cues
