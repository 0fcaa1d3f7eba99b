"""Training a BERT or RoBERTa trunk with a head: what the scorer, the editor and the filters share."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import Trainer, TrainingArguments, set_seed

from emorl.models.batching import Text
from emorl.models.float32 import masked_mean, pad_right
from emorl.models.loading import load_tokenizer
from emorl.models.saved import copy_adapter
from emorl.models.trunk import MAX_TOKENS, load_trunk
from emorl.training.settings import HardwareDefaults, StopsAtTheEnd
from emorl.training.supervised import train_and_save


@dataclass
class TrunkConfig(HardwareDefaults, TrainingArguments):
    base_model: str = "FacebookAI/roberta-base"
    first_layer: int = 0  # the layers below stay frozen, and need no backward pass
    lora_rank: int = 16
    lora_alpha: int | None = None
    train_sampling_strategy: str = "group_by_length"
    remove_unused_columns: bool = False


def train_trunk(
    config: TrunkConfig,
    texts: Sequence[Text],
    targets: dict[str, list[Any]],
    outputs: int,
    loss: Callable[..., torch.Tensor],
    groups: list[list[int]] | None = None,
    initial: str | None = None,
    **model_options: Any,
) -> bool:
    """`loss` gets a batch's logits, and its `targets` by name. Returns whether this process saved the model.

    The texts of one of the `groups` stay together, and count as one towards the batch size. `initial` is an adapter
    to continue.
    """
    tokenizer = load_tokenizer(config.base_model)
    tokens = tokenizer(texts, truncation=True, max_length=MAX_TOKENS).input_ids

    def collate(batch: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        rows = [row for group in batch for row in group["rows"]]
        ids, mask = pad_right([tokens[row] for row in rows], tokenizer.pad_token_id, torch.device("cpu"))
        wanted = {name: torch.tensor([values[row] for row in rows]) for name, values in targets.items()}
        return {"input_ids": ids, "mask": mask, **wanted}

    class TrunkTrainer(StopsAtTheEnd, Trainer):
        def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> torch.Tensor:
            logits = model(input_ids=inputs["input_ids"], attention_mask=inputs["mask"]).logits.float()
            return loss(masked_mean(logits, inputs["mask"]), **{name: inputs[name] for name in targets})

    set_seed(config.seed)
    # Attention dropout would rule out the fused attention kernel on a CPU.
    trunk = load_trunk(config.base_model, outputs, attention_probs_dropout_prob=0.0, **model_options)
    lora = LoraConfig(
        task_type="TOKEN_CLS",
        r=config.lora_rank,
        lora_alpha=config.lora_alpha or 2 * config.lora_rank,
        target_modules=["query", "key", "value", "dense"],
        layers_to_transform=list(range(config.first_layer, trunk.config.num_hidden_layers)),
    )
    model = PeftModel.from_pretrained(trunk, initial, is_trainable=True) if initial else get_peft_model(trunk, lora)
    groups = groups or [[row] for row in range(len(texts))]
    dataset = Dataset.from_dict({"rows": groups, "length": [max(len(tokens[row]) for row in rows) for rows in groups]})
    trainer = TrunkTrainer(model, config, data_collator=collate, train_dataset=dataset)
    trainer.model_accepts_loss_kwargs = False  # so that Trainer averages over accumulated batches
    train_and_save(trainer)
    if trainer.is_world_process_zero():
        copy_adapter(Path(str(config.output_dir)), Path(str(config.output_dir)), half=True)
    return trainer.is_world_process_zero()


def report_dev_scores(folder: Path, scores: dict[str, Any]) -> None:
    (folder / "dev_scores.json").write_text(json.dumps(scores, indent=2), encoding="utf-8")
    print(f"On dev: {json.dumps(scores, indent=2)}")
