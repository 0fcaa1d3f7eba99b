"""LoRA adapters as a graph's inputs, so that one converted model serves every style."""

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from emorl.models.int8 import Unsupported
from emorl.models.int8.cache import Converted
from emorl.models.int8.quantize import Smoothing, quantize_weight
from emorl.models.saved import ADAPTER_CONFIG, ADAPTER_WEIGHTS

Inputs = dict[str, np.ndarray]
_VARIANTS = ("use_rslora", "use_qalora", "use_bdlora", "alpha_pattern", "rank_pattern", "layer_replication")


class _Lora(NamedTuple):
    weights: Inputs
    rank: int
    strength: float


class Adapters:
    def __init__(self, converted: Converted, folders: Sequence[str]) -> None:
        self._base = load_file(converted.file("adaptable.safetensors"))
        self._layers = [name.removesuffix(".bias") for name in self._base if name.endswith(".bias")]
        self._weights = {folder: self._read(Path(folder)) for folder in folders}
        self._prepared = cache(self._prepare)
        self._joined = lru_cache(maxsize=2)(self._join)

    def side_by_side(self, chosen: Sequence[str | None]) -> tuple[Inputs, np.ndarray]:
        """The inputs for rows with these adapters, and for each row a 1 at each rank that is its own."""
        distinct = tuple(sorted({folder for folder in chosen if folder}))
        owners = [folder for folder in distinct for _ in range(self._weights[folder].rank)]
        ranks = [[True, *(owner == folder for owner in owners)] for folder in chosen]
        return self._joined(distinct), np.array(ranks, np.float32)

    def _read(self, folder: Path) -> _Lora:
        config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
        known = {f"base_model.model.{layer}.lora_{side}.weight" for layer in self._layers for side in "AB"}
        with safe_open(folder / ADAPTER_WEIGHTS, "numpy") as file:
            types = {file.get_slice(name).get_dtype() for name in known.intersection(file.keys())}
            if any(map(config.get, _VARIANTS)) or not known.issuperset(file.keys()) or not types <= {"F16", "F32"}:
                raise Unsupported
        return _Lora(load_file(folder / ADAPTER_WEIGHTS), config["r"], config["lora_alpha"] / config["r"])

    def _join(self, folders: Sequence[str]) -> Inputs:
        parts = [self._prepared(folder) for folder in (None, *folders)]
        return {
            f"{layer}.{name}": np.concatenate([part[f"{layer}.{name}"] for part in parts], int(name == "down"))
            for layer in self._layers
            for name in ("down", "shift", "up")
        }

    def _prepare(self, folder: str | None) -> Inputs:
        """For None, the base model's biases, as a rank that is always 1."""
        weights, rank, strength = self._weights[folder] if folder else _Lora({}, 1, 0)
        inputs: Inputs = {}
        for layer in self._layers:
            smoothing, bias = Smoothing(*self._base[f"{layer}.smoothing"]), self._base[f"{layer}.bias"]
            down = weights.get(f"base_model.model.{layer}.lora_A.weight", np.zeros((rank, len(smoothing.centre))))
            up = weights.get(f"base_model.model.{layer}.lora_B.weight", np.zeros((len(bias), rank)))
            folded, shift = smoothing.fold(down.astype(np.float32))
            rounded, scale = quantize_weight(folded)
            shift, up = shift / scale, np.ascontiguousarray(up.T, np.float32) * (strength * scale[:, None])
            if folder is None:
                shift[0], up[0] = 1, bias
            inputs |= {f"{layer}.down": rounded, f"{layer}.shift": shift, f"{layer}.up": up}
        return inputs
