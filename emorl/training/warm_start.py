"""The supervised stage: one LoRA learns every style from example rewrites."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peft import PeftModel, get_peft_model
from transformers import DataCollatorForSeq2Seq, Trainer, TrainingArguments, set_seed

from emorl.data.catalog import load_splits
from emorl.errors import InputError
from emorl.models.loading import load_tokenizer
from emorl.models.saved import WARM_START, SavedRewriter, adapter_folder, copy_adapter
from emorl.models.seq2seq import load_seq2seq, lora_config, remove_dropout
from emorl.styles import PROMPT, Style
from emorl.training.packing import packed, use_one_gpu_a_process
from emorl.training.settings import HardwareDefaults
from emorl.training.supervised import train_and_save


@dataclass
class WarmStartConfig(HardwareDefaults, TrainingArguments):
    base_model: str = "facebook/bart-base"
    dataset: str = "demos"
    init_adapter: str | None = None  # an earlier warm start to continue, with its base model and rank
    prompt: str | None = None  # by default the earlier warm start's, or the shipped one's
    lora_rank: int = 32
    lora_alpha: int | None = None
    train_sampling_strategy: str = "group_by_length"


class _PackedTrainer(Trainer):
    def compute_loss(self, model: Any, inputs: Any, *arguments: Any, **options: Any) -> Any:
        target = self.model.prepare_decoder_input_ids_from_labels(inputs["labels"])
        lengths = (inputs["labels"] >= 0).sum(1).tolist()
        with (
            packed(self.model, inputs["input_ids"], inputs["attention_mask"], target, lengths) as distinct,
            self.model.get_output_embeddings().register_forward_hook(distinct.unpack),
        ):
            return super().compute_loss(model, {**inputs, "decoder_input_ids": target}, *arguments, **options)


def train_warm_start(config: WarmStartConfig) -> None:
    splits = load_splits(config.dataset, ["text", "emotion", "intensity", "rewrite"])
    styles = {Style(row["emotion"], row["intensity"]).name for row in splits["train"]}
    set_seed(config.seed)
    earlier = SavedRewriter.open(config.init_adapter) if config.init_adapter else None
    if earlier and not earlier.warm_start:
        raise InputError(f"{config.init_adapter} has no warm start to continue")
    base_model = earlier.base_location if earlier else config.base_model
    template = config.prompt or (earlier.prompt if earlier else PROMPT)
    tokenizer, base = load_tokenizer(base_model), load_seq2seq(base_model)
    remove_dropout(base)
    if earlier:
        model = PeftModel.from_pretrained(
            base, adapter_folder(earlier.folder / str(earlier.warm_start)), is_trainable=True
        )
    else:
        model = get_peft_model(base, lora_config(base.config, config.lora_rank, config.lora_alpha))

    def tokenize(row: dict[str, Any]) -> dict[str, Any]:
        prompt = Style(row["emotion"], row["intensity"]).prompt(row["text"], template)
        tokens = tokenizer(prompt, text_target=row["rewrite"])
        # A decoder token costs about twice an encoder token, so its padding matters more.
        return {**tokens, "length": len(tokens["input_ids"]) + 2 * len(tokens["labels"])}

    tokenized = splits.map(tokenize, remove_columns=splits["train"].column_names)
    pad = DataCollatorForSeq2Seq(tokenizer)
    use_one_gpu_a_process(config)
    config.remove_unused_columns = False
    trainer = _PackedTrainer(
        model,
        config,
        data_collator=lambda rows: pad([{name: row[name] for name in row if name != "length"} for row in rows]),
        train_dataset=tokenized["train"],
        eval_dataset=tokenized["dev"],
    )
    train_and_save(trainer)
    if trainer.is_world_process_zero():
        folder = Path(str(config.output_dir))
        # Rounded now, so that RL trains on the very weights that ship.
        copy_adapter(folder, folder / WARM_START, half=True)
        SavedRewriter(base_model, dict.fromkeys(sorted(styles)), WARM_START, template, folder).write()
