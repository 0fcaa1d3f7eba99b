"""A reward's weight over a run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from emorl.errors import InputError


@dataclass(frozen=True)
class Schedule:
    """Linear from `start` to `end` over the run, and 0 for the first `delay` steps."""

    start: float
    end: float
    delay: int = 0

    @classmethod
    def parse(cls, part: str, weight: Any) -> Schedule:
        """From a number, or a mapping with `start` and optionally `end` and `delay`."""
        if isinstance(weight, cls):
            return weight
        given = dict(weight) if isinstance(weight, Mapping) else {"start": weight}
        try:
            start = float(given.pop("start"))
            schedule = cls(start, float(given.pop("end", start)), int(given.pop("delay", 0)))
            if not given and math.isfinite(schedule.start + schedule.end):
                return schedule
        except KeyError, TypeError, ValueError:
            pass
        raise InputError(f"the weight of {part!r} must be a number or {{start, end, delay}}, not {weight!r}")

    def at(self, step: int, total_steps: int) -> float:
        return 0.0 if step < self.delay else self.start + (self.end - self.start) * min(step / max(total_steps, 1), 1)
