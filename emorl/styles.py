"""What a rewrite aims at, and how a model is told."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from emorl.errors import InputError

EMOTIONS = ("anger", "fear", "joy", "sadness")
CLASSES = (*EMOTIONS, "neutral")
SENTIMENTS = ("negative", "neutral", "positive")
STRATEGIES = ("growth", "impermanence", "neutralizing", "optimism", "self_affirmation", "thankfulness")
NAMED_INTENSITIES = {"low": 0.0, "high": 1.0}

# After a newline the first word has the tokens that it has in the output, so a rare name there is copied, not respelt.
PROMPT = "{emotion} {level}:\n{text}"


def parse_intensity(value: str | float) -> float:
    """`low`, `high` or a number, as a point on the dial from 0 to 1."""
    word = str(value).strip().lower()
    try:
        intensity = NAMED_INTENSITIES[word] if word in NAMED_INTENSITIES else float(word.replace(",", "."))
    except ValueError:
        intensity = math.nan
    if not 0 <= intensity <= 1:
        raise InputError(f"intensity must be low, high or a number from 0 to 1, not {value!r}")
    return intensity


@dataclass(frozen=True)
class Style:
    emotion: str
    intensity: float = 1.0

    @classmethod
    def parse(cls, name: str) -> Style:
        """Reads `joy-low`. A name with no intensity, such as `nostalgia`, is high."""
        name = name.strip().lower()
        emotion, _, level = name.rpartition("-")
        return cls(emotion, NAMED_INTENSITIES[level]) if emotion and level in NAMED_INTENSITIES else cls(name)

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Style:
        return cls(row["emotion"], row["intensity"])

    @property
    def strength(self) -> str:
        """The nearer end of the dial."""
        return "high" if self.intensity >= 0.5 else "low"

    @property
    def name(self) -> str:
        return f"{self.emotion}-{self.strength}"

    def prompt(self, text: str, template: str = PROMPT) -> str:
        return template.format(emotion=self.emotion, level=round(self.intensity * 10), text=text)


PAIRS = tuple(Style(emotion, intensity) for emotion in EMOTIONS for intensity in NAMED_INTENSITIES.values())
REFRAMING = Style("positive")
