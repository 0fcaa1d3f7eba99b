"""Tiny real models, built locally."""

import torch
import transformers as hf
from peft import get_peft_model
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from emorl.models.saved import WARM_START, SavedRewriter
from emorl.models.seq2seq import load_seq2seq, lora_config

SENTENCES = [
    f"{subject} {event}."
    for subject in ("The bus", "My sister", "The old dog", "Our team", "A neighbour", "The post", "Nobody", "The cook")
    for event in ("is late", "came back at noon", "left early", "waited by the door", "won the prize", "lost the key")
]
IDS = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}


def save_tokenizer(folder, template):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = [c for c in pre_tokenizers.ByteLevel.alphabet() if c.isascii() or c in "ĠĊ"]
    trainer = trainers.BpeTrainer(
        vocab_size=240, special_tokens=["<s>", "<pad>", "</s>"], initial_alphabet=alphabet, show_progress=False
    )
    core.train_from_iterator([*SENTENCES, *["joy anger 10 0: happy furious"] * 9], trainer)
    core.post_processor = processors.TemplateProcessing(template, special_tokens=[("<s>", 0), ("</s>", 2)])
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", pad_token="<pad>", eos_token="</s>", model_max_length=512
    )
    tokenizer.save_pretrained(folder)
    return len(tokenizer)


def save_model(kind, folder, encoder_layers=1):
    torch.manual_seed(0)
    shared = {"vocab_size": save_tokenizer(folder, "$A </s>" if "t5" in kind else "<s> $A </s>"), **IDS}
    if kind == "bart":
        sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
        sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
        sizes["encoder_layers"] = encoder_layers
        config = hf.BartConfig(
            d_model=32, max_position_embeddings=512, init_std=0.2, activation_dropout=0.1, **sizes, **shared
        )
        model = hf.BartForConditionalGeneration(config)
    elif "t5" in kind:
        shared |= {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False} if kind == "flan-t5" else {}
        config = hf.T5Config(
            d_model=32,
            d_kv=16,
            d_ff=64,
            num_layers=encoder_layers,
            num_decoder_layers=1,
            num_heads=2,
            decoder_start_token_id=1,
            **shared,
        )
        model = hf.T5ForConditionalGeneration(config)
    elif kind != "gpt2":
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
        model = hf.AutoModel.from_config(hf.AutoConfig.for_model(kind, max_position_embeddings=514, **sizes, **shared))
    else:
        model = hf.GPT2LMHeadModel(hf.GPT2Config(n_embd=32, n_layer=1, n_head=2, **shared))
    if kind in ("bart", "t5"):
        # Saved settings of the kind that would spoil RL's samples if they were obeyed.
        model.generation_config.update(num_beams=4, no_repeat_ngram_size=3, min_length=10, do_sample=True, top_k=5)
        model.generation_config.forced_eos_token_id = None
    model.save_pretrained(folder)
    return str(folder)


def with_rough_weights(folder, auto_class):
    """A new model's biases are 0, its norms 1 and its attention flat, which would hide a mistake in any of them."""
    torch.manual_seed(1)
    model = auto_class.from_pretrained(folder)
    for name, weight in model.state_dict().items():
        if weight.is_floating_point():
            weight += torch.randn_like(weight) * (1 if "relative_attention" in name else 0.1)
    model.save_pretrained(folder)
    return folder


def random_adapter(base, seed, scale=0.02):
    """A fresh LoRA changes nothing, so this one is given weights."""
    torch.manual_seed(seed)
    model = load_seq2seq(base)
    model = get_peft_model(model, lora_config(model.config, 2, None))
    for name, parameter in model.named_parameters():
        if "lora_B" in name:
            parameter.data.normal_(std=scale)
    return model


def with_random_styles(warm_start, folder):
    """A rewriter with two random adapters and one style that has none."""
    saved = SavedRewriter.open(warm_start).derive(folder)
    assert saved.warm_start == WARM_START
    for seed, name in enumerate(["joy-high", "anger-high"]):
        random_adapter(saved.base_location, seed, 0.08).save_pretrained(folder / name)
        saved.styles[name] = name
    saved.styles["joy-low"] = None
    saved.write()
    return folder
