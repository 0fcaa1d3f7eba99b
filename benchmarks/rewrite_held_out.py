"""Rewrites the held-out sentences eight ways, as input for `emorl evaluate`."""

import argparse
import json
from pathlib import Path

from emorl import Rewriter
from emorl.data import catalog
from emorl.inference.goal import DEFAULT_BEST_OF
from emorl.styles import PAIRS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("output", type=Path, help="a .jsonl file")
parser.add_argument("--split", choices=["dev", "test"], default="dev")
parser.add_argument("--sentences", type=int, help="only the first so many")
parser.add_argument("--model", help="default: the shipped rewriter")
parser.add_argument("--warm-start", action="store_true", help="leave out the RL adapters")
parser.add_argument("--best-of", type=int, default=DEFAULT_BEST_OF)
parser.add_argument("--precision", default="auto")
arguments = parser.parse_args()

rewriter = Rewriter(arguments.model, precision=arguments.precision, progress=True)
if arguments.warm_start:
    rewriter.saved.styles = dict.fromkeys(rewriter.styles)
sources = catalog.load("sources")[arguments.split].to_list()[: arguments.sentences]
with arguments.output.open("x", encoding="utf-8") as output:
    for style in PAIRS:
        texts = [source["text"] for source in sources]
        records = rewriter.rewrite_records(texts, style.emotion, style.intensity, arguments.best_of, scores=False)
        for source, record in zip(sources, records, strict=True):
            target = {"emotion": style.emotion, "intensity": style.strength}
            print(json.dumps({**source, **target, "rewrite": record.rewrite, "status": record.status}), file=output)
