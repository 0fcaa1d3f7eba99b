"""Converting a transformers model into a folder of int8 graphs."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from transformers.pytorch_utils import Conv1D

from emorl.data.demos import read_demos
from emorl.models.batching import TextModel
from emorl.models.int8 import Unsupported, stacks
from emorl.models.int8.graph import Graph
from emorl.models.int8.linear import Linears, Product, Rounded
from emorl.models.int8.quantize import Smoothing
from emorl.models.int8.transformer import Transformer
from emorl.models.seq2seq import decoder_prefix
from emorl.styles import Style

_SAMPLE_ROWS, _SAMPLE_TOKENS = 32, 24


def _sample(tokenizer: Tokenizer, text_of: Callable[[dict[str, Any]], str]) -> torch.Tensor:
    """Demonstrations, run on and cut to one length so that no padding is among the inputs that are seen."""
    rows = read_demos()["train"]
    chosen = rows[:: len(rows) // _SAMPLE_ROWS | 1]  # an odd stride meets every style
    tokenizer = Tokenizer.from_str(tokenizer.to_str())
    tokenizer.enable_truncation(_SAMPLE_TOKENS)
    texts = [
        " ".join([text_of(row), *(other["text"] for other in chosen[n - 4 :] + chosen[:4])])
        for n, row in enumerate(chosen)
    ]
    return torch.tensor([encoding.ids for encoding in tokenizer.encode_batch(texts)])


def _observe(model: Any, **inputs: torch.Tensor) -> dict[Any, torch.Tensor]:
    """What each linear layer is given."""
    seen: dict[Any, torch.Tensor] = {}
    layers = [module for module in model.modules() if isinstance(module, torch.nn.Linear | Conv1D)]
    hooks = [layer.register_forward_pre_hook(lambda layer, given: seen.update({layer: given[0]})) for layer in layers]
    with torch.autocast("cpu", enabled=False):
        model.eval()(**inputs)
    for hook in hooks:
        hook.remove()
    return seen


def _finish(folder: Path, tokenizer: Tokenizer, stack: stacks.Stack, **settings: Any) -> None:
    tokenizer.save(str(folder / "tokenizer.json"))
    settings |= {"heads": stack.heads, "split_special_tokens": tokenizer.encode_special_tokens}
    (folder / "settings.json").write_text(json.dumps(settings), encoding="utf-8")


def _text_transformer(loaded: TextModel, families: dict[str, Any], folder: Path) -> Transformer:
    (stack,) = stacks.describe(loaded.model, families)
    seen = _observe(loaded.model, input_ids=_sample(loaded.tokenizer, lambda row: row["rewrite"]))
    _finish(folder, loaded.tokenizer, stack)
    return Transformer(stack, Linears(loaded.model, seen, adapters=False))


@torch.no_grad()
def encoder(loaded: TextModel, folder: Path) -> None:
    built = _text_transformer(loaded, stacks.ENCODERS, folder)
    built.graph.output("hidden", built.hidden)
    built.graph.save(folder / "model.onnx")


@torch.no_grad()
def language_model(loaded: TextModel, folder: Path) -> None:
    built = _text_transformer(loaded, stacks.LANGUAGE_MODELS, folder)
    graph, (smoothing, head) = built.graph, built.linears.head(built.stack)
    every = graph("LogSoftmax", Rounded(graph, built.hidden, smoothing).through(head))
    graph.output("next", graph("GatherND", every, graph.input("targets", np.int64)))
    graph.save(folder / "model.onnx")


@torch.no_grad()
def encoder_decoder(loaded: TextModel, folder: Path) -> None:
    model, tokenizer = loaded
    encoder_stack, decoder_stack = stacks.describe(model, stacks.ENCODER_DECODERS)
    if encoder_stack.heads != decoder_stack.heads:
        raise Unsupported
    prompts = _sample(tokenizer, lambda row: Style.of(row).prompt(row["text"]))
    seen = _observe(model, input_ids=prompts, labels=_sample(tokenizer, lambda row: row["rewrite"]))
    linears = Linears(model, seen, adapters=True)

    reader = Transformer(encoder_stack, linears)
    reader.output_memory(decoder_stack)
    reader.graph.save(folder / "encoder.onnx")
    writer = Transformer(decoder_stack, linears, cached=True)
    writer.graph.output("hidden", writer.hidden)
    writer.graph.save(folder / "decoder.onnx")
    _save_heads(*linears.head(decoder_stack), folder)
    save_file(linears.adaptable, folder / "adaptable.safetensors")
    ends = {"prefix": decoder_prefix(model.config), "end": model.config.eos_token_id}
    _finish(folder, tokenizer, decoder_stack, width=model.config.d_model, **ends)


def _save_heads(smoothing: Smoothing, head: Product, folder: Path) -> None:
    """One graph that holds the output layer, and one that is given some of its columns."""
    whole, short = Graph(), Graph()
    given = Product(short.input("weight", np.int8), short.input("scale"), short.input("bias"))
    for name, graph, layer in (("head", whole, head), ("short_head", short, given)):
        graph.output("logits", Rounded(graph, graph.input("hidden"), smoothing).through(layer))
        graph.save(folder / f"{name}.onnx")
    for name, part in head._asdict().items():
        np.save(folder / f"head_{name}.npy", np.ascontiguousarray(part.T))
