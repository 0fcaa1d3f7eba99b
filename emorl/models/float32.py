"""Models as transformers runs them: for training, for CUDA, and as the reference for int8."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from peft import PeftModel
from transformers.modeling_outputs import BaseModelOutput

from emorl.models.batching import OnTexts, Rows, TextModel, map_distinct, number_distinct
from emorl.models.seq2seq import decoder_prefix

_TOKENS_A_BATCH = 1024
_LEAST_IN_USE = 0.8  # of a batch's slots; dropping the rest copies the whole cache


def pad_right(rows: Rows, pad_id: int, device: torch.device, width: int = 0) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their mask."""
    width = max(width, *map(len, rows))
    ids = torch.tensor([[*row, *[pad_id] * (width - len(row))] for row in rows], device=device)
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return ids, (torch.arange(width, device=device) < lengths[:, None]).long()


def masked_mean(values: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The mean over each row's real tokens of `values`, shaped (rows, tokens, features)."""
    return (values * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def mean_hidden(model: Any, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return masked_mean(model.base_model(ids, mask).last_hidden_state, mask)


def losses(model: Any, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """For each row, the total loss of its tokens after the first, and their number."""
    real = mask[:, 1:].bool()
    hidden = model.base_model(ids, attention_mask=mask, use_cache=False).last_hidden_state[:, :-1]
    by_token = torch.zeros(real.shape, device=ids.device)
    logits = model.get_output_embeddings()(hidden[real])
    by_token[real] = torch.nn.functional.cross_entropy(logits.float(), ids[:, 1:][real], reduction="none")
    return torch.stack([by_token.sum(1), real.sum(1)], 1)


def on_texts(
    function: Callable[[Any, torch.Tensor, torch.Tensor], torch.Tensor], loaded: TextModel, device: str
) -> OnTexts:
    model = loaded.model.to(device).eval()

    @torch.no_grad()
    def run(rows: Rows) -> np.ndarray:
        return function(model, *pad_right(rows, model.config.pad_token_id or 0, model.device)).float().cpu().numpy()

    return lambda texts: map_distinct(run, texts, loaded.tokenizer, max_tokens=_TOKENS_A_BATCH)


class TorchSteps:
    """A batch for `decode`. The model's saved generation settings play no part."""

    takes_drafts = False  # the rows of transformers' cache move in step
    arrays: Any = torch
    vocabulary = None

    @torch.no_grad()
    def __init__(self, model: Any, prompts: Rows) -> None:
        self.prefix, self.end = decoder_prefix(model.config), model.config.eos_token_id
        distinct, self._slots = number_distinct(map(tuple, prompts))
        ids, self._mask = pad_right(distinct, model.config.pad_token_id, model.device)
        self._model, self._hidden = (
            model,
            model.get_encoder()(input_ids=ids, attention_mask=self._mask).last_hidden_state,
        )
        self._cache: Any = None

    @torch.no_grad()
    def step(self, rows: Rows, starts: Sequence[int]) -> torch.Tensor:
        # Rows share a slot in the batch for as long as they have the same prompt and the same tokens.
        distinct, numbers = number_distinct((slot, *row) for slot, row in zip(self._slots, rows, strict=True))
        slots = [row[0] for row in distinct]
        if len(set(slots)) < len(slots) or len(slots) < _LEAST_IN_USE * len(self._mask):
            parents, slots = self._mask.new_tensor(slots), list(range(len(slots)))
            self._hidden, self._mask = self._hidden[parents], self._mask[parents]
            if self._cache is not None:
                self._cache.batch_select_indices(parents)
        self._slots, tokens = [slots[number] for number in numbers], self._mask.new_zeros(len(self._mask), len(rows[0]))
        tokens[slots] = self._mask.new_tensor(distinct)[:, 1:]
        output = self._model(
            encoder_outputs=BaseModelOutput(last_hidden_state=self._hidden),
            attention_mask=self._mask,
            decoder_input_ids=tokens,
            cache=self._cache,
            use_cache=True,
        )
        self._cache = output.cache
        return output.logits[self._slots].flatten(0, 1).float()

    def keep(self, rows: Sequence[int]) -> None:
        self._slots = [self._slots[row] for row in rows]


class TorchSeq2Seq:
    """Not safe for two threads at once: it switches the model's adapter."""

    mixes_adapters = False
    map_batches = staticmethod(map)

    def __init__(self, loaded: TextModel, device: str) -> None:
        self._base, self.tokenizer = loaded.model.to(device).eval(), loaded.tokenizer
        self._adapted: Any = None

    def start(self, prompts: Rows, adapters: Sequence[str | None], own_tokens: Rows) -> TorchSteps:
        self._activate(adapters[0])
        return TorchSteps(self._base, prompts)

    def _activate(self, folder: str | None) -> None:
        if folder is None:
            if self._adapted:
                self._adapted.base_model.disable_adapter_layers()
            return
        name = folder.encode().hex()  # a name may have no dot
        if self._adapted is None:
            self._adapted = PeftModel.from_pretrained(self._base, folder, name)
        elif name not in self._adapted.peft_config:
            self._adapted.load_adapter(folder, name)
        self._adapted.base_model.enable_adapter_layers()
        self._adapted.set_adapter(name)
        self._adapted.eval()
