"""Running a model over many texts with little padding."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

Rows = Sequence[Sequence[int]]  # token ids
Text = str | tuple[str, str]  # one, or two that a model reads together
OnTexts = Callable[[Sequence[Any]], np.ndarray]  # a row for each text
TOKENS_A_BATCH = 128  # enough to keep the multipliers busy, and few enough for the cores to finish together


class TextModel(NamedTuple):
    """A transformers model in float32, with a tokenizer that adds its special tokens and cuts to its length."""

    model: Any
    tokenizer: Tokenizer


def number_distinct[Item](items: Iterable[Item]) -> tuple[list[Item], list[int]]:
    """The distinct items, and each item's number among them."""
    numbers: dict[Item, int] = {}
    inverse = [numbers.setdefault(item, len(numbers)) for item in items]
    return list(numbers), inverse


def distinct_prefixes(rows: Rows, contexts: Sequence[Any]) -> tuple[list[tuple[int, int]], list[list[int]]]:
    """Numbers the tokens, so that two are the same if their rows have the same context and the same tokens so far.

    Returns the row and column where each number first occurs, and each row's numbers.
    """
    numbers: dict[tuple[Any, int], int] = {}
    first: list[tuple[int, int]] = []
    numbered: list[list[int]] = []
    for row, (tokens, context) in enumerate(zip(rows, contexts, strict=True)):
        previous: Any = (context,)
        numbered.append([])
        for column, token in enumerate(tokens):
            previous = numbers.setdefault((previous, token), len(numbers))
            numbered[-1].append(previous)
            if previous == len(first):
                first.append((row, column))
    return first, numbered


def length_batches(rows: Rows, max_tokens: int) -> Iterator[list[int]]:
    """Indices in batches of similar length, each within `max_tokens` when padded."""
    batch: list[int] = []
    for index in sorted(range(len(rows)), key=lambda index: len(rows[index])):
        if batch and (len(batch) + 1) * len(rows[index]) > max_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def prefix_batches(rows: Rows, max_tokens: int) -> Iterator[list[int]]:
    """Indices in batches of rows that start alike, each with about `max_tokens` that they do not share."""
    batch: list[int] = []
    tokens = width = 0
    for index in sorted(range(len(rows)), key=lambda index: tuple(rows[index])):
        row, before = rows[index], rows[batch[-1]] if batch else ()
        shared = next(
            (n for n, (a, b) in enumerate(zip(row, before, strict=False)) if a != b), min(len(row), len(before))
        )
        # Attention still pads every row to the longest.
        if batch and (
            tokens + len(row) - shared > max_tokens or (len(batch) + 1) * max(width, len(row)) > 4 * max_tokens
        ):
            yield batch
            batch, tokens, width, shared = [], 0, 0, 0
        batch.append(index)
        tokens, width = tokens + len(row) - shared, max(width, len(row))
    if batch:
        yield batch


def map_distinct(
    function: Callable[[Rows], np.ndarray],
    texts: Sequence[Text],
    tokenizer: Tokenizer,
    map_batches: Callable[..., Iterator[np.ndarray]] = map,
    max_tokens: int = TOKENS_A_BATCH,
    batches_of: Callable[[Rows, int], Iterator[list[int]]] = length_batches,
) -> np.ndarray:
    """A row of `function`'s result for each text, computed once however often the text repeats."""
    distinct = list(dict.fromkeys(texts))
    tokens = [(tokenizer.encode(text) if isinstance(text, str) else tokenizer.encode(*text)).ids for text in distinct]
    batches = list(batches_of(tokens, max_tokens))
    results: dict[Text, np.ndarray] = {}
    for batch, rows in zip(
        batches, map_batches(function, [[tokens[i] for i in batch] for batch in batches]), strict=True
    ):
        results.update(zip(map(distinct.__getitem__, batch), rows, strict=True))
    return np.stack([results[text] for text in texts])
