"""BART and T5 in int8, for `decode`."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from emorl.models.batching import Rows, TextModel, number_distinct
from emorl.models.int8.adapters import Adapters
from emorl.models.int8.cache import Converted
from emorl.models.int8.head import Head
from emorl.models.int8.layout import Layout, length_mask
from emorl.models.int8.session import side_by_side

_CACHE_GROWTH = 8  # positions


class Int8Seq2Seq:
    """Rows with different adapters share a batch, and batches may run in several threads."""

    mixes_adapters = True
    map_batches = staticmethod(side_by_side)

    def __init__(
        self,
        sources: Sequence[str | Path],
        load: Callable[[], TextModel],
        adapters: Sequence[str],
        shortlist: Sequence[int] | None = None,
    ) -> None:
        converted = Converted("encoder_decoder", sources, load)
        self.tokenizer, self.settings = converted.tokenizer, converted.settings
        self.adapters, self.head = Adapters(converted, adapters), Head(converted, shortlist)
        self.encoder, self.decoder = converted.session("encoder.onnx"), converted.session("decoder.onnx")

    def start(self, prompts: Rows, adapters: Sequence[str | None], own_tokens: Rows) -> _Int8Steps:
        """`own_tokens` are those that each row may write beside the shortlist."""
        return _Int8Steps(self, prompts, adapters, own_tokens)


class _Int8Steps:
    takes_drafts = True
    arrays = np

    def __init__(self, model: Int8Seq2Seq, prompts: Rows, adapters: Sequence[str | None], own_tokens: Rows) -> None:
        self.prefix, self.end, self._heads, self._width = (
            model.settings[name] for name in ("prefix", "end", "heads", "width")
        )
        self._logits, self.vocabulary = model.head.for_batch(own_tokens)
        weights, ranks = model.adapters.side_by_side(adapters)
        # The samples of one prompt share its pass through the encoder.
        _, inverse = number_distinct(zip(adapters, map(tuple, prompts), strict=True))
        _, distinct = np.unique(inverse, return_index=True)
        layout = Layout([prompts[row] for row in distinct.tolist()], self._heads)
        memory = model.encoder({**layout.attending(causal=False), **weights, "ranks": ranks[distinct][layout.row_of]})
        if len(distinct) < len(prompts):
            memory = [part[inverse] for part in memory]
        self._state = {
            **{f"memory{number}": part for number, part in enumerate(memory)},
            **{f"cache{number}": np.zeros_like(part) for number, part in enumerate(memory)},
            "memory_mask": length_mask(layout.lengths[inverse], memory[0].shape[2]),
            "ranks": ranks,
            "numbers": np.arange(len(prompts)),
        }
        self._caches = [name for name in self._state if name.startswith("cache")]
        self._binding = model.decoder.binding()
        self._binding.give(weights)

    def step(self, rows: Rows, starts: Sequence[int]) -> np.ndarray:
        state, layout = self._state, Layout(rows, self._heads, starts)
        missing = int(layout.inputs["positions"].max()) + 1 - state["cache0"].shape[2]
        for name in self._caches:
            if missing > 0:
                state[name] = np.pad(state[name], ((0, 0), (0, 0), (0, missing + _CACHE_GROWTH), (0, 0)))
            self._binding.write_into(f"new_{name}", state[name])  # in place: a copy would cost a fifth of the step
        hidden = np.empty((len(layout.row_of), self._width), np.float32)
        self._binding.write_into("hidden", hidden)
        inputs = layout.attending(causal=True, keys=state["cache0"].shape[2])
        self._binding.give({**inputs, **state, "ranks": state["ranks"][layout.row_of]})
        self._binding.run()
        return self._logits(hidden, state["numbers"][layout.row_of])[: layout.count]

    def keep(self, rows: Sequence[int]) -> None:
        moves = [(place, row) for place, row in enumerate(rows) if place != row]
        for name, array in self._state.items():
            for place, row in moves:
                array[place] = array[row]
            self._state[name] = array[: len(rows)]
