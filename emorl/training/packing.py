"""Running an encoder-decoder's linear layers once for each distinct token of a batch.

Padding is left out, the samples of one prompt share its tokens, and they share their own until they part ways.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from emorl.models.batching import distinct_prefixes
from emorl.models.float32 import pad_right
from emorl.models.seq2seq import LORA_TARGETS

# Between a feed-forward block's layers, tokens stay packed.
_INTO_FEED_FORWARD, _OUT_OF_FEED_FORWARD = ("fc1", "wi", "wi_0", "wi_1"), ("fc2", "wo")
_READS_THE_SOURCE = ("encoder_attn.k_proj", "encoder_attn.v_proj", "EncDecAttention.k", "EncDecAttention.v")


@dataclass(frozen=True)
class Distinct:
    first: torch.Tensor  # where each distinct token first occurs, in the flattened batch
    of: torch.Tensor  # for each row and position, its distinct token; for padding, any

    @classmethod
    def find(cls, ids: torch.Tensor, lengths: list[int], contexts: list[Any]) -> Distinct:
        first, numbered = distinct_prefixes([row[:n] for row, n in zip(ids.tolist(), lengths, strict=True)], contexts)
        places = [row * ids.shape[1] + column for row, column in first]
        return cls(ids.new_tensor(places), pad_right(numbered, 0, ids.device, ids.shape[1])[0])

    # Unlike indexing, index_select adds up its gradient in a fixed order on a CPU.
    def pack(self, _: Any, inputs: tuple[torch.Tensor]) -> torch.Tensor:
        return inputs[0].flatten(0, 1).index_select(0, self.first)

    def unpack(self, _: Any, _inputs: Any, output: torch.Tensor) -> torch.Tensor:
        return output.index_select(0, self.of.flatten()).unflatten(0, self.of.shape)


def use_one_gpu_a_process(args: Any) -> None:
    """Trainer would otherwise split a batch among a machine's GPUs after its tokens were numbered."""
    args._n_gpu = min(args.n_gpu, 1)


@contextmanager
def packed(
    model: Any, source: torch.Tensor, source_mask: torch.Tensor, target: torch.Tensor, target_lengths: list[int]
) -> Iterator[Distinct]:
    """For a forward pass on these right-padded ids. Its logits have a row for each of the target's distinct tokens."""
    prompts = [tuple(row) for row in source.tolist()]
    of_source = Distinct.find(source, source_mask.sum(1).tolist(), prompts)
    of_target = Distinct.find(target, target_lengths, prompts)
    with ExitStack() as hooks:
        hooks.enter_context(model.get_output_embeddings().register_forward_pre_hook(of_target.pack))
        # Checkpointing runs the layers again in the backward pass, when the hooks are gone.
        for name, layer in () if model.is_activation_checkpointing else model.named_modules():
            kind = name.rpartition(".")[2]
            if kind in LORA_TARGETS[model.config.model_type]:
                in_decoder = "decoder" in name.split(".") and not name.endswith(_READS_THE_SOURCE)
                tokens = of_target if in_decoder else of_source
                if kind not in _OUT_OF_FEED_FORWARD:
                    hooks.enter_context(layer.register_forward_pre_hook(tokens.pack))
                if kind not in _INTO_FEED_FORWARD:
                    hooks.enter_context(layer.register_forward_hook(tokens.unpack))
        yield of_target
