"""What the rewriter and the reframer share: a saved model, and working through rows in chunks."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any, Self

from tqdm.auto import tqdm

from emorl.inference.generator import Generator
from emorl.inference.goal import Goal
from emorl.inference.rows import Row
from emorl.inference.selection import Choice
from emorl.models.backend import Backend, core_count
from emorl.models.saved import SavedRewriter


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
        self, rows: Sequence[Row], select: Callable[[Sequence[Goal]], list[list[Choice]]], kept: int = 1
    ) -> dict[Goal, list[Choice]]:
        # By length, so that the rows of a batch end together.
        goals = sorted(dict.fromkeys(goal for row in rows for goal in row.goals), key=lambda goal: len(goal.text))
        chosen: dict[Goal, list[Choice]] = {}
        size = self.UNITS_A_CORE * core_count()
        with tqdm(total=len(goals), unit="sentence", delay=3, disable=None if self.progress else True) as bar:
            for chunk in batched(goals, size):
                chosen.update((goal, own[:kept]) for goal, own in zip(chunk, select(chunk), strict=True))
                bar.update(len(chunk))
        return chosen
