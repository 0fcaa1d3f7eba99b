"""Using an export with no emorl code."""

import json

from peft import PeftModel
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig


def rewrite_with_export(folder, texts, base=None):
    """With `base`, the folder is an adapter for that model; without, a whole model."""
    model = AutoModelForSeq2SeqLM.from_pretrained(base or folder)
    options = {}
    if base:
        model = PeftModel.from_pretrained(model, folder)
        options["generation_config"] = GenerationConfig.from_pretrained(folder)
    tokenizer, prompt = AutoTokenizer.from_pretrained(folder), json.loads((folder / "emorl.json").read_text())["prompt"]
    inputs = tokenizer([prompt.format(text=text) for text in texts], padding=True, return_tensors="pt")
    return [
        text.strip() for text in tokenizer.batch_decode(model.generate(**inputs, **options), skip_special_tokens=True)
    ]
