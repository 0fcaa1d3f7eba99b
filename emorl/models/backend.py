"""Choosing how a frozen model runs: in int8 on a CPU, or in float32 through torch."""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from emorl.errors import unknown_name
from emorl.models.int8 import Unsupported

PRECISIONS = ("auto", "float32")


def default_device() -> str:
    try:  # without a driver there is no need to wait for torch
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        if not os.path.exists("/dev/kfd"):  # AMD's, which torch also calls cuda
            return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


@cache
def core_count() -> int:
    from joblib import cpu_count

    wanted = os.environ.get("OMP_NUM_THREADS", "")  # as for torch
    return max(int(wanted), 1) if wanted.isdigit() else cpu_count(only_physical_cores=True)


@dataclass(frozen=True)
class Backend:
    device: Any = None  # a name or a torch.device; by default CUDA when present
    precision: str = "auto"

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise unknown_name("precision", self.precision, PRECISIONS)

    def open(self, int8: Callable[[], Any], float32: Callable[[str], Any]) -> Any:
        device = str(self.device or default_device())
        if self.precision == "auto" and device.startswith("cpu"):
            with suppress(Unsupported):
                return int8()
        return float32(device)
