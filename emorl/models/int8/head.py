"""A decoder's output layer, for every token or for a shortlist: the whole of it is a third of the work."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from emorl.models.batching import Rows
from emorl.models.int8.cache import Converted

_PARTS = ("weight", "scale", "bias")


class Head:
    """With a shortlist, a row may write those tokens and its own."""

    def __init__(self, converted: Converted, shortlist: Sequence[int] | None) -> None:
        self._session = converted.session("short_head.onnx" if shortlist else "head.onnx")
        self._shortlist = np.unique([*shortlist, converted.settings["end"]]) if shortlist else None
        if self._shortlist is not None:
            self._by_token = {name: np.load(converted.file(f"head_{name}.npy"), mmap_mode="r") for name in _PARTS}
            self._shared = self._columns(self._shortlist)

    def for_batch(self, own_tokens: Rows) -> tuple[Callable[[np.ndarray, np.ndarray], np.ndarray], np.ndarray | None]:
        """A function from hidden states and their rows' numbers to logits, and the token of each column."""
        if self._shortlist is None:
            return lambda hidden, _: self._session({"hidden": hidden})[0], None
        extra = np.setdiff1d(np.concatenate(own_tokens), self._shortlist)
        barred = np.where([np.isin(extra, row) for row in own_tokens], np.float32(0), np.float32(-np.inf))
        inputs = {name: np.concatenate([self._shared[name], part], -1) for name, part in self._columns(extra).items()}
        return partial(self._shortlisted, inputs, barred), np.concatenate([self._shortlist, extra])

    def _columns(self, tokens: np.ndarray) -> dict[str, np.ndarray]:
        return {name: np.ascontiguousarray(part[tokens].T) for name, part in self._by_token.items()}

    def _shortlisted(
        self, inputs: dict[str, np.ndarray], barred: np.ndarray, hidden: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        (logits,) = self._session({**inputs, "hidden": hidden})
        logits[:, logits.shape[1] - barred.shape[1] :] += barred[rows]
        return logits
