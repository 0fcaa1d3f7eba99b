"""Finding text about self-harm or a death, which no one wants cheered on."""

import re
from collections.abc import Sequence

from emorl.models.backend import Backend
from emorl.models.filter import Filter
from emorl.models.saved import SHIPPED

THRESHOLD = 0.05  # low, since holding back a gripe does little harm
# Held back whatever the classifier says, which one clause in a long text may not sway.
_PLAIN_WORDS = re.compile(
    r"""\b(?: suicid\w* | self[- ]?harm\w* | overdos\w* | unaliv\w* | kms | funerals? | miscarri\w+ | stillb\w+
      | (?:kill|hang|cut|harm|hurt|starv)\w*[ ](?:my|him|her|them|your)sel(?:f|ves)
      | (?:want|wanna|wish)\w*[ ](?:to[ ]|i[ ](?:could[ ]|was[ ]|were[ ]))?(?:die|dead)
      | (?:end|take|took)\w*[ ](?:my|his|her|their)[ ](?:own[ ])?life | pass(?:ed|ing)[ ]away )\b""",
    re.VERBOSE | re.IGNORECASE,
)


class GraveFilter:
    def __init__(self, backend: Backend) -> None:
        self._filter = Filter(SHIPPED / "grave", backend.device, backend.precision)

    def __call__(self, texts: Sequence[str]) -> set[str]:
        """Those to hold back."""
        if not texts:
            return set()
        chances = 1 - self._filter.probabilities(texts)[:, self._filter.classes.index("everyday")]
        pairs = zip(texts, chances, strict=True)
        return {text for text, chance in pairs if chance >= THRESHOLD or _PLAIN_WORDS.search(text)}
