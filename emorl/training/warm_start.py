"""The supervised stage: one LoRA learns every style from example rewrites, or learns to paraphrase or to denoise."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Formatter
from typing import Any, Literal

from accelerate import PartialState
from peft import PeftModel, get_peft_model
from transformers import TrainingArguments, set_seed

from emorl.cues import Cues, checked_cues, cues_among, training_cue, with_cue
from emorl.data.catalog import as_datasets, load_labelled, load_splits
from emorl.data.splits import Row
from emorl.errors import InputError
from emorl.models.loading import load_tokenizer
from emorl.models.saved import WARM_START, SavedRewriter, adapter_folder, copy_adapter
from emorl.models.seq2seq import load_seq2seq, lora_config
from emorl.rewards.words import added_words
from emorl.styles import PROMPT, Style
from emorl.training.comparing import ComparingTrainer
from emorl.training.examples import DenoisingTrainer, ExampleTrainer
from emorl.training.found_cues import find_cues
from emorl.training.settings import HardwareDefaults
from emorl.training.supervised import train_and_save

_TARGET_WITHOUT_STYLE = {"paraphrases": "reference", "denoising": "text"}  # the column that each learns to write


def _check_prompt(prompt: str) -> None:
    fields = {name for _, name, _, _ in Formatter().parse(prompt) if name is not None}
    if "text" not in fields or fields - {"text", "emotion", "level"}:
        raise InputError(f"a prompt needs {{text}}, and may have {{emotion}} and {{level}}: {prompt!r}")


@dataclass
class WarmStartConfig(HardwareDefaults, TrainingArguments):
    base_model: str = "facebook/bart-base"
    dataset: str = "demos"
    learns_from: Literal["examples", "labels", "paraphrases", "denoising"] = "examples"
    init_adapter: str | None = None  # an earlier warm start to continue, with its base model and rank
    prompt: str | None = None  # by default the earlier warm start's, or the shipped one's
    cues: Cues = field(default_factory=dict)  # by default the earlier warm start's
    found_cues: int = 8  # for each style, when it learns from labels
    compare: bool = False  # learn from a `rating` column; the batch size then counts sources
    mask_rate: float = 0.15  # of the tokens, when denoising
    lora_rank: int = 32
    lora_alpha: int | None = None
    train_sampling_strategy: str = "group_by_length"

    def __post_init__(self) -> None:
        self.cues = checked_cues(self.cues)
        if self.prompt is not None:
            _check_prompt(self.prompt)
        if self.learns_from != "examples" and self.compare:
            raise InputError("compare needs learns_from: examples")
        if self.learns_from == "labels" and not self.init_adapter:
            raise InputError("learning from labels needs an init_adapter, such as shipped")
        super().__post_init__()


def _check_cues_are_shown(cues: Cues, rows: list[Row]) -> None:
    added: dict[str, set[str]] = defaultdict(set)
    for row in rows if cues else ():
        added[Style.of(row).name] |= added_words(row["text"], row["rewrite"])
    for style, own in cues.items():
        if unseen := set(own) - set(cues_among(own, added[style])):
            raise InputError(f"no example of {style} adds the cue {min(unseen)!r}, so it cannot be learnt")


def _with_data(config: WarmStartConfig, start: SavedRewriter) -> tuple[Any, SavedRewriter]:
    """The splits to train on, and the rewriter with the styles, the prompt and the cues that it will have."""
    if target := _TARGET_WITHOUT_STYLE.get(config.learns_from):
        splits = load_splits(config.dataset, list(dict.fromkeys(["text", target])))
        return splits, replace(start, styles={}, prompt=config.prompt or "{text}", cues={})
    if config.learns_from == "labels":
        rows = [row for own in load_labelled(config.dataset).values() for row in own]
        # Examples are few, so all are trained on. RL holds out sentences of its own.
        examples = [{**row, "intensity": 1.0} if row["intensity"] is None else row for row in rows if row["rewrite"]]
        splits = as_datasets({"train": examples})
        cues = find_cues(rows, examples, config.found_cues, start.cues) | config.cues
    else:
        splits = load_splits(config.dataset, ["text", "emotion", "intensity", "rewrite", *["rating"] * config.compare])
        examples, cues = splits["train"].to_list(), config.cues or start.cues
        _check_cues_are_shown(config.cues, examples)
    styles = dict.fromkeys(sorted({Style.of(row).name for row in examples}))
    return splits, replace(start, styles=styles, prompt=config.prompt or start.prompt, cues=cues)


def train_warm_start(config: WarmStartConfig) -> None:
    start, folder = SavedRewriter(config.base_model, {}, prompt=PROMPT), Path(str(config.output_dir))
    if config.init_adapter and not (start := SavedRewriter.open(config.init_adapter)).warm_start:
        raise InputError(f"{config.init_adapter} has no warm start to continue")
    splits, saved = _with_data(config, start)
    if splits:
        _train(config, splits, saved)
    if PartialState().is_main_process:
        # Rounded now, so that RL trains on the very weights that ship.
        copy_adapter(folder if splits else start.folder / str(start.warm_start), folder / WARM_START, half=True)
        saved.derive(folder, styles=saved.styles, warm_start=WARM_START).write()


def _train(config: WarmStartConfig, splits: Any, saved: SavedRewriter) -> None:
    set_seed(config.seed)
    tokenizer, base = load_tokenizer(saved.base_location), load_seq2seq(saved.base_location)
    if saved.warm_start:
        model = PeftModel.from_pretrained(base, adapter_folder(saved.folder / saved.warm_start), is_trainable=True)
    else:
        model = get_peft_model(base, lora_config(base.config, config.lora_rank, config.lora_alpha))

    def example(row: Row) -> tuple[str, str]:
        if target := _TARGET_WITHOUT_STYLE.get(config.learns_from):
            return row["text"], row[target]
        style = Style.of(row)
        used = cues_among(saved.cues.get(style.name, []), added_words(row["text"], row["rewrite"]))
        return with_cue(style.prompt(row["text"], saved.prompt), training_cue(used, row["text"])), row["rewrite"]

    plain = DenoisingTrainer if config.learns_from == "denoising" else ExampleTrainer
    train_and_save((ComparingTrainer if config.compare else plain)(model, config, tokenizer, splits, example))
