"""BART and T5, loaded and decoded the same way for training and serving."""

from pathlib import Path
from typing import Any

from peft import LoraConfig
from transformers import AutoConfig, AutoModelForSeq2SeqLM, GenerationConfig

from emorl.errors import InputError
from emorl.models.loading import load_model, loading, merge_adapter
from emorl.models.saved import SavedRewriter

LORA_TARGETS = {
    "bart": ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"],
    "t5": ["q", "k", "v", "o", "wi", "wi_0", "wi_1", "wo"],
}


def check_supported(config: Any) -> None:
    if config.model_type not in LORA_TARGETS:
        raise InputError(f"emorl trains BART and T5 models, and this one is {config.model_type!r}")


def load_seq2seq(name: str | Path, **options: Any) -> Any:
    with loading(name):
        check_supported(AutoConfig.from_pretrained(name))
    return load_model(AutoModelForSeq2SeqLM, name, **options)


def load_warm_model(saved: SavedRewriter) -> Any:
    """The base model with the warm start merged in: what each style's adapter is trained and served on."""
    model = load_seq2seq(saved.base_location)
    return merge_adapter(model, saved.folder / saved.warm_start) if saved.warm_start else model


def remove_dropout(model: Any) -> None:
    """Zeroes every dropout rate, including those that BART and T5 keep as plain numbers on their layers."""
    for module in model.modules():
        for name in ("p", "dropout", "activation_dropout", "attention_dropout", "layerdrop"):
            if isinstance(getattr(module, name, None), float):
                setattr(module, name, 0.0)


def lora_config(config: Any, rank: int, alpha: float | None) -> LoraConfig:
    """LoRA on every attention and feed-forward layer."""
    return LoraConfig(
        task_type="SEQ_2_SEQ_LM",
        r=rank,
        lora_alpha=round(alpha or 2 * rank),
        target_modules=LORA_TARGETS[config.model_type],
    )


def decoder_prefix(config: Any) -> list[int]:
    """Tokens that are given to the decoder and never sampled: [2, 0] for BART, [0] for T5."""
    start = [config.decoder_start_token_id]
    return [*start, config.bos_token_id] if config.model_type == "bart" else start


def greedy_generation_config(config: Any, max_new_tokens: int) -> GenerationConfig:
    """Makes `generate` decode as emorl does. All is spelt out, since an unset value falls back on the model's."""
    start, *forced = decoder_prefix(config)
    return GenerationConfig(
        decoder_start_token_id=start,
        forced_bos_token_id=forced[0] if forced else None,
        eos_token_id=config.eos_token_id,
        pad_token_id=config.pad_token_id,
        max_new_tokens=max_new_tokens,
        do_sample=False,
        num_beams=1,
        early_stopping=False,
        no_repeat_ngram_size=0,
        min_length=0,
    )
