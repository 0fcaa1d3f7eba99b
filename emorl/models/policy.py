"""Assembling a saved rewriter's model."""

from typing import Any

import torch
from peft import PeftModel

from emorl.models.saved import SavedRewriter, adapter_folder
from emorl.models.seq2seq import load_seq2seq


def load_warm_model(saved: SavedRewriter) -> Any:
    """The base model with the warm start merged in: what each style's adapter is trained and served on."""
    model = load_seq2seq(saved.base_location)
    if saved.warm_start is None:
        return model
    with torch.random.fork_rng():
        return PeftModel.from_pretrained(model, adapter_folder(saved.folder / saved.warm_start)).merge_and_unload()
