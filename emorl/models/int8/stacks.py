"""Where each family of transformers keeps its parts, in one form that `transformer.py` can build."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch

from emorl.models.int8 import Unsupported
from emorl.models.int8.layout import MAX_DISTANCE


@dataclass(frozen=True)
class Attention:
    inputs: list[Any]  # the query, key and value layers, or one layer that gives all three
    output: Any
    norm: Any
    scale: float


@dataclass(frozen=True)
class FeedForward:
    inputs: list[Any]  # the layer before the activation and, in a gated block, the one that multiplies it
    output: Any
    norm: Any


@dataclass(frozen=True)
class Block:
    attention: Attention
    feed_forward: FeedForward
    cross_attention: Attention | None = None


@dataclass(frozen=True)
class Stack:
    """An encoder or a decoder."""

    embeddings: Any
    blocks: list[Block]
    norm: Any  # after the last block if `norm_first`, else after the embeddings
    activation: str
    heads: int
    head_size: int
    norm_first: bool = False
    positions: torch.Tensor | None = None
    distance_bias: torch.Tensor | None = None  # a row for each key's position minus the query's, a column a head
    head: Any = None  # a decoder's output layer
    head_scale: float = 1.0
    head_bias: torch.Tensor | None = None


def _by_distance(bias: torch.Tensor) -> torch.Tensor:
    """From transformers' bias for 2 * MAX_DISTANCE + 1 positions: the middle query sees every distance."""
    return bias[0, :, MAX_DISTANCE].T


def _bart(model: Any) -> list[Stack]:
    def attention(module: Any, norm: Any) -> Attention:
        return Attention([module.q_proj, module.k_proj, module.v_proj], module.out_proj, norm, module.scaling)

    def stack(part: Any, **head: Any) -> Stack:
        blocks = [
            Block(
                attention(layer.self_attn, layer.self_attn_layer_norm),
                FeedForward([layer.fc1], layer.fc2, layer.final_layer_norm),
                attention(layer.encoder_attn, layer.encoder_attn_layer_norm) if head else None,
            )
            for layer in part.layers
        ]
        first, activation = part.layers[0].self_attn, model.config.activation_function
        positions = part.embed_positions.weight[part.embed_positions.offset :]
        shape = {"heads": first.num_heads, "head_size": first.head_dim}
        return Stack(
            part.embed_tokens, blocks, part.layernorm_embedding, activation, positions=positions, **shape, **head
        )

    return [
        stack(model.model.encoder),
        stack(model.model.decoder, head=model.lm_head, head_bias=model.final_logits_bias[0]),
    ]


def _t5(model: Any) -> list[Stack]:
    config = model.config

    def attention(module: Any, norm: Any) -> Attention:
        return Attention([module.q, module.k, module.v], module.o, norm, 1.0)

    def block(first: Any, *others: Any) -> Block:
        dense = others[-1].DenseReluDense
        return Block(
            attention(first.SelfAttention, first.layer_norm),
            FeedForward(
                [dense.wi_0, dense.wi_1] if config.is_gated_act else [dense.wi], dense.wo, others[-1].layer_norm
            ),
            attention(others[0].EncDecAttention, others[0].layer_norm) if len(others) > 1 else None,
        )

    def stack(part: Any, **head: Any) -> Stack:
        bias = part.block[0].layer[0].SelfAttention.compute_bias(2 * MAX_DISTANCE + 1, 2 * MAX_DISTANCE + 1)
        blocks = [block(*each.layer) for each in part.block]
        shape = {"heads": config.num_heads, "head_size": config.d_kv, "distance_bias": _by_distance(bias)}
        return Stack(
            part.embed_tokens, blocks, part.final_layer_norm, config.dense_act_fn, norm_first=True, **shape, **head
        )

    if config.relative_attention_max_distance > MAX_DISTANCE:
        raise Unsupported
    scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1.0
    return [stack(model.encoder), stack(model.decoder, head=model.lm_head, head_scale=scale)]


def _bert_like(trunk: Any, attention: Callable[[Any], tuple[list[Any], Any, Any]], **positions: Any) -> list[Stack]:
    config, embeddings = trunk.config, trunk.embeddings
    heads, size = config.num_attention_heads, config.hidden_size // config.num_attention_heads
    blocks = [
        Block(
            Attention(*attention(layer.attention), size**-0.5),
            FeedForward([layer.intermediate.dense], layer.output.dense, layer.output.LayerNorm),
        )
        for layer in trunk.encoder.layer
    ]
    return [
        Stack(embeddings.word_embeddings, blocks, embeddings.LayerNorm, config.hidden_act, heads, size, **positions)
    ]


def _bert(model: Any) -> list[Stack]:
    def attention(module: Any) -> tuple[list[Any], Any, Any]:
        return [module.self.query, module.self.key, module.self.value], module.output.dense, module.output.LayerNorm

    embeddings = model.base_model.embeddings
    first = embeddings.padding_idx + 1 if model.config.model_type == "roberta" else 0
    positions = embeddings.position_embeddings.weight[first:] + embeddings.token_type_embeddings.weight[0]
    return _bert_like(model.base_model, attention, positions=positions)


def _mpnet(model: Any) -> list[Stack]:
    def attention(module: Any) -> tuple[list[Any], Any, Any]:
        return [module.attn.q, module.attn.k, module.attn.v], module.attn.o, module.LayerNorm

    trunk = model.base_model
    positions = trunk.embeddings.position_embeddings.weight[trunk.embeddings.padding_idx + 1 :]
    bias = trunk.encoder.compute_position_bias(torch.empty(1, 2 * MAX_DISTANCE + 1))
    return _bert_like(trunk, attention, positions=positions, distance_bias=_by_distance(bias))


def _gpt2(model: Any) -> list[Stack]:
    trunk, config = model.base_model, model.config
    blocks = [
        Block(
            Attention([layer.attn.c_attn], layer.attn.c_proj, layer.ln_1, layer.attn.scaling),
            FeedForward([layer.mlp.c_fc], layer.mlp.c_proj, layer.ln_2),
        )
        for layer in trunk.h
    ]
    shape = {"heads": config.n_head, "head_size": config.n_embd // config.n_head, "positions": trunk.wpe.weight}
    head = model.get_output_embeddings()
    return [Stack(trunk.wte, blocks, trunk.ln_f, config.activation_function, norm_first=True, head=head, **shape)]


ENCODERS = {"bert": _bert, "roberta": _bert, "mpnet": _mpnet}
LANGUAGE_MODELS = {"gpt2": _gpt2}
ENCODER_DECODERS = {"bart": _bart, "t5": _t5}


def describe(model: Any, families: Mapping[str, Callable[[Any], list[Stack]]]) -> list[Stack]:
    if model.config.model_type not in families:
        raise Unsupported
    return families[model.config.model_type](model)
