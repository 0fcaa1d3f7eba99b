"""The supervised stage: one LoRA learns every style from example rewrites."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from peft import PeftModel, get_peft_model
from transformers import TrainingArguments, set_seed

from emorl.cues import Cues, checked_cues, cues_among, training_cue, with_cue
from emorl.data.catalog import load_splits
from emorl.errors import InputError
from emorl.models.loading import load_tokenizer
from emorl.models.saved import WARM_START, SavedRewriter, adapter_folder, copy_adapter
from emorl.models.seq2seq import load_seq2seq, lora_config
from emorl.rewards.words import added_words
from emorl.styles import PROMPT, Style
from emorl.training.comparing import ComparingTrainer
from emorl.training.examples import ExampleTrainer
from emorl.training.settings import HardwareDefaults
from emorl.training.supervised import train_and_save


@dataclass
class WarmStartConfig(HardwareDefaults, TrainingArguments):
    base_model: str = "facebook/bart-base"
    dataset: str = "demos"
    init_adapter: str | None = None  # an earlier warm start to continue, with its base model and rank
    prompt: str | None = None  # by default the earlier warm start's, or the shipped one's
    cues: Cues = field(default_factory=dict)  # by default the earlier warm start's
    compare: bool = False  # learn from a `rating` column; the batch size then counts sources
    lora_rank: int = 32
    lora_alpha: int | None = None
    train_sampling_strategy: str = "group_by_length"

    def __post_init__(self) -> None:
        self.cues = checked_cues(self.cues)
        super().__post_init__()


def _check_cues_are_shown(cues: Cues, rows: list[dict[str, Any]]) -> None:
    added: dict[str, set[str]] = defaultdict(set)
    for row in rows if cues else ():
        added[Style(row["emotion"], row["intensity"]).name] |= added_words(row["text"], row["rewrite"])
    for style, own in cues.items():
        if unseen := set(own) - set(cues_among(own, added[style])):
            raise InputError(f"no example of {style} adds the cue {min(unseen)!r}, so it cannot be learnt")


def train_warm_start(config: WarmStartConfig) -> None:
    splits = load_splits(config.dataset, ["text", "emotion", "intensity", "rewrite", *["rating"] * config.compare])
    styles = {Style(row["emotion"], row["intensity"]).name for row in splits["train"]}
    _check_cues_are_shown(config.cues, splits["train"].to_list())
    set_seed(config.seed)
    earlier = SavedRewriter.open(config.init_adapter) if config.init_adapter else None
    if earlier and not earlier.warm_start:
        raise InputError(f"{config.init_adapter} has no warm start to continue")
    base_model = earlier.base_location if earlier else config.base_model
    template = config.prompt or (earlier.prompt if earlier else PROMPT)
    cues = config.cues or (earlier.cues if earlier else {})
    tokenizer, base = load_tokenizer(base_model), load_seq2seq(base_model)
    if earlier:
        model = PeftModel.from_pretrained(
            base, adapter_folder(earlier.folder / str(earlier.warm_start)), is_trainable=True
        )
    else:
        model = get_peft_model(base, lora_config(base.config, config.lora_rank, config.lora_alpha))

    def example(row: dict[str, Any]) -> tuple[str, str]:
        style = Style(row["emotion"], row["intensity"])
        used = cues_among(cues.get(style.name, []), added_words(row["text"], row["rewrite"]))
        return with_cue(style.prompt(row["text"], template), training_cue(used, row["text"])), row["rewrite"]

    trainer = (ComparingTrainer if config.compare else ExampleTrainer)(model, config, tokenizer, splits, example)
    train_and_save(trainer)
    if trainer.is_world_process_zero():
        folder = Path(str(config.output_dir))
        # Rounded now, so that RL trains on the very weights that ship.
        copy_adapter(folder, folder / WARM_START, half=True)
        SavedRewriter(base_model, dict.fromkeys(sorted(styles)), WARM_START, template, folder, cues).write()
