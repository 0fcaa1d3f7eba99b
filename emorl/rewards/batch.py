"""What a reward's parts are given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from emorl.errors import InputError
from emorl.styles import Style, parse_intensity


@dataclass
class Batch:
    """The keyword arguments of one call of a TRL reward."""

    arguments: dict[str, Any]
    bounded: bool  # a product needs values in [0, 1]; a sum takes the paper's formulas

    def _column(self, name: str) -> Sequence[Any]:
        if name not in self.arguments:
            raise InputError(f"this reward needs a column {name!r} in the data set")
        return self.arguments[name]

    @property
    def sources(self) -> Sequence[str]:
        return self._column("text")

    @cached_property
    def rewrites(self) -> list[str]:
        return [completion.strip() for completion in self.arguments["completions"]]

    @property
    def emotions(self) -> Sequence[str]:
        return self._column("emotion")

    @cached_property
    def styles(self) -> list[Style]:
        return list(map(Style, self.emotions, map(parse_intensity, self._column("intensity")), strict=True))


Part = Callable[[Batch], Any]
