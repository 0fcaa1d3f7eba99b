"""What a writer asks of one rewrite."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from emorl.checks import check_count
from emorl.errors import InputError
from emorl.rewards.facts import lost_mark
from emorl.styles import Style

DEFAULT_BEST_OF = 5
DEFAULT_REFRAMES = 32
MAX_BEST_OF = 64


@dataclass(frozen=True)
class Controls:
    keep: tuple[str, ...] = ()  # terms that must stay as the source spells them
    max_chars: int | None = None
    seed: int = 0

    @classmethod
    def of(cls, keep: str | Iterable[str] = (), max_chars: int | None = None, seed: int = 0) -> Controls:
        terms = [keep] if isinstance(keep, str) else list(keep)
        if not all(isinstance(term, str) and term.strip() for term in terms):
            raise InputError(f"each term to keep must be text that is not blank, not {keep!r}")
        if max_chars is not None:
            check_count("max_chars", max_chars)
        return cls(tuple(" ".join(term.split()) for term in terms), max_chars, seed)


@dataclass(frozen=True)
class Goal:
    text: str
    style: Style  # an intensity between 0 and 1 needs both ends to be trained
    controls: Controls = Controls()

    @property
    def ends(self) -> list[Goal]:
        """The goals at the trained ends of the dial, whose candidates serve this one."""
        if self.style.intensity in (0, 1):
            return [self]
        return [replace(self, style=replace(self.style, intensity=end)) for end in (0.0, 1.0)]

    def unmet_by(self, rewrite: str) -> str | None:
        if mark := lost_mark(self.text, rewrite):
            return f"the rewrite lost {mark!r}"
        if self.controls.max_chars is not None and len(rewrite) > self.controls.max_chars:
            return "the rewrite was too long"
        for term in self.controls.keep:
            pattern = re.compile(rf"(?<!\w){re.escape(term)}", re.IGNORECASE)
            # A first word may gain or lose its capital.
            before, after = (Counter(m[:1].lower() + m[1:] for m in pattern.findall(t)) for t in (self.text, rewrite))
            if before - after:
                return f"the rewrite lost {term!r}"
        return None
