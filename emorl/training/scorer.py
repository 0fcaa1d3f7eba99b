"""The stage that trains the emotion scorer."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from transformers import Trainer, TrainingArguments, set_seed

from emorl.data.catalog import load_splits
from emorl.data.mixtures import intensities_by_text
from emorl.evaluation.scorer import evaluate_scorer
from emorl.models.float32 import masked_mean, pad_right
from emorl.models.loading import load_tokenizer
from emorl.models.saved import SCORER_INDEX, copy_adapter, write_index
from emorl.models.scorer import MAX_TOKENS, Scorer, load_trunk
from emorl.training.settings import HardwareDefaults
from emorl.training.supervised import train_and_save

_UNLABELLED = -100


@dataclass
class ScorerConfig(HardwareDefaults, TrainingArguments):
    base_model: str = "FacebookAI/roberta-base"
    class_dataset: str = "emotions"
    class_options: dict[str, Any] = field(default_factory=dict)
    intensity_dataset: str = "intensity"
    intensity_options: dict[str, Any] = field(default_factory=dict)
    intensity_repeats: int = 1  # how often an epoch shows each rated text
    intensity_weight: float = 30.0  # of the squared error, beside the cross-entropy
    first_layer: int = 0  # the layers below stay frozen, and need no backward pass
    lora_rank: int = 16
    lora_alpha: int | None = None
    train_sampling_strategy: str = "group_by_length"
    remove_unused_columns: bool = False


class _ScorerTrainer(Trainer):
    args: ScorerConfig

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        mask, labels, ratings = inputs["attention_mask"], inputs["classes"], inputs["ratings"]
        outputs = masked_mean(model(input_ids=inputs["input_ids"], attention_mask=mask).logits.float(), mask)
        classes, intensities = outputs.tensor_split([-ratings.shape[1]], 1)
        class_loss = torch.nn.functional.cross_entropy(classes, labels, reduction="sum", label_smoothing=0.03)
        errors = (intensities.sigmoid() - ratings.nan_to_num()) * ratings.isfinite()
        return (class_loss + self.args.intensity_weight * errors.square().sum()) / len(labels)


def _collate(rows: list[dict[str, Any]], pad_id: int) -> dict[str, torch.Tensor]:
    ids, mask = pad_right([row["input_ids"] for row in rows], pad_id, torch.device("cpu"))
    targets = {name: torch.tensor([row[name] for row in rows]) for name in ("classes", "ratings")}
    return {"input_ids": ids, "attention_mask": mask, **targets}


def train_scorer(config: ScorerConfig) -> None:
    labelled = load_splits(config.class_dataset, ["text", "emotion"], **config.class_options)
    rated = load_splits(config.intensity_dataset, ["text", "emotion", "intensity"], **config.intensity_options)
    classes, emotions = sorted(set(labelled["train"]["emotion"])), sorted(set(rated["train"]["emotion"]))
    classes = [*emotions, *(name for name in classes if name not in emotions)]

    # A text with a class and several ratings is one row, so that one pass serves all its labels.
    class_of = {row["text"]: classes.index(row["emotion"]) for row in labelled["train"]}
    ratings = intensities_by_text(rated["train"])
    texts = [text for text in class_of if text not in ratings] + list(ratings) * config.intensity_repeats
    tokenizer = load_tokenizer(config.base_model)
    rows = {
        "input_ids": tokenizer(texts, truncation=True, max_length=MAX_TOKENS).input_ids,
        "classes": [class_of.get(text, _UNLABELLED) for text in texts],
        "ratings": [[ratings.get(text, {}).get(emotion, math.nan) for emotion in emotions] for text in texts],
    }

    set_seed(config.seed)
    # Attention dropout would rule out the fused attention kernel on a CPU.
    trunk = load_trunk(config.base_model, len(classes) + len(emotions), attention_probs_dropout_prob=0.0)
    lora = LoraConfig(
        task_type="TOKEN_CLS",
        r=config.lora_rank,
        lora_alpha=config.lora_alpha or 2 * config.lora_rank,
        target_modules=["query", "key", "value", "dense"],
        layers_to_transform=list(range(config.first_layer, trunk.config.num_hidden_layers)),
    )
    trainer = _ScorerTrainer(
        get_peft_model(trunk, lora),
        config,
        data_collator=lambda batch: _collate(batch, tokenizer.pad_token_id),
        train_dataset=Dataset.from_dict(rows),
    )
    trainer.model_accepts_loss_kwargs = False  # so that Trainer averages over accumulated batches
    train_and_save(trainer)
    if trainer.is_world_process_zero():
        folder = Path(str(config.output_dir))
        copy_adapter(folder, folder, half=True)
        write_index(folder / SCORER_INDEX, {"base_model": config.base_model, "classes": classes, "emotions": emotions})
        scores = json.dumps(evaluate_scorer(Scorer(folder, config.device), rated["dev"], labelled["dev"]), indent=2)
        (folder / "dev_scores.json").write_text(scores, encoding="utf-8")
        print(f"On dev: {scores}")
