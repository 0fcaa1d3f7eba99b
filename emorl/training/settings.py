"""Trainer settings and behaviour that every stage shares."""

from dataclasses import dataclass, field
from typing import Any

import torch


def has_fast_bfloat16(use_cpu: bool) -> bool:
    """Without hardware support, bfloat16's backward pass is some 200 times slower than float32's."""
    if not use_cpu:
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


class StopsAtTheEnd:
    """A mixin for `Trainer`, which takes one step more when it resumes from its final checkpoint."""

    state: Any

    def _run_epoch(self, **options: Any) -> None:
        if self.state.global_step < self.state.max_steps:
            super()._run_epoch(**options)  # type: ignore[misc]


@dataclass
class HardwareDefaults:
    """Chooses the device and the precision from the machine, and reports nowhere unless asked.

    A mixin for `TrainingArguments`: as a subclass, its inherited fields would undo the defaults of TRL's config.
    """

    use_cpu: bool = field(default_factory=lambda: not torch.cuda.is_available())
    bf16: bool | None = None
    fp16: bool = False
    dataloader_pin_memory: bool = False
    report_to: str | list[str] | None = "none"
    save_total_limit: int | None = 2

    def __post_init__(self) -> None:
        if self.bf16 is None:
            self.bf16 = not self.fp16 and has_fast_bfloat16(self.use_cpu)
        super().__post_init__()  # type: ignore[misc]
