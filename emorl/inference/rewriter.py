"""Rewriting text in an emotion."""

import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from tqdm.auto import tqdm

from emorl.data.documents import as_model_input, document_spans, replace_spans, unit_spans, with_line_breaks_of
from emorl.errors import InputError, unknown_name
from emorl.models.backend import Backend, core_count
from emorl.models.saved import SavedRewriter
from emorl.styles import Style, parse_intensity

if TYPE_CHECKING:
    from emorl.inference.generator import Candidate, Generator
    from emorl.models.scorer import Scorer

DEFAULT_BEST_OF = 4
MAX_BEST_OF = 64
MAX_UNIT_WORDS = 40  # the demonstrations stop at 34
MAX_TEXT_CHARACTERS = 100_000
_UNITS_A_CORE = 256  # between updates of the progress bar

Intensity = str | float
Emotions = str | Sequence[str]
Intensities = Intensity | Sequence[Intensity]


@dataclass(frozen=True)
class Rewrite:
    text: str
    rewrite: str
    status: str  # `ok`, or why the text came back unchanged
    style: str  # the trained style that served the request
    probability: float | None = None  # of the target emotion in the rewrite, by the scorer
    intensity: float | None = None


def check_text(text: Any) -> str:
    if not isinstance(text, str):
        raise InputError(f"a text must be a string, not {type(text).__name__}")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"a text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"the text {text[:40]!r} is not valid Unicode")
    return text


def _for_each_row(name: str, value: Any, rows: int) -> list[Any]:
    values = [value] * rows if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if len(values) != rows:
        raise InputError(f"{name} has {len(values)} values for {rows} texts")
    return values


class Rewriter:
    """The shipped rewriter, or with `from_pretrained` a trained one. Models load on first use."""

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        device: str | None = None,
        precision: str = "auto",
        progress: bool = False,
    ) -> None:
        self.backend, self.saved, self.progress = Backend(device, precision), SavedRewriter.open(model), progress
        self._lock = threading.Lock()

    @classmethod
    def from_pretrained(cls, name: str | Path, **options: Any) -> "Rewriter":
        """Opens a run's folder, a checkpoint, an export or a hub id."""
        return cls(name, **options)

    @property
    def styles(self) -> list[str]:
        return list(self.saved.styles)

    def check_emotion(self, emotion: str) -> str:
        known, name = dict.fromkeys(Style.parse(style).emotion for style in self.styles), str(emotion).strip().lower()
        if name not in known:
            raise unknown_name("emotion", emotion, known)
        return name

    def style_for(self, emotion: str, intensity: Intensity = "high") -> str:
        """The trained style that serves a request: that of the emotion at the nearer end of the dial."""
        wanted = Style(self.check_emotion(emotion), parse_intensity(intensity))
        if wanted.name not in self.saved.styles:
            raise InputError(f"this model has no {wanted.name}; it has {', '.join(self.styles)}")
        return wanted.name

    @overload
    def rewrite(self, texts: str, emotion: str, intensity: Intensity = ..., best_of: int = ...) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def rewrite(
        self, texts: Iterable[str], emotion: Emotions, intensity: Intensities = ..., best_of: int = ...
    ) -> list[str]: ...
    def rewrite(
        self, texts: Iterable[str], emotion: Emotions, intensity: Intensities = "high", best_of: int = DEFAULT_BEST_OF
    ) -> str | list[str]:
        """A rewrite for each text; a str gives a str. `emotion` and `intensity` may be lists, with a value a text."""
        rewrites = [record.rewrite for record in self.rewrite_records(texts, emotion, intensity, best_of, scores=False)]
        return rewrites[0] if isinstance(texts, str) else rewrites

    def rewrite_records(
        self,
        texts: Iterable[str],
        emotion: Emotions,
        intensity: Intensities = "high",
        best_of: int = DEFAULT_BEST_OF,
        scores: bool = True,
    ) -> list[Rewrite]:
        """As `rewrite`, with each row's status and scores."""
        rows = [check_text(text) for text in ([texts] if isinstance(texts, str) else texts)]
        emotions = _for_each_row("emotion", emotion, len(rows))
        styles = list(map(self.style_for, emotions, _for_each_row("intensity", intensity, len(rows))))
        if not isinstance(best_of, int) or not 1 <= best_of <= MAX_BEST_OF:
            raise InputError(f"best_of must be a whole number from 1 to {MAX_BEST_OF}, not {best_of!r}")
        with self._lock:
            records = self._rewrite_rows(rows, styles, best_of)
            return self._with_scores(records) if scores else records

    def rewrite_document(
        self,
        document: str,
        emotion: str,
        intensity: Intensity = "high",
        best_of: int = DEFAULT_BEST_OF,
        markdown: bool = False,
    ) -> tuple[str, list[Rewrite]]:
        """The document with each sentence of prose rewritten in place, and a record for each sentence."""
        self.style_for(emotion, intensity)
        spans = document_spans(document, markdown)
        records = self.rewrite_records([document[a:b] for a, b in spans], emotion, intensity, best_of, scores=False)
        return replace_spans(document, spans, [record.rewrite for record in records]), records

    @cached_property
    def generator(self) -> "Generator":
        from emorl.inference.generator import Generator

        return Generator(self.saved, self.backend)

    @cached_property
    def scorer(self) -> "Scorer":
        from emorl.models.scorer import Scorer

        return Scorer(None, self.backend.device, self.backend.precision)

    def _rewrite_rows(self, texts: list[str], styles: list[str], best_of: int) -> list[Rewrite]:
        spans = [
            [(a, b) for a, b in unit_spans(text, MAX_UNIT_WORDS) if any(map(str.isalpha, text[a:b]))] for text in texts
        ]
        keys = [
            [(as_model_input(text[a:b]), style) for a, b in own]
            for text, style, own in zip(texts, styles, spans, strict=True)
        ]
        chosen = self._rewrite_units(set(chain.from_iterable(keys)), best_of)
        records = []
        for text, style, own, own_keys in zip(texts, styles, spans, keys, strict=True):
            originals, candidates = [text[a:b] for a, b in own], [chosen[key] for key in own_keys]
            pieces = [
                original if candidate.failure else with_line_breaks_of(original, candidate.text)
                for original, candidate in zip(originals, candidates, strict=True)
            ]
            rewrite = replace_spans(text, own, pieces)
            reason = (candidates[0].failure or "the model changed nothing") if candidates else "no words to rewrite"
            records.append(Rewrite(text, rewrite, "ok" if rewrite != text else f"unchanged: {reason}", style))
        return records

    def _rewrite_units(self, units: set[tuple[str, str]], best_of: int) -> dict[tuple[str, str], "Candidate"]:
        from emorl.inference.generator import Request
        from emorl.inference.selection import choose

        # By length, so that the rows of a batch end together.
        ordered = sorted(units, key=lambda unit: (len(unit[0]), unit))
        chosen: dict[tuple[str, str], Candidate] = {}
        size = _UNITS_A_CORE * core_count()
        with tqdm(total=len(ordered), unit="sentence", delay=3, disable=None if self.progress else True) as bar:
            for start in range(0, len(ordered), size):
                chunk = ordered[start : start + size]
                requests = [Request(*unit) for unit in chunk]
                found = (
                    choose(requests, self.generator, self.scorer, best_of) if best_of > 1 else self.generator(requests)
                )
                chosen.update(zip(chunk, found, strict=True))
                bar.update(len(chunk))
        return chosen

    def _with_scores(self, records: list[Rewrite]) -> list[Rewrite]:
        scored = []
        for record, scores in zip(records, self.scorer.score([record.rewrite for record in records]), strict=True):
            emotion = Style.parse(record.style).emotion
            scored.append(
                replace(record, probability=scores.get(f"p_{emotion}"), intensity=scores.get(f"intensity_{emotion}"))
            )
        return scored
