"""Cutting a text into the units that the model rewrites, and putting their rewrites back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from emorl.data.documents import Span, as_model_input, replace_spans, typed_like
from emorl.data.language import is_foreign
from emorl.inference.goal import Controls, Goal
from emorl.inference.selection import Choice
from emorl.styles import Style


@dataclass(frozen=True)
class Rewrite:
    text: str
    rewrite: str
    status: str  # `ok`, or why the text came back unchanged
    style: str  # the trained style nearest to the request
    probability: float | None = None  # of the target emotion in the rewrite, by the scorer
    intensity: float | None = None
    quality: float | None = None  # of its worst unit, by the editor; None if it was not judged


class Row:
    def __init__(self, text: str, spans: list[Span], style: Style, controls: Controls) -> None:
        self._text, self._style, self._max_chars = text, style, controls.max_chars
        worded = [(a, b) for a, b in spans if any(map(str.isalpha, text[a:b]))]
        self._spans = [(a, b) for a, b in worded if not is_foreign(text[a:b])]
        self._why_no_units = "it is not English" if worded else "no words to rewrite"
        self.goals = []
        for start, end in self._spans:
            unit, own = as_model_input(text[start:end]), controls
            if controls.max_chars is not None:  # the units share the room that is left
                own = replace(controls, max_chars=len(unit) + (controls.max_chars - len(text)) // len(self._spans))
            self.goals.append(Goal(unit, style, own))

    def unchanged(self, reason: str) -> Rewrite:
        return Rewrite(self._text, self._text, f"unchanged: {reason}", self._style.name)

    def record(self, chosen: Mapping[Goal, list[Choice]], place: int = 0) -> Rewrite:
        """With each unit's choice at `place`, or its last that passes."""
        return self.record_of(
            [([c for c in chosen[goal][: place + 1] if not c.failure] or chosen[goal][:1])[-1] for goal in self.goals]
        )

    def record_of(self, choices: list[Choice]) -> Rewrite:
        pieces = [
            self._text[start:end] if choice.failure else typed_like(self._text[start:end], choice.text)
            for (start, end), choice in zip(self._spans, choices, strict=True)
        ]
        rewrite = replace_spans(self._text, self._spans, pieces)
        reason = (choices[0].failure or "the model changed nothing") if choices else self._why_no_units
        if rewrite != self._text and self._max_chars is not None and len(rewrite) > self._max_chars:
            rewrite, reason = self._text, "the rewrite was too long"
        if rewrite == self._text:
            return self.unchanged(reason)
        quality = min((choice.quality for choice in choices if choice.quality is not None), default=None)
        return Rewrite(self._text, rewrite, "ok", self._style.name, quality=quality)
