"""Rewriting text in an emotion."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, overload

from emorl.checks import MAX_TEXT_CHARACTERS, check_count, check_text, check_texts, for_each_row
from emorl.data.documents import document_spans, replace_spans, unit_spans
from emorl.errors import InputError, unknown_name
from emorl.inference.goal import DEFAULT_BEST_OF, MAX_BEST_OF, Controls, Goal
from emorl.inference.rows import Rewrite, Row
from emorl.inference.selection import Choice, Selector, without_a_narrator
from emorl.inference.serving import Served
from emorl.inference.variety import Variety
from emorl.models.editor import Editor
from emorl.models.scorer import Scorer
from emorl.rewards.guards import is_told_in_the_third_person
from emorl.styles import NAMED_INTENSITIES, Style, parse_intensity

MAX_UNIT_WORDS = 40  # the demonstrations stop at 34

Intensity = str | float
Emotions = str | Sequence[str]
Intensities = Intensity | Sequence[Intensity]


def _row(text: str, style: Style, controls: Controls) -> Row:
    return Row(text, unit_spans(text, MAX_UNIT_WORDS), style, controls)


class Rewriter(Served):
    """The shipped rewriter, or with `from_pretrained` a trained one. Models load on first use."""

    _SHIPPED, UNITS_A_CORE = "rewriter", 256

    @property
    def styles(self) -> list[str]:
        if not self.saved.styles:
            raise InputError(f"{self.saved.folder} has no styles yet: train one on it with an rl stage")
        return list(self.saved.styles)

    @property
    def emotions(self) -> list[str]:
        return list(dict.fromkeys(Style.parse(style).emotion for style in self.styles))

    def check_emotion(self, emotion: str) -> str:
        known, name = self.emotions, str(emotion).strip().lower()
        if name not in known:
            raise unknown_name("emotion", emotion, known)
        return name

    def style_for(self, emotion: str, intensity: Intensity = "high") -> Style:
        """The point on the dial that serves a request. If only the nearer end is trained, that end."""
        wanted = Style(self.check_emotion(emotion), parse_intensity(intensity))
        if wanted.name not in self.saved.styles:
            raise InputError(f"this model has no {wanted.name}; it has {', '.join(self.styles)}")
        has_both_ends = all(f"{wanted.emotion}-{end}" in self.saved.styles for end in NAMED_INTENSITIES)
        return wanted if has_both_ends else Style.parse(wanted.name)

    @overload
    def rewrite(
        self, texts: str, emotion: str, intensity: Intensity = ..., best_of: int = ..., **controls: Any
    ) -> str: ...
    @overload
    def rewrite(
        self, texts: Iterable[str], emotion: Emotions, intensity: Intensities = ..., best_of: int = ..., **controls: Any
    ) -> list[str]: ...
    def rewrite(
        self,
        texts: Iterable[str],
        emotion: Emotions,
        intensity: Intensities = "high",
        best_of: int = DEFAULT_BEST_OF,
        **controls: Any,
    ) -> str | list[str]:
        """A rewrite for each text; a str gives a str. `emotion` and `intensity` may be lists, with a value a text.

        The controls are `keep` (terms that must stay), `max_chars` and `seed`.
        """
        records = self.rewrite_records(texts, emotion, intensity, best_of, scores=False, **controls)
        return records[0].rewrite if isinstance(texts, str) else [record.rewrite for record in records]

    def rewrite_records(
        self,
        texts: Iterable[str],
        emotion: Emotions,
        intensity: Intensities = "high",
        best_of: int = DEFAULT_BEST_OF,
        scores: bool = True,
        **controls: Any,
    ) -> list[Rewrite]:
        """As `rewrite`, with each row's status and scores."""
        checked = Controls.of(**controls)
        texts = check_texts(texts)
        emotions = for_each_row("emotion", emotion, len(texts))
        styles = map(self.style_for, emotions, for_each_row("intensity", intensity, len(texts)), strict=True)
        rows = [_row(text, style, checked) for text, style in zip(texts, styles, strict=True)]
        with self._lock:
            chosen = self._rank(rows, best_of)
            records = [row.record(chosen) for row in rows]
            return self._with_scores(records) if scores else records

    def in_every_style(self, text: str, **options: Any) -> list[Rewrite]:
        styles = sorted(map(Style.parse, self.styles), key=lambda style: (style.emotion, style.intensity))
        targets = [style.emotion for style in styles], [style.intensity for style in styles]
        return self.rewrite_records([text] * len(styles), *targets, scores=False, **options)

    def alternatives(
        self,
        text: str,
        emotion: str,
        intensity: Intensity = "high",
        n: int = 3,
        best_of: int | None = None,
        **controls: Any,
    ) -> list[Rewrite]:
        """Up to `n` distinct rewrites with their scores, the best first; if none passes, the text and the reason."""
        check_count("n", n, MAX_BEST_OF)
        row = _row(check_text(text), self.style_for(emotion, intensity), Controls.of(**controls))
        with self._lock:
            tried = min(DEFAULT_BEST_OF * n, MAX_BEST_OF) if best_of is None else best_of
            chosen = self._rank([row], tried, kept=n)
            records = {record.rewrite: record for record in (row.record(chosen, place) for place in range(n))}
            return self._with_scores(list(records.values()))

    def rewrite_document(
        self,
        document: str,
        emotion: str,
        intensity: Intensity = "high",
        best_of: int = DEFAULT_BEST_OF,
        markdown: bool = False,
        **controls: Any,
    ) -> tuple[str, list[Rewrite]]:
        """The document with each sentence of prose rewritten in place, and a record for each sentence."""
        style, checked = self.style_for(emotion, intensity), Controls.of(**controls)
        spans, vary = document_spans(document, markdown), Variety()
        rows = [_row(check_text(document[a:b]), style, checked) for a, b in spans]
        with self._lock:
            chosen = self._rank(rows, best_of, kept=2 * best_of)  # the dial draws on both ends
        if best_of > 1 and is_told_in_the_third_person(" ".join(goal.text for row in rows for goal in row.goals)):
            chosen = {goal: without_a_narrator(goal.text, own) for goal, own in chosen.items()}
        if style.intensity not in (0, 1):  # the dial has its own order
            chosen = {goal: own[:1] for goal, own in chosen.items()}
        records = [row.record_of([vary(goal.text, chosen[goal]) for goal in row.goals]) for row in rows]
        return replace_spans(document, spans, [record.rewrite for record in records]), records

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.saved.scorer_location, self.backend.device, self.backend.precision)

    @cached_property
    def editor(self) -> Editor:
        return Editor(None, self.backend.device, self.backend.precision)

    def _rank(self, rows: list[Row], best_of: int, kept: int = 1) -> dict[Goal, list[Choice]]:
        check_count("best_of", best_of, MAX_BEST_OF)
        selector = Selector(
            lambda requests: self.generator(requests),
            lambda: (self.scorer, self.editor),
            self.saved.overused,
            self.saved.may_negate,
        )
        return self._choose(rows, lambda goals: selector(goals, best_of, several=kept > 1), kept)

    def _with_scores(self, records: list[Rewrite]) -> list[Rewrite]:
        scored, texts = [], [record.rewrite[:MAX_TEXT_CHARACTERS] for record in records]  # a rewrite may have grown
        for record, scores in zip(records, self.scorer.score(texts), strict=True):
            emotion = Style.parse(record.style).emotion
            scored.append(
                replace(record, probability=scores.get(f"p_{emotion}"), intensity=scores.get(f"intensity_{emotion}"))
            )
        return scored
