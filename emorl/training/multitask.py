"""The reframing paper's first stage: two encoders and one decoder learn two tasks at once."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import concatenate_datasets
from peft import get_peft_model
from torch.utils.data import Sampler
from transformers import TrainingArguments, set_seed

from emorl.data.catalog import load_splits
from emorl.models.loading import load_tokenizer
from emorl.models.saved import TWO_ENCODERS_INDEX, write_index
from emorl.models.seq2seq import load_seq2seq, lora_config
from emorl.models.two_encoders import TASKS, ForkedLayer, fork_encoder
from emorl.training.examples import ExampleTrainer
from emorl.training.settings import HardwareDefaults
from emorl.training.supervised import train_and_save


@dataclass
class MultitaskConfig(HardwareDefaults, TrainingArguments):
    base_model: str = "facebook/bart-base"
    paraphrase_dataset: str = "pseudo-mscoco"
    sentiment_dataset: str = "pseudo-yelp"
    lora_rank: int = 0  # 0 fine-tunes the whole model
    lora_alpha: int | None = None
    ddp_find_unused_parameters: bool | None = True  # a batch uses one encoder


class SingleTaskBatches(Sampler[int]):
    """Row numbers, such that each run of `size` is of one task. The rows are shuffled, and then the batches."""

    def __init__(self, tasks: list[str], size: int, seed: Callable[[], str]) -> None:
        self._rows = [[row for row, own in enumerate(tasks) if own == task] for task in TASKS]
        self._size, self._seed = size, seed

    def __len__(self) -> int:
        return sum(len(rows) + -len(rows) % self._size for rows in self._rows)

    def __iter__(self) -> Iterator[int]:
        chance, batches = random.Random(self._seed()), []
        for rows in self._rows:
            # A task's last batch is filled up with rows that it has had.
            filled = chance.sample(rows, len(rows)) + chance.choices(rows, k=-len(rows) % self._size)
            batches += [filled[start : start + self._size] for start in range(0, len(filled), self._size)]
        chance.shuffle(batches)
        return (row for batch in batches for row in batch)


class _MultitaskTrainer(ExampleTrainer):
    layers: list[ForkedLayer]

    def _epochs_seed(self) -> str:
        """Asked for, since `set_epoch` does not reach a sampler that is both resumed and distributed."""
        return f"{self.args.seed} {int(self.state.epoch or 0)}"

    def _get_train_sampler(self, dataset: Any = None) -> Sampler[int]:
        return SingleTaskBatches(self.train_dataset["task"], self.args.per_device_train_batch_size, self._epochs_seed)

    def _get_eval_sampler(self, dataset: Any) -> Sampler[int]:
        return SingleTaskBatches(dataset["task"], self.args.per_device_eval_batch_size, lambda: "dev")

    def collate(self, rows: list[dict[str, Any]]) -> Any:
        (task,) = {row["task"] for row in rows}
        return {**super().collate(rows), "task": task}

    def compute_loss(self, model: Any, inputs: Any, *arguments: Any, **options: Any) -> Any:
        for layer in self.layers:
            layer.task = inputs["task"]
        tensors = {name: value for name, value in inputs.items() if name != "task"}
        return super().compute_loss(model, tensors, *arguments, **options)


def train_multitask(config: MultitaskConfig) -> None:
    by_task = {
        task: load_splits(name, ["text", "reference"]).select_columns(["text", "reference"])
        for task, name in zip(TASKS, (config.paraphrase_dataset, config.sentiment_dataset), strict=True)
    }
    splits = {
        split: concatenate_datasets(
            [own[split].add_column("task", [task] * len(own[split])) for task, own in by_task.items()]
        )
        for split in ("train", "dev")
    }
    set_seed(config.seed)
    tokenizer, model = load_tokenizer(config.base_model), load_seq2seq(config.base_model)
    layers = fork_encoder(model)
    if config.lora_rank:
        model = get_peft_model(model, lora_config(model.config, config.lora_rank, config.lora_alpha))
    trainer = _MultitaskTrainer(model, config, tokenizer, splits, lambda row: (row["text"], row["reference"]))
    trainer.layers = layers
    train_and_save(trainer)
    if trainer.is_world_process_zero():
        write_index(Path(str(config.output_dir), TWO_ENCODERS_INDEX), {"base_model": config.base_model})
