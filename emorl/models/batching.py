"""Running a model over many texts with little padding."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

Rows = Sequence[Sequence[int]]  # token ids
OnTexts = Callable[[Sequence[str]], np.ndarray]  # a row for each text
TOKENS_A_BATCH = 128  # enough to keep the multipliers busy, and few enough for the cores to finish together


class TextModel(NamedTuple):
    """A transformers model in float32, with a tokenizer that adds its special tokens and cuts to its length."""

    model: Any
    tokenizer: Tokenizer


def length_batches(lengths: Sequence[int], max_tokens: int) -> Iterator[list[int]]:
    """Indices in batches of similar length, each within `max_tokens` when padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > max_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def map_distinct(
    function: Callable[[Rows], np.ndarray],
    texts: Sequence[str],
    tokenizer: Tokenizer,
    map_batches: Callable[..., Iterator[np.ndarray]] = map,
    max_tokens: int = TOKENS_A_BATCH,
) -> np.ndarray:
    """A row of `function`'s result for each text, computed once however often the text repeats."""
    distinct = list(dict.fromkeys(texts))
    tokens = [tokenizer.encode(text).ids for text in distinct]
    batches = list(length_batches([len(row) for row in tokens], max_tokens))
    results: dict[str, np.ndarray] = {}
    for batch, rows in zip(
        batches, map_batches(function, [[tokens[i] for i in batch] for batch in batches]), strict=True
    ):
        results.update(zip(map(distinct.__getitem__, batch), rows, strict=True))
    return np.stack([results[text] for text in texts])
