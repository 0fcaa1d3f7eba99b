"""A transformer stack as an ONNX graph, on the inputs that `Layout` makes."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch

from emorl.models.int8 import Unsupported
from emorl.models.int8.graph import RUNTIME, Graph
from emorl.models.int8.linear import Linears
from emorl.models.int8.stacks import Attention, FeedForward, Stack

_ACTIVATIONS: dict[str, tuple[str, dict[str, str]]] = {
    "relu": ("Relu", {}),
    "gelu": ("Gelu", {}),
    "gelu_new": ("Gelu", {"approximate": "tanh"}),
}


class Transformer:
    """With `cached`, each layer writes its keys and values into a cache that the caller owns."""

    def __init__(self, stack: Stack, linears: Linears, cached: bool = False) -> None:
        if stack.activation not in _ACTIVATIONS:
            raise Unsupported
        self.stack, self.graph, self.linears, self._cached = stack, Graph(), linears, cached
        self.hidden = self._build()

    def output_memory(self, decoder: Stack) -> None:
        """Returns the keys and values by which each of a decoder's layers reads this encoder."""
        layers = [
            layer for block in decoder.blocks if block.cross_attention for layer in block.cross_attention.inputs[1:]
        ]
        for number, value in enumerate(self.linears(self.graph, self.hidden, layers)):
            self.graph.output(f"memory{number}", self._in_rows(value))

    def _build(self) -> str:
        graph, stack = self.graph, self.stack
        table = stack.embeddings(torch.arange(stack.embeddings.num_embeddings)).half().numpy()
        x = graph.cast(graph("Gather", table, self._index("tokens")), np.float32)
        if stack.positions is not None:
            x = graph("Add", x, graph("Gather", stack.positions.detach().numpy(), self._index("positions")))
        if not stack.norm_first:
            x = self._norm(x, stack.norm)
        for number, block in enumerate(stack.blocks):
            x = self._residual(x, block.attention.norm, partial(self._self_attention, block.attention, number))
            if cross := block.cross_attention:
                x = self._residual(x, cross.norm, partial(self._cross_attention, cross, number))
            x = self._residual(x, block.feed_forward.norm, partial(self._feed_forward, block.feed_forward))
        x = self._norm(x, stack.norm) if stack.norm_first else x
        return x if stack.head_scale == 1 else graph("Mul", x, np.float32(stack.head_scale))

    def _residual(self, x: str, norm: Any, layer: Callable[[str], str]) -> str:
        if self.stack.norm_first:
            return self.graph("Add", x, layer(self._norm(x, norm)))
        return self._norm(self.graph("Add", x, layer(x)), norm)

    def _norm(self, x: str, norm: Any) -> str:
        weight = norm.weight.detach().numpy()
        if isinstance(norm, torch.nn.LayerNorm):
            return self.graph("LayerNormalization", x, weight, norm.bias.detach().numpy(), epsilon=norm.eps)
        return self.graph("SimplifiedLayerNormalization", x, weight, epsilon=norm.variance_epsilon)

    def _feed_forward(self, layer: FeedForward, x: str) -> str:
        inner, *gate = self.linears(self.graph, x, layer.inputs)
        kind, attributes = _ACTIVATIONS[self.stack.activation]
        inner = self.graph(kind, inner, **attributes)
        inner = self.graph("Mul", inner, *gate) if gate else inner
        # Each of these features is active for a few words only, so a sample says little about its range.
        return self.linears(self.graph, inner, [layer.output], smooth=False)[0]

    def _self_attention(self, layer: Attention, number: int, x: str) -> str:
        graph, stack = self.graph, self.stack
        parts = self.linears(graph, x, layer.inputs)
        if len(parts) == 1:
            joined = graph.reshape(parts[0], -1, 3, stack.heads * stack.head_size)
            parts = [graph("Gather", joined, np.int64(part), axis=1) for part in range(3)]
        query, *remembered = parts
        key, value = (
            self._in_cache(part, index) if self._cached else self._in_rows(part)
            for index, part in enumerate(remembered, 2 * number)
        )
        return self._attend(layer, query, key, value, self._bias)

    def _cross_attention(self, layer: Attention, number: int, x: str) -> str:
        (query,) = self.linears(self.graph, x, layer.inputs[:1])
        key, value = (self.graph.input(f"memory{2 * number + part}") for part in range(2))
        return self._attend(layer, query, key, value, self.graph.input("memory_mask"))

    def _attend(self, layer: Attention, query: str, key: str, value: str, bias: str) -> str:
        graph, size = self.graph, self.stack.head_size
        scores = graph("FusedMatMul", self._in_rows(query), key, transB=1, alpha=layer.scale, domain=RUNTIME)
        weights = self._softmax(graph("Add", scores, bias))
        mixed = graph("Gather", graph.reshape(graph("MatMul", weights, value), -1, size), self._index("from_rows"))
        return self.linears(graph, graph.reshape(mixed, -1, self.stack.heads * size), [layer.output])[0]

    def _softmax(self, scores: str) -> str:
        """Summed in float64: in the stock operator, the sum's last bit may depend on how much padding there is."""
        graph, last = self.graph, np.array([-1])
        raised = graph("Exp", graph("Sub", scores, graph("ReduceMax", scores, last)))
        return graph("Div", raised, graph.cast(graph("ReduceSum", graph.cast(raised, np.float64), last), np.float32))

    @cached_property
    def _bias(self) -> str:
        graph, table = self.graph, self.stack.distance_bias
        if table is None:
            return graph.input("mask")
        by_head = graph("Transpose", graph("Gather", table.numpy(), self._index("distances")), perm=[0, 3, 1, 2])
        return graph("Add", by_head, graph.input("mask"))

    def _in_rows(self, x: str) -> str:
        """From (tokens, features) to (rows, heads, columns, head size)."""
        return self.graph("Gather", self.graph.reshape(x, -1, self.stack.head_size), self._index("to_rows"))

    def _in_cache(self, x: str, number: int) -> str:
        graph = self.graph
        by_head = graph.reshape(x, -1, self.stack.heads, self.stack.head_size)
        written = graph("ScatterND", graph.input(f"cache{number}"), self._index("to_cache"), by_head)
        return graph.output(f"new_cache{number}", written)

    def _index(self, name: str) -> str:
        return self.graph.input(name, np.int64)
