"""Teaching an encoder-decoder from pairs of a prompt and the text that it should give."""

from collections.abc import Callable
from typing import Any

import torch
from peft import PeftModel
from transformers import DataCollatorForSeq2Seq, Trainer

from emorl.models.seq2seq import remove_dropout
from emorl.training.packing import packed, use_one_gpu_a_process
from emorl.training.settings import StopsAtTheEnd


class ExampleTrainer(StopsAtTheEnd, Trainer):
    """`example` turns a row of the `train` and `dev` splits into its prompt and its target."""

    def __init__(
        self, model: Any, config: Any, tokenizer: Any, splits: Any, example: Callable[[Any], tuple[str, str]]
    ) -> None:
        def tokenize(row: dict[str, Any]) -> dict[str, Any]:
            prompt, target = example(row)
            tokens = tokenizer(prompt, text_target=target, truncation=True)
            # A decoder token costs about twice an encoder token, so its padding matters more.
            return {**tokens, "length": len(tokens["input_ids"]) + 2 * len(tokens["labels"])}

        self._tokenizer, self._pad = tokenizer, DataCollatorForSeq2Seq(tokenizer)
        if isinstance(model, PeftModel):
            remove_dropout(model)  # a small adapter needs none, and it is slow on a CPU
        use_one_gpu_a_process(config)
        config.remove_unused_columns = False
        train, dev = (splits[name].map(tokenize) if name in splits else None for name in ("train", "dev"))
        super().__init__(model, config, data_collator=self.collate, train_dataset=train, eval_dataset=dev)
        self.model_accepts_loss_kwargs = False  # so that Trainer averages over accumulated batches

    def collate(self, rows: list[dict[str, Any]]) -> Any:
        return self._pad([{name: row[name] for name in ("input_ids", "attention_mask", "labels")} for row in rows])

    def compute_loss(self, model: Any, inputs: Any, return_outputs: bool = False, *_: Any, **__: Any) -> Any:
        labels, source, mask = inputs["labels"], inputs["input_ids"], inputs["attention_mask"]
        target, is_token = self.model.prepare_decoder_input_ids_from_labels(labels), labels >= 0
        found = []

        def keep_log_probabilities(_: Any, _inputs: Any, logits: torch.Tensor) -> torch.Tensor:
            # In the layer's own precision: the model's float32 copies of the logits take a quarter of a CPU's step.
            bias = getattr(self.model, "final_logits_bias", logits.new_zeros(()))
            found.append((logits + bias.to(logits.dtype) if bias.any() else logits).log_softmax(-1))
            return logits[:0]

        with (
            packed(self.model, source, mask, target, is_token.sum(1).tolist()) as distinct,
            self.model.get_output_embeddings().register_forward_hook(keep_log_probabilities),
        ):
            model(input_ids=source, attention_mask=mask, decoder_input_ids=target, use_cache=False)
        by_token = found[0][distinct.of, labels.clamp(min=0)].float()
        if smoothing := self.args.label_smoothing_factor:
            by_token = by_token.lerp(found[0].mean(-1, dtype=torch.float32)[distinct.of], smoothing)
        loss = self.loss(by_token * is_token, inputs)
        return (loss, {}) if return_outputs else loss

    def loss(self, by_token: torch.Tensor, inputs: Any) -> torch.Tensor:
        """From the log-probability of each label, which is 0 for padding."""
        return -by_token.sum() / (inputs["labels"] >= 0).sum()


class DenoisingTrainer(ExampleTrainer):
    """Masks each prompt's tokens afresh in every batch."""

    def collate(self, rows: list[dict[str, Any]]) -> Any:
        batch, tokenizer = super().collate(rows), self._tokenizer
        ids = batch["input_ids"]
        is_word = ~torch.isin(ids, torch.tensor(tokenizer.all_special_ids))
        # T5 has no mask token.
        mask = next(
            t for t in (tokenizer.mask_token_id, tokenizer.unk_token_id, tokenizer.pad_token_id) if t is not None
        )
        return {**batch, "input_ids": ids.masked_fill(is_word & (torch.rand(ids.shape) < self.args.mask_rate), mask)}
