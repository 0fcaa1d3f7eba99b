"""Rewriting with an export and no emorl: `python plain_peft.py FOLDER TEXT`."""

import json
import sys
from pathlib import Path

from peft import PeftModel
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig


def load(folder):
    model = PeftModel.from_pretrained(AutoModelForSeq2SeqLM.from_pretrained("facebook/bart-base"), folder)
    tokenizer, settings = AutoTokenizer.from_pretrained(folder), GenerationConfig.from_pretrained(folder)
    prompt = json.loads((folder / "emorl.json").read_text())["prompt"]

    def rewrite(texts):
        inputs = tokenizer([prompt.format(text=text) for text in texts], padding=True, return_tensors="pt")
        return tokenizer.batch_decode(model.generate(**inputs, generation_config=settings), skip_special_tokens=True)

    return rewrite


if __name__ == "__main__":
    print(*load(Path(sys.argv[1]))(sys.argv[2:]))
