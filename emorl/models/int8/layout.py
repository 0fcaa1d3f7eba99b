"""Layers run on a batch's tokens end to end, with no padding. Only attention needs them in rows."""

from collections.abc import Sequence

import numpy as np

from emorl.models.batching import Rows, distinct_prefixes

MAX_DISTANCE = 128  # tokens further apart share one position bias
# A matrix of one row takes another kernel, which adds in another order.
MIN_ROWS = 2


class Layout:
    """A graph's inputs for rows of tokens, each row starting at its own position.

    With `shared`, rows that start alike share those tokens, which is right for a causal model with no other input.
    """

    def __init__(self, rows: Rows, heads: int, starts: Sequence[int] | None = None, shared: bool = False) -> None:
        first, self.numbered = distinct_prefixes(rows, [None] * len(rows) if shared else range(len(rows)))
        self.lengths, self.count = np.array([len(row) for row in rows]), len(first)
        first += first * (MIN_ROWS - self.count)
        self.row_of, column = np.array(first).T
        positions = column if starts is None else column + np.asarray(starts)[self.row_of]
        width, head = max(int(self.lengths.max()), MIN_ROWS), np.arange(heads)
        slots = np.array([row + row[-1:] * (width - len(row)) for row in self.numbered])  # padded with the last token
        self._slot_positions = positions[slots]
        self.inputs = {
            "tokens": np.array([rows[row][place] for row, place in first], np.int64),
            "positions": positions,
            "to_rows": slots[:, None] * heads + head[:, None],
            "from_rows": (self.row_of[:, None] * heads + head) * width + column[:, None],
            "to_cache": np.stack(np.broadcast_arrays(self.row_of[:, None], head, positions[:, None]), 2),
        }

    def attending(self, causal: bool, keys: int | None = None) -> dict[str, np.ndarray]:
        """The inputs, with those that say which of `keys` positions each token sees; by default its own row's."""
        key = np.arange(keys or self._slot_positions.shape[1])
        distance = key - self._slot_positions[..., None]
        return {
            **self.inputs,
            "distances": distance.clip(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE,
            "mask": _mask(distance[:, None] <= 0) if causal else length_mask(self.lengths, len(key)),
        }


def length_mask(lengths: np.ndarray, keys: int) -> np.ndarray:
    return _mask(np.arange(keys) < lengths[:, None, None, None])


def _mask(seen: np.ndarray) -> np.ndarray:
    return np.where(seen, np.float32(0), np.float32(-1e30))
