"""Layers run on a batch's tokens end to end, with no padding. Only attention needs them in rows."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

MAX_DISTANCE = 128  # tokens further apart share one position bias
# A matrix of one row takes another kernel, which adds in another order.
MIN_ROWS = 2


class Layout:
    """A graph's inputs for rows of tokens, each row starting at its own position."""

    def __init__(self, rows: Sequence[Sequence[int]], heads: int, starts: Sequence[int] | None = None) -> None:
        self.lengths = np.array([len(row) for row in rows])
        self.count = int(self.lengths.sum())
        self.offsets = self.lengths.cumsum() - self.lengths
        width = max(int(self.lengths.max()), MIN_ROWS)
        taken = np.minimum(np.arange(max(self.count, MIN_ROWS)), self.count - 1)
        self.row_of = np.repeat(np.arange(len(rows)), self.lengths)[taken]
        column = taken - self.offsets[self.row_of]
        positions = column if starts is None else column + np.asarray(starts)[self.row_of]
        # Padding repeats the row's last token.
        slots = self.offsets[:, None] + np.minimum(np.arange(width), self.lengths[:, None] - 1)
        self._slot_positions, head = positions[slots], np.arange(heads)
        self.inputs = {
            "tokens": np.fromiter(chain.from_iterable(rows), np.int64)[taken],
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
