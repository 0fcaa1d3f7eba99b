"""Running a model over many texts with little padding."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

TOKENS_A_BATCH = 1024


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def length_batches(lengths: Sequence[int], max_tokens: int = TOKENS_A_BATCH) -> Iterator[list[int]]:
    """Indices in batches of similar length, each within `max_tokens` when padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > max_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def pad_right(rows: Sequence[Sequence[int]], pad_id: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their mask."""
    width = max(map(len, rows))
    ids = torch.tensor([[*row, *[pad_id] * (width - len(row))] for row in rows], device=device)
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return ids, (torch.arange(width, device=device) < lengths[:, None]).long()


@torch.no_grad()
def map_distinct(
    function: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    texts: Sequence[str],
    tokenize: Callable[[list[str]], list[list[int]]],
    model: Any,
) -> torch.Tensor:
    """`function(ids, mask)` for each text, computed once however often the text repeats."""
    position = {text: index for index, text in enumerate(dict.fromkeys(texts))}
    tokens = tokenize(list(position))
    pad_id = model.config.pad_token_id or 0
    results: dict[int, torch.Tensor] = {}
    # Half the usual size: a step's 32 samples then make two batches, with less padding than one.
    for batch in length_batches([len(row) for row in tokens], TOKENS_A_BATCH // 2):
        outputs = function(*pad_right([tokens[index] for index in batch], pad_id, model.device))
        results.update(zip(batch, outputs.float().cpu(), strict=True))
    return torch.stack([results[position[text]] for text in texts])


def masked_mean(values: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The mean over each row's real tokens of `values`, shaped (rows, tokens, features)."""
    return (values * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)
