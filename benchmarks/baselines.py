"""Writes what the rewriter is compared with, as input for `emorl evaluate --judge`."""

import argparse
import copy
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from emorl.data import catalog
from emorl.models.batching import length_batches
from emorl.models.loading import load_model
from emorl.styles import PAIRS, Style
from emorl.training.settings import has_fast_bfloat16

PROMPTED_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SHOTS = 3
FEELINGS = {
    "anger-low": "a little annoyed",
    "anger-high": "furious",
    "fear-low": "a little nervous",
    "fear-high": "terrified",
    "joy-low": "rather pleased",
    "joy-high": "overjoyed",
    "sadness-low": "a little sad",
    "sadness-high": "heartbroken",
}
Rewrite = Callable[[list[str], Style], list[str]]


def with_phrase(texts: list[str], style: Style) -> list[str]:
    return [f"{text} I am {FEELINGS[style.name]}{'!' if style.intensity else '.'}" for text in texts]


def _said(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def prompted() -> Rewrite:
    """Greedy, in batches, with the shots computed once for each style. CTranslate2's int8 form writes nonsense."""
    model = load_model(AutoModelForCausalLM, PROMPTED_MODEL, dtype="bfloat16" if has_fast_bfloat16(True) else "float32")
    tokenizer = AutoTokenizer.from_pretrained(PROMPTED_MODEL)
    examples = catalog.load("plain-demos")["train"].to_list()

    @torch.no_grad()
    def rewrite(texts: list[str], style: Style) -> list[str]:
        # Given only as a system message, the task is mostly ignored.
        task = (
            f"Change this sentence so that it clearly expresses {style.emotion}: someone in it is"
            f" {FEELINGS[style.name]}. Remove other emotions. Keep the facts.\nSentence:"
        )
        turns = []
        for shot in [row for row in examples if Style.of(row) == style][:SHOTS]:
            turns += [_said("user", f"{task} {shot['text']}"), _said("assistant", shot["rewrite"])]
        chats = [[*turns, _said("user", f"{task} {text}")] for text in texts]
        prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True).input_ids
        shots = os.path.commonprefix(prompts)  # noqa: RUF071
        read = model(torch.tensor([shots]), logits_to_keep=1).cache
        asked = [ids[len(shots) :] for ids in prompts]
        answers = {}
        for batch in length_batches(asked, 420):
            own = tokenizer.pad({"input_ids": [asked[n] for n in batch]}, padding_side="left", return_tensors="pt")
            shared, cache = torch.tensor([shots] * len(batch)), copy.deepcopy(read)
            cache.batch_repeat_interleave(len(batch))
            ids = torch.cat([shared, own.input_ids], 1)
            mask = torch.cat([torch.ones_like(shared), own.attention_mask], 1)
            limit = own.input_ids.shape[1] + 8
            found = model.generate(ids, attention_mask=mask, cache=cache, do_sample=False, max_new_tokens=limit)
            answers.update(
                zip(batch, tokenizer.batch_decode(found[:, ids.shape[1] :], skip_special_tokens=True), strict=True)
            )
        return [answers[n].strip() for n in range(len(texts))]

    return rewrite


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("system", choices=["copy", "phrase", "prompted", "demonstrations"])
parser.add_argument("output", type=Path, help="a .jsonl file")
parser.add_argument("--sentences", type=int, default=60)
arguments = parser.parse_args()

own_sources = arguments.system == "demonstrations"
sources = catalog.load("demo-sources")["dev"] if own_sources else catalog.load("sources")["test"]
rows = sources.to_list()[: arguments.sentences]
systems: dict[str, Callable[[], Rewrite]] = {
    "copy": lambda: lambda texts, _: texts,
    "phrase": lambda: with_phrase,
    "prompted": prompted,
    "demonstrations": lambda: lambda _, style: [row[style.name.replace("-", "_")] for row in rows],
}
system = systems[arguments.system]()
with arguments.output.open("x", encoding="utf-8") as output:
    for style in PAIRS:
        start = time.perf_counter()
        for row, text in zip(rows, system([row["text"] for row in rows], style), strict=True):
            source = {"text": row["text"], "source_emotion": row["source_emotion"]}
            target = {"emotion": style.emotion, "intensity": style.strength}
            print(json.dumps({**source, **target, "rewrite": text}), file=output, flush=True)
        print(f"{style.name}: {len(rows) / (time.perf_counter() - start):.2f} rewrites a second", flush=True)
