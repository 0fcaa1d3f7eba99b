"""An encoder whose layers each have a copy for paraphrasing (PG) and one for sentiment transfer (ST)."""

import copy
import re
from typing import Any

import torch

TASKS = ("PG", "ST")
# The task whose copy each layer takes, in turn from the first.
FLOWS = {"PG": ("PG",), "ST": ("ST",), "PG2ST": ("PG", "ST"), "ST2PG": ("ST", "PG")}
_COPY = re.compile(r"\.(\d+)\.copies\.(PG|ST)\.")


class ForkedLayer(torch.nn.Module):
    def __init__(self, layer: torch.nn.Module, config: Any) -> None:
        super().__init__()
        # The copies share the config, through which the model sets their kind of attention.
        self.copies = torch.nn.ModuleDict({task: copy.deepcopy(layer, {id(config): config}) for task in TASKS})
        self.task = TASKS[0]

    def forward(self, *inputs: Any, **options: Any) -> Any:
        return self.copies[self.task](*inputs, **options)


def fork_encoder(model: Any) -> list[ForkedLayer]:
    """Embeddings and the decoder stay shared. T5's position bias is part of its first block, and is copied with it."""
    encoder = model.get_encoder()
    layers = encoder.block if model.config.model_type == "t5" else encoder.layers
    for number, layer in enumerate(layers):
        layers[number] = ForkedLayer(layer, encoder.config)
    return list(layers)


def fuse(weights: dict[str, torch.Tensor], flow: str) -> dict[str, torch.Tensor]:
    """A forked model's weights, or its adapter's, as those of an ordinary one."""
    tasks = FLOWS[flow]
    return {
        _COPY.sub(r".\1.", name): weight
        for name, weight in weights.items()
        if not (found := _COPY.search(name)) or found[2] == tasks[int(found[1]) % len(tasks)]
    }
