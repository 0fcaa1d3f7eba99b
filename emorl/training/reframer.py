"""The reframing paper's second stage: one flow through the two encoders, or a plain model, learns from references."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peft import LoraConfig, get_peft_model, set_peft_model_state_dict
from safetensors.torch import load_file
from transformers import TrainingArguments, set_seed

from emorl.data.catalog import as_datasets, load_splits
from emorl.data.splits import Row
from emorl.errors import InputError, unknown_name
from emorl.models.loading import load_tokenizer
from emorl.models.saved import (
    ADAPTER_WEIGHTS,
    TWO_ENCODERS_INDEX,
    SavedRewriter,
    copy_adapter,
    locate,
    read_index,
)
from emorl.models.seq2seq import load_seq2seq, load_warm_model, lora_config
from emorl.models.two_encoders import FLOWS, fuse
from emorl.styles import REFRAMING, Style
from emorl.training.bundle import write_shortlist
from emorl.training.examples import ExampleTrainer
from emorl.training.settings import HardwareDefaults
from emorl.training.supervised import train_and_save

_ADAPTER = "adapters/reframer"


@dataclass
class ReframerConfig(HardwareDefaults, TrainingArguments):
    base_model: str = "facebook/bart-base"
    dataset: str = "ppf"
    two_encoders: str | None = None  # a multitask stage's folder, which then decides the base model and the rank
    flow: str | None = None
    lora_rank: int = 0  # 0 fine-tunes the whole model
    lora_alpha: int | None = None
    rewriter: str | None = None  # `shipped` or a folder: train on its warm start, so that both share a model in memory
    strategies: bool = False  # each row is also shown once under one of its `strategies`
    shortlist: bool = False  # serve with only the tokens that the references add, which is quicker

    def __post_init__(self) -> None:
        if bool(self.two_encoders) != bool(self.flow):
            raise InputError("two_encoders and flow go together: give both, or neither for plain fine-tuning")
        if self.flow and self.flow not in FLOWS:
            raise unknown_name("flow", self.flow, FLOWS)
        if self.rewriter and (self.two_encoders or not self.lora_rank):
            raise InputError("rewriter needs a lora_rank above 0, and no two_encoders")
        super().__post_init__()


def load_flow(two_encoders: str | Path, flow: str) -> tuple[str, Any]:
    """The base model's name, and an ordinary model, or a PEFT model, whose encoder is that flow."""
    folder = locate(two_encoders, TWO_ENCODERS_INDEX)
    base_model = read_index(folder / TWO_ENCODERS_INDEX)["base_model"]
    model = load_seq2seq(base_model)
    if (folder / ADAPTER_WEIGHTS).is_file():
        lora = LoraConfig.from_pretrained(folder)
        model = get_peft_model(model, lora_config(model.config, lora.r, lora.lora_alpha))
        set_peft_model_state_dict(model, fuse(load_file(folder / ADAPTER_WEIGHTS), flow))
    else:
        for shard in folder.glob("model*.safetensors"):
            model.load_state_dict(fuse(load_file(shard), flow), strict=False)  # tied weights are saved once
    return base_model, model


def _with_styles(rows: list[Row], strategies: bool, seed: int) -> list[Row]:
    chance, named = random.Random(seed), [row for row in rows if strategies and row["strategies"]]
    plain = [{**row, "style": REFRAMING.emotion} for row in rows]
    return plain + [{**row, "style": chance.choice(row["strategies"])} for row in named]


def train_reframer(config: ReframerConfig) -> None:
    splits = load_splits(config.dataset, ["text", "reference", *["strategies"] * config.strategies])
    rows = _with_styles(splits["train"].to_list(), config.strategies, config.seed)
    splits = as_datasets({"train": rows, "dev": _with_styles(splits["dev"].to_list(), False, config.seed)})
    start = SavedRewriter(config.base_model, {})
    if config.rewriter:
        start = SavedRewriter.open(config.rewriter)
    set_seed(config.seed)
    if config.two_encoders and config.flow:
        start.base_model, model = load_flow(config.two_encoders, config.flow)
    else:
        model = load_warm_model(start).requires_grad_(True)
        if config.lora_rank:
            model = get_peft_model(model, lora_config(model.config, config.lora_rank, config.lora_alpha))
    tokenizer = load_tokenizer(start.base_location)
    prompt = "{emotion}:\n{text}" if config.strategies else "{text}"
    trainer = ExampleTrainer(
        model,
        config,
        tokenizer,
        splits,
        lambda row: (Style(row["style"]).prompt(row["text"], prompt), row["reference"]),
    )
    train_and_save(trainer)
    if not trainer.is_world_process_zero():
        return
    folder = Path(str(config.output_dir))
    tokenizer.save_pretrained(folder)
    saved = start.derive(folder, prompt=prompt, cues={})
    if (folder / ADAPTER_WEIGHTS).is_file():
        copy_adapter(folder, folder / _ADAPTER, half=True)
    else:
        saved.base_model = "."
    names = sorted({Style(row["style"]).name for row in rows})
    saved.styles = dict.fromkeys(names, None if saved.base_model == "." else _ADAPTER)
    if config.shortlist:
        write_shortlist(saved, [(row["text"], row["reference"]) for row in rows])
    saved.write()
