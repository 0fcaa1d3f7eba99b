"""One epoch of the warm start on the same examples, with the recipe's settings. Loading is not timed."""

import json
import random
import tempfile
from pathlib import Path

from common import BART_SOURCE, BART_TARGET, result, tokens

from emorl.data.catalog import load_splits
from emorl.data.demos import read_demos
from emorl.styles import Style

EXAMPLES = 540  # a tenth are held out
SETTINGS = {"learning_rate": 7e-4, "num_train_epochs": 1, "per_device_train_batch_size": 24, "save_strategy": "no"}
RANK = 32


def _examples(folder):
    path = folder / "examples.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in random.Random(0).sample(read_demos()["train"], EXAMPLES)))
    return str(path), load_splits(str(path), ["text", "emotion", "intensity", "rewrite"])


def _prompt(row):
    return Style.of(row).prompt(row["text"])


def _result(folder, rows, log):
    figures = {name: value for entry in log for name, value in entry.items()}
    forward = BART_SOURCE * tokens(folder, map(_prompt, rows)) + BART_TARGET * tokens(folder, rows["rewrite"])
    return result(len(rows), figures["train_runtime"], f"held-out loss {figures['eval_loss']:.3f}", float32=2 * forward)


def warm_start(folder):
    from emorl.training.stages import run_recipe

    path, splits = _examples(folder)
    with tempfile.TemporaryDirectory() as run:
        run_recipe([{"stage": "warm_start", "output_dir": run, "dataset": path, "lora_rank": RANK, **SETTINGS}], {})
        return _result(folder, splits["train"], json.loads(Path(run, "trainer_state.json").read_text())["log_history"])


def warm_start_stock(folder):
    import transformers as hf
    from peft import get_peft_model

    from emorl.models.seq2seq import lora_config

    splits, tokenizer = _examples(folder)[1], hf.AutoTokenizer.from_pretrained("facebook/bart-base")
    tokenized = splits.map(lambda row: tokenizer(_prompt(row), text_target=row["rewrite"]))
    model = hf.AutoModelForSeq2SeqLM.from_pretrained("facebook/bart-base")
    with tempfile.TemporaryDirectory() as run:
        trainer = hf.Seq2SeqTrainer(
            get_peft_model(model, lora_config(model.config, RANK, None)),
            hf.Seq2SeqTrainingArguments(run, use_cpu=True, report_to="none", **SETTINGS),
            hf.DataCollatorForSeq2Seq(tokenizer),
            tokenized["train"],
            tokenized["dev"],
        )
        trainer.train()
        trainer.evaluate()
    return _result(folder, splits["train"], trainer.state.log_history)
