"""What the rewriter and the reframer share: a saved model, and working through rows in chunks."""

import re
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tqdm.auto import tqdm

from emorl.errors import InputError
from emorl.inference.generator import Generator
from emorl.inference.goal import Goal
from emorl.inference.rows import Row
from emorl.inference.selection import Choice
from emorl.models.backend import Backend, core_count
from emorl.models.saved import SavedRewriter

MAX_TEXT_CHARACTERS = 100_000


def check_text(text: Any) -> str:
    if not isinstance(text, str):
        raise InputError(f"a text must be a string, not {type(text).__name__}")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"a text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"the text {text[:40]!r} is not valid Unicode")
    return text


def check_texts(texts: Iterable[str]) -> list[str]:
    return [check_text(text) for text in ([texts] if isinstance(texts, str) else texts)]


def for_each_row(name: str, value: Any, rows: int) -> list[Any]:
    values = [value] * rows if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if len(values) != rows:
        raise InputError(f"{name} has {len(values)} values for {rows} texts")
    return values


class Served:
    _SHIPPED: str  # the folder of the default weights
    UNITS_A_CORE: int  # between updates of the progress bar

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        device: str | None = None,
        precision: str = "auto",
        progress: bool = False,
    ) -> None:
        self.backend, self.progress = Backend(device, precision), progress
        self.saved = SavedRewriter.open(model, self._SHIPPED)
        self._lock = threading.Lock()

    @classmethod
    def from_pretrained(cls, name: str | Path, **options: Any) -> Self:
        """Opens a run's folder, a checkpoint, an export or a hub id."""
        return cls(name, **options)

    def __getstate__(self) -> dict[str, Any]:
        """Without the loaded models, for `datasets.map` and other processes."""
        return {name: getattr(self, name) for name in ("backend", "progress", "saved")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=threading.Lock())

    @cached_property
    def generator(self) -> Generator:
        return Generator(self.saved, self.backend)

    def _choose(
        self, rows: Sequence[Row], select: Callable[[list[Goal]], list[list[Choice]]], kept: int = 1
    ) -> dict[Goal, list[Choice]]:
        # By length, so that the rows of a batch end together.
        goals = sorted(dict.fromkeys(goal for row in rows for goal in row.goals), key=lambda goal: len(goal.text))
        chosen: dict[Goal, list[Choice]] = {}
        size = self.UNITS_A_CORE * core_count()
        with tqdm(total=len(goals), unit="sentence", delay=3, disable=None if self.progress else True) as bar:
            for start in range(0, len(goals), size):
                chunk = goals[start : start + size]
                chosen.update((goal, own[:kept]) for goal, own in zip(chunk, select(chunk), strict=True))
                bar.update(len(chunk))
        return chosen
