"""Linear layers in int8, with a scale for each row of the input and an adapter for each row."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers.pytorch_utils import Conv1D

from emorl.models.int8.graph import RUNTIME, Graph, Value
from emorl.models.int8.quantize import LEVELS, Smoothing, quantize_weight
from emorl.models.int8.stacks import Stack

_ZERO = np.uint8(128)


def _weight_of(layer: Any) -> np.ndarray:
    """Shaped (outputs, inputs)."""
    return (layer.weight.T if isinstance(layer, Conv1D) else layer.weight).detach().numpy()


class Product(NamedTuple):
    """A linear layer in int8."""

    weight: Any
    scale: Any
    bias: Any

    @classmethod
    def of(cls, weight: np.ndarray, bias: torch.Tensor | None, smoothing: Smoothing) -> Product:
        folded, shift = smoothing.fold(weight)
        return cls(*quantize_weight(folded), shift if bias is None else shift + bias.detach().numpy())


class Rounded:
    """A layer's input in 8 bits, with a scale for each row."""

    def __init__(self, graph: Graph, x: str, smoothing: Smoothing | None) -> None:
        if smoothing:
            x = graph("Mul", graph("Sub", x, smoothing.centre), 1 / smoothing.spread)
        largest = graph("ReduceMax", graph("Abs", x), np.array([1]))
        self._graph, self._scale = graph, graph("Mul", largest, np.float32(1 / LEVELS))
        by_row = graph.reshape(self._scale, -1)
        self._values = graph("QuantizeLinear", x, by_row, graph("Expand", _ZERO, graph("Shape", by_row)), axis=0)

    def times(self, weight: Value, scale: Value) -> str:
        return self._graph("MatMulIntegerToFloat", self._values, weight, self._scale, scale, _ZERO, domain=RUNTIME)

    def through(self, layer: Product) -> str:
        return self._graph("Add", self.times(layer.weight, layer.scale), layer.bias)


class Linears:
    """Adds a model's layers to graphs. `seen` has sample inputs of each layer."""

    def __init__(self, model: Any, seen: dict[Any, torch.Tensor], adapters: bool) -> None:
        self._names = {module: name for name, module in model.named_modules()}
        self._seen, self._adapters = seen, adapters
        self.adaptable: dict[str, np.ndarray] = {}  # what `adapters.py` needs to know of each layer

    def __call__(self, graph: Graph, x: str, layers: Sequence[Any], smooth: bool = True) -> list[str]:
        """The outputs of layers that read the same input, which is rounded once."""
        weights = [_weight_of(layer) for layer in layers]
        smoothing = self._smoothing(layers[0], weights) if smooth else Smoothing.none(weights[0].shape[1])
        rounded, outputs = Rounded(graph, x, smoothing if smooth else None), []
        for layer, weight in zip(layers, weights, strict=True):
            product, name = Product.of(weight, layer.bias, smoothing), self._names[layer]
            if self._adapters:
                self.adaptable |= {f"{name}.smoothing": np.stack(smoothing), f"{name}.bias": product.bias}
            outputs.append(_adapted(graph, rounded, product, name) if self._adapters else rounded.through(product))
        return outputs

    def head(self, stack: Stack) -> tuple[Smoothing, Product]:
        # What all tokens share changes no probability, and would only use up bits.
        weight = _weight_of(stack.head) - _weight_of(stack.head).mean(0)
        smoothing = self._smoothing(stack.head, [weight])
        return smoothing, Product.of(weight, stack.head_bias, smoothing)

    def _smoothing(self, layer: Any, weights: Sequence[np.ndarray]) -> Smoothing:
        return Smoothing.fit(self._seen[layer].flatten(0, -2).numpy(), weights)


def _adapted(graph: Graph, rounded: Rounded, layer: Product, name: str) -> str:
    """With LoRA for a batch's adapters side by side, of which `ranks` keeps each token's own. The bias is a rank."""
    down = rounded.times(graph.input(f"{name}.down", np.int8), np.float32(1))
    own = graph("Mul", graph("Add", down, graph.input(f"{name}.shift")), graph.input("ranks"))
    return graph("Gemm", own, graph.input(f"{name}.up"), rounded.times(layer.weight, layer.scale))
