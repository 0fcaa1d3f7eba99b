"""The one decoder, for RL's samples and for serving."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers.modeling_outputs import BaseModelOutput

from emorl.models.batching import pad_right
from emorl.models.seq2seq import decoder_prefix


@dataclass
class Completion:
    tokens: list[int] = field(default_factory=list)  # with the end token, without the decoder's prefix
    log_probabilities: list[float] = field(default_factory=list)
    finished: bool = False


def encode_once(model: Any, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Runs the encoder once for each distinct prompt, however many rows share it."""
    distinct, inverse = torch.stack([ids, mask], 1).unique(dim=0, return_inverse=True)
    hidden = model.get_encoder()(input_ids=distinct[:, 0], attention_mask=distinct[:, 1]).last_hidden_state
    # Unlike indexing, index_select adds up its gradient in a fixed order on a CPU.
    return hidden.index_select(0, inverse)


@torch.no_grad()
def decode(
    model: Any,
    prompts: Sequence[Sequence[int]],
    limits: Sequence[int],
    draws: torch.Tensor | None = None,
    temperature: float = 1.0,
) -> list[Completion]:
    """Completes each prompt, in at most its limit of tokens, ignoring the model's saved generation settings.

    `draws` holds a uniform number for each row and step, which picks the token: a row's sample depends on its own
    draws alone. Without them, decoding is greedy. A finished row leaves the batch.
    """
    ids, mask = pad_right(prompts, model.config.pad_token_id, model.device)
    hidden = encode_once(model, ids, mask)
    completions = [Completion() for _ in prompts]
    rows = list(range(len(prompts)))
    tokens, cache = ids.new_tensor([decoder_prefix(model.config)] * len(prompts)), None
    for step in range(max(limits)):
        output = model(
            encoder_outputs=BaseModelOutput(last_hidden_state=hidden),
            attention_mask=mask,
            decoder_input_ids=tokens,
            cache=cache,
            use_cache=True,
        )
        cache = output.cache
        log_probabilities = (output.logits[:, -1].float() / temperature).log_softmax(1)
        if draws is None:
            tokens = log_probabilities.argmax(1, keepdim=True)
        else:
            cumulative = log_probabilities.exp().cumsum(1)
            points = (1 - draws[rows, step, None].to(cumulative)) * cumulative[:, -1:]
            tokens = torch.searchsorted(cumulative, points)
        chosen = zip(rows, tokens[:, 0].tolist(), log_probabilities.gather(1, tokens)[:, 0].tolist(), strict=True)
        for row, token, log_probability in chosen:
            completions[row].tokens.append(token)
            completions[row].log_probabilities.append(log_probability)
            completions[row].finished = token == model.config.eos_token_id
        going = [i for i, row in enumerate(rows) if not completions[row].finished and step + 1 < limits[row]]
        if not going:
            break
        if len(going) < len(rows):
            rows, kept = [rows[i] for i in going], ids.new_tensor(going)
            tokens, hidden, mask = tokens[kept], hidden[kept], mask[kept]
            cache.batch_select_indices(kept)
    return completions
