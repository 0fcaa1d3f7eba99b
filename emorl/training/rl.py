"""The RL stage: one adapter, for one style or several, on top of a warm start."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

from datasets import Dataset
from peft import set_peft_model_state_dict
from safetensors.torch import load_file
from transformers import TrainerCallback

from emorl.cues import training_cue, with_cue
from emorl.data.catalog import graded_emotions, load_labelled, load_splits
from emorl.errors import InputError, unknown_name
from emorl.models.backend import Backend
from emorl.models.loading import load_tokenizer
from emorl.models.measures import LANGUAGE_MODEL, SIMILARITY_MODEL
from emorl.models.saved import ADAPTER_WEIGHTS, INDEX_FILE, SavedRewriter, locate
from emorl.models.seq2seq import load_warm_model, lora_config
from emorl.rewards.composite import CompositeReward
from emorl.styles import Style
from emorl.training.grpo import Seq2SeqGRPOTrainer
from emorl.training.grpo_config import Seq2SeqGRPOConfig
from emorl.training.supervised import save_run


def _check_labels(table: str, styles: Iterable[Style]) -> None:
    """Now, so that a misspelt style is not found only after the scorer has trained."""
    rows = load_labelled(table)["train"]
    for style in styles:
        if style.emotion not in (labels := sorted({row["emotion"] for row in rows})):
            raise unknown_name(f"style for {table}:", style.emotion, labels)
        if style.strength == "low" and style.emotion not in graded_emotions(rows):
            raise InputError(f"to train {style.name}, {table} must give {style.emotion} two or more intensities")


@dataclass
class RLConfig(Seq2SeqGRPOConfig):
    styles: list[str] = field(default_factory=list)
    warm_start: str | None = None  # a saved rewriter, whose warm start is also the KL reference; None: the shipped one
    init_adapter: str | None = None  # an earlier RL run on the same warm start, whose adapter this run continues
    lora_rank: int = 4  # 0 fine-tunes the whole model
    lora_alpha: int | None = None
    dataset: str = "sources"
    max_source_words: int = 30
    from_other_styles: bool = False  # leave out the sentences that the table labels with the target style
    eval_rows: int = 48
    rewards: dict[str, Any] = field(default_factory=dict)
    combine: str = "product"
    scorer: str | None = None
    ranks_with_scorer: bool = False  # whether the saved rewriter carries this scorer, in place of the shipped one
    may_negate: bool = False
    editor: str | None = None
    similarity_model: str = SIMILARITY_MODEL
    language_model: str = LANGUAGE_MODEL
    reward_precision: str = "auto"
    shuffle_dataset: bool = False  # the stage orders its own batches

    def __post_init__(self) -> None:
        if not self.styles:
            raise InputError("an RL stage needs `styles`, such as [joy-high]")
        if self.init_adapter and not self.lora_rank:
            raise InputError("init_adapter needs a lora_rank above 0")
        if self.from_other_styles and Path(self.dataset).is_file():
            _check_labels(self.dataset, map(Style.parse, self.styles))
        Backend(precision=self.reward_precision)
        CompositeReward.parse_parts(self.rewards, self.combine)
        super().__post_init__()


def _row(text: str, style: Style, start: SavedRewriter) -> dict[str, Any]:
    return {
        "prompt": with_cue(style.prompt(text, start.prompt), training_cue(start.cues.get(style.name, []), text)),
        "text": text,
        "emotion": style.emotion,
        "intensity": style.intensity,
    }


def order_batches(texts: list[str], lengths: list[int], size: int, seed: str) -> list[list[str]]:
    """Shuffled batches of texts of like length, which waste little on padding."""
    generator = random.Random(seed)
    ordered = [text for _, _, text in sorted((n, generator.random(), t) for n, t in zip(lengths, texts, strict=True))]
    batches = [ordered[start : start + size] for start in range(0, len(ordered) - size + 1, size)]
    generator.shuffle(batches)
    return batches


def _datasets(config: RLConfig, start: SavedRewriter, tokenizer: Any) -> tuple[Dataset, Dataset]:
    styles, size = (
        list(map(Style.parse, config.styles)),
        int(config.generation_batch_size or 0) // config.num_generations,
    )
    splits = load_labelled(config.dataset) if config.from_other_styles else load_splits(config.dataset, ["text"])
    rows = {split: list(splits[split]) for split in ("train", "dev")}
    if config.from_other_styles:  # the warm start has learnt every example
        rows["dev"] = [row for row in rows["dev"] if not row["rewrite"]] or rows["dev"]

    def sources(split: str, style: Style) -> list[str]:
        return [
            row["text"]
            for row in rows[split]
            if not config.from_other_styles or (row["emotion"] == style.emotion) == bool(row["rewrite"])
        ]

    short = [row["text"] for row in rows["train"] if len(row["text"].split()) <= config.max_source_words]
    lengths = dict(zip(short, map(len, tokenizer(short).input_ids), strict=True)) if short else {}

    def batches(style: Style) -> list[list[str]]:
        texts = [text for text in sources("train", style) if text in lengths]
        if len(texts) < size:
            raise InputError(
                f"one step needs {size} sentences, and {config.dataset} has {len(texts)} to train on "
                f"within max_source_words ({config.max_source_words})"
            )
        # Styles are in the seed so that each pair meets its own sentences.
        return order_batches(texts, [lengths[text] for text in texts], size, f"{config.seed} {config.styles}")

    # One style a batch, since the stock-phrase guard compares a batch's rewrites with each other.
    shares = [batches(style)[place :: len(styles)] or batches(style) for place, style in enumerate(styles)]
    train = [
        _row(text, style, start)
        for turn in zip_longest(*shares, fillvalue=[])
        for style, batch in zip(styles, turn, strict=True)
        for text in batch
    ]
    share = max(config.eval_rows // len(styles), 1)
    dev = [_row(text, style, start) for style in styles for text in sources("dev", style)[:share]]
    return Dataset.from_list(train), Dataset.from_list(dev)


class _SaveAsRewriter(TrainerCallback):
    """Makes each checkpoint open in `Rewriter.from_pretrained`, with its own copy of the warm start."""

    def __init__(self, start: SavedRewriter, config: RLConfig) -> None:
        self.start, self.config = start, config

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # The folder that the run began from may be an old checkpoint, which Trainer will delete.
        if args.should_save and self.config.lora_rank:
            self.start = self.start.derive(Path(args.output_dir))

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # Before Trainer saves: its state marks a checkpoint as whole, and resuming needs this description.
        if args.should_save and control.should_save:
            self.describe(Path(args.output_dir, f"checkpoint-{state.global_step}"))

    on_epoch_end = on_step_end

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        folder = Path(args.output_dir, f"checkpoint-{state.global_step}")
        if args.should_save and not (folder / INDEX_FILE).is_file():  # saved for its score, after the last hook
            self.describe(folder)

    def describe(self, folder: Path) -> None:
        names = [Style.parse(name).name for name in self.config.styles]
        styles = dict.fromkeys(names, "." if self.config.lora_rank else None)
        whole_model = {} if self.config.lora_rank else {"base_model": ".", "warm_start": None}
        saved = self.start.derive(folder, styles=styles, may_negate=self.config.may_negate, **whole_model)
        saved.with_scorer(self.config.scorer if self.config.ranks_with_scorer else None).write()


def train_rl(config: RLConfig) -> None:
    # A resumed run goes on from its own copy of the warm start, since the shipped one may have changed.
    own_copy = config.resume_from_checkpoint if config.lora_rank else None
    start = SavedRewriter.open(own_copy or config.warm_start)
    initial = locate(config.init_adapter, ADAPTER_WEIGHTS) / ADAPTER_WEIGHTS if config.init_adapter else None
    tokenizer = load_tokenizer(start.base_location)
    train_rows, dev_rows = _datasets(config, start, tokenizer)
    reward = CompositeReward(
        config.rewards,
        config.combine,
        scorer=config.scorer,
        editor=config.editor,
        may_negate=config.may_negate,
        similarity_model=config.similarity_model,
        language_model=config.language_model,
        device=config.device,
        precision=config.reward_precision,
    )
    if {"emotion", "intensity"} & set(config.rewards):
        for name in config.styles:
            reward.scorer.check_emotion(Style.parse(name).emotion)
    # Every model loads now, so that a wrong name fails before training starts.
    reward(completions=train_rows["text"][:8], **train_rows[:8])

    model = load_warm_model(start).requires_grad_(True)
    lora = lora_config(model.config, config.lora_rank, config.lora_alpha) if config.lora_rank else None
    saver = _SaveAsRewriter(start, config)
    trainer = Seq2SeqGRPOTrainer(
        model, reward, config, train_rows, dev_rows, tokenizer, peft_config=lora, callbacks=[saver]
    )
    if initial:
        # Loaded after TRL has seen a fresh adapter, so that its KL reference is the warm start.
        set_peft_model_state_dict(trainer.model, load_file(initial))
    trainer.train(resume_from_checkpoint=config.resume_from_checkpoint)
    save_run(trainer)
    if trainer.is_world_process_zero():
        saver.describe(Path(str(config.output_dir)))
