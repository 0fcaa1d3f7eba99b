"""Rounding weights to int8, and evening out the activations that meet them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

LEVELS = 127


def quantize_weight(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a weight shaped (outputs, inputs): int8 shaped (inputs, outputs), and each output's scale.

    Without VNNI, x86 adds each two neighbouring products in 16 bits. The scale keeps that sum from overflowing, which
    costs half a bit where the usual 7-bit weights cost a whole one.
    """
    pairs = np.add.reduceat(weight, np.arange(0, weight.shape[1], 2), axis=1)
    largest = np.maximum(np.abs(weight).max(1), np.abs(pairs).max(1))
    scale = np.maximum(largest / LEVELS, 1e-20).astype(np.float32)
    return np.ascontiguousarray(np.rint(weight / scale[:, None]).astype(np.int8).T), scale


class Smoothing(NamedTuple):
    """An input is rounded as (input - centre) / spread, and the layers that read it undo that.

    A few features of these models are tens of times larger than the rest, and would use up the 8 bits of each row.
    """

    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def none(cls, size: int) -> Smoothing:
        return cls(np.zeros(size, np.float32), np.ones(size, np.float32))

    @classmethod
    def fit(cls, inputs: np.ndarray, weights: Sequence[np.ndarray]) -> Smoothing:
        """Shares each feature's range equally between the activation and the weights."""
        centre = np.median(inputs, axis=0)
        ranges = np.quantile(np.abs(inputs - centre), 0.98, axis=0), np.sqrt(np.square(np.concatenate(weights)).mean(0))
        # A feature that the sample left quiet may not stay so.
        of_inputs, of_weights = (np.maximum(size, 0.1 * np.median(size) + 1e-8) for size in ranges)
        return cls(centre, np.sqrt(of_inputs / of_weights).astype(np.float32))

    def fold(self, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weight that reads a smoothed input, and what to add to its bias."""
        return weight * self.spread, np.einsum("oi,i->o", weight, self.centre)
