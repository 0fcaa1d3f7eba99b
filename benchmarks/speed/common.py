"""What the contenders share."""

import json
import time

from emorl.styles import PAIRS, Style

STYLE = Style("sadness", 0.0)  # of the eight, the one whose rewrites are longest
BATCH = 32

# Multiplications a token in the linear layers, for the share of the machine's rate.
BART_SOURCE, BART_TARGET, BASE_ENCODER, GPT2 = 49.5e6, 88.1e6, 84.9e6, 123.5e6


def sentences(folder, split="test"):
    return json.loads((folder / "sentences.json").read_text())[split]


def mixed_targets(count):
    return [PAIRS[row % len(PAIRS)] for row in range(count)]


def timed(function):
    start = time.perf_counter()
    value = function()
    return value, time.perf_counter() - start


def result(count, seconds, note="", **multiplies):
    """`multiplies` counts, for each precision, those that the work needs: none for padding or repeats."""
    return {"count": count, "seconds": seconds, "note": note, "multiplies": multiplies}


def tokens(folder, texts):
    from tokenizers import Tokenizer

    return sum(map(len, Tokenizer.from_file(str(folder / "merged/tokenizer.json")).encode_batch(list(texts))))


def batches(items):
    return [items[start : start + BATCH] for start in range(0, len(items), BATCH)]
