"""Reframing a complaint in a positive light."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import repeat
from typing import overload

from emorl.checks import check_count, check_texts, for_each_row
from emorl.data.documents import as_model_input, paragraph_spans, passage_spans, replace_spans
from emorl.errors import InputError, unknown_name
from emorl.inference.consensus import choose_by_consensus
from emorl.inference.goal import DEFAULT_REFRAMES, MAX_BEST_OF, Controls
from emorl.inference.rows import Rewrite, Row
from emorl.inference.serving import Served
from emorl.models.grave import GraveFilter
from emorl.styles import REFRAMING, Style

MAX_UNIT_WORDS = 60  # PPF's texts are tweets
GRAVE = "it may be about self-harm or a death"
Strategies = str | Sequence[str | None] | None


class Reframer(Served):
    """The shipped reframer, or with `from_pretrained` a trained one. Models load on first use."""

    _SHIPPED, UNITS_A_CORE = "reframer", 8

    @property
    def strategies(self) -> list[str]:
        return [Style.parse(name).emotion for name in self.saved.styles if name != REFRAMING.name]

    def style_for(self, strategy: str | None) -> Style:
        if REFRAMING.name not in self.saved.styles:
            raise InputError(f"{self.saved.folder} is not a reframer")
        if strategy is None:
            return REFRAMING
        name = "_".join(str(strategy).lower().replace("-", " ").split())
        if name not in self.strategies:
            if not self.strategies:
                raise InputError("this reframer was trained without strategies")
            raise unknown_name("strategy", strategy, self.strategies)
        return Style(name)

    @overload
    def reframe(self, texts: str, strategy: str | None = ..., best_of: int = ..., seed: int = ...) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def reframe(
        self, texts: Iterable[str], strategy: Strategies = ..., best_of: int = ..., seed: int = ...
    ) -> list[str]: ...
    def reframe(
        self, texts: Iterable[str], strategy: Strategies = None, best_of: int = DEFAULT_REFRAMES, seed: int = 0
    ) -> str | list[str]:
        """A reframe for each text; a str gives a str. `strategy` may be a list, with a value a text."""
        records = self.reframe_records(texts, strategy, best_of, seed)
        return records[0].rewrite if isinstance(texts, str) else [record.rewrite for record in records]

    def reframe_records(
        self, texts: Iterable[str], strategy: Strategies = None, best_of: int = DEFAULT_REFRAMES, seed: int = 0
    ) -> list[Rewrite]:
        """As `reframe`, with each row's status."""
        check_count("best_of", best_of, MAX_BEST_OF)
        texts = check_texts(texts)
        styles = map(self.style_for, for_each_row("strategy", strategy, len(texts)))
        spans = [passage_spans(text, MAX_UNIT_WORDS) for text in texts]
        rows = list(map(Row, texts, spans, styles, repeat(Controls(seed=seed))))
        passages = [[as_model_input(text[a:b]) for a, b in own] for text, own in zip(texts, spans, strict=True)]
        with self._lock:
            grave = self._grave_filter([passage for own in passages for passage in own])
            held = {row for row, own in zip(rows, passages, strict=True) if grave.intersection(own)}
            select = partial(choose_by_consensus, lambda requests: self.generator(requests), best_of=best_of)
            chosen = self._choose([row for row in rows if row not in held], select)
        return [row.unchanged(GRAVE) if row in held else row.record(chosen) for row in rows]

    def reframe_document(
        self,
        document: str,
        strategy: str | None = None,
        best_of: int = DEFAULT_REFRAMES,
        markdown: bool = False,
        seed: int = 0,
    ) -> tuple[str, list[Rewrite]]:
        """The document with each paragraph of prose reframed in place, and a record for each paragraph."""
        self.style_for(strategy)
        spans = paragraph_spans(document, markdown)
        records = self.reframe_records([document[a:b] for a, b in spans], strategy, best_of, seed)
        return replace_spans(document, spans, [record.rewrite for record in records]), records

    @cached_property
    def _grave_filter(self) -> GraveFilter:
        return GraveFilter(self.backend)
