"""What makes training quicker on a CPU."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def reuse_freed_memory() -> None:
    """Left alone, glibc gives each large tensor back to the system, which must clear its pages again every step."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_MAX, 0)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def suit_bfloat16(model: Any, args: Any) -> None:
    """The fused attention's backward pass in bfloat16 is several times slower on a CPU than the plain one's."""
    if args.use_cpu and args.bf16:
        model.set_attn_implementation("eager")


class ReorderedWeights:
    """A copy of the frozen weights, in the order that oneDNN reads fastest for a sampling step's few rows."""

    def __init__(self) -> None:
        self._copies: dict[torch.nn.Linear, tuple[tuple[int, int], torch.Tensor]] = {}

    @contextmanager
    def in_use(self, model: Any) -> Iterator[None]:
        layers = [layer for layer in model.modules() if _can_reorder(layer)]
        for layer in layers:
            layer.forward = partial(_linear, self._copy_of(layer), layer.bias)
        try:
            yield
        finally:
            for layer in layers:
                del layer.forward

    def _copy_of(self, layer: torch.nn.Linear) -> torch.Tensor:
        state = layer.weight.data_ptr(), layer.weight._version
        if layer not in self._copies or self._copies[layer][0] != state:
            self._copies[layer] = state, torch.ops.mkldnn._reorder_linear_weight(layer.weight, 32)
        return self._copies[layer][1]


def _can_reorder(layer: Any) -> bool:
    return (
        type(layer) is torch.nn.Linear
        and torch.backends.mkldnn.is_available()
        and not layer.weight.requires_grad
        and (layer.weight.device.type, layer.weight.dtype) == ("cpu", torch.float32)
    )


def _linear(weight: torch.Tensor, bias: torch.Tensor | None, x: torch.Tensor) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(x.float(), weight, bias, "none", [], "")
