"""Rewrites held-out sentences in each of a model's styles, as input for `emorl evaluate`."""

import argparse
import json
from pathlib import Path

from emorl import Rewriter
from emorl.data import catalog
from emorl.data.splits import take
from emorl.data.table_files import read_table
from emorl.data.training_tables import training_rows
from emorl.inference.goal import DEFAULT_BEST_OF
from emorl.styles import Style

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("output", type=Path, help="a .jsonl file")
parser.add_argument("--dataset", default="sources", help="a name, or a table with a text column")
parser.add_argument("--split", choices=["dev", "test"], default="dev")
parser.add_argument("--sentences", type=int, help="only so many, for each style")
parser.add_argument("--model", help="default: the shipped rewriter")
parser.add_argument("--styles", nargs="+", help="default: all that the model has")
parser.add_argument("--warm-start", action="store_true", help="leave out the RL adapters")
parser.add_argument("--best-of", type=int, default=DEFAULT_BEST_OF)
parser.add_argument("--precision", default="auto")
arguments = parser.parse_args()

rewriter = Rewriter(arguments.model, precision=arguments.precision, progress=True)
if arguments.warm_start:
    rewriter.saved.styles = dict.fromkeys(rewriter.styles)
if arguments.dataset in catalog.NAMES:
    rows = catalog.load(arguments.dataset)[arguments.split].to_list()
else:
    rows = training_rows(read_table(Path(arguments.dataset), "text"), ["text"], ["emotion"])
if arguments.dataset != "sources":  # whose first rows are a fair sample as they are
    rows = take(rows, len(rows))
with arguments.output.open("x", encoding="utf-8") as output:
    for style in map(Style.parse, arguments.styles or rewriter.styles):
        # A sentence that is labelled with the target would need no rewriting.
        sources = [row for row in rows if style.emotion not in (row.get("emotion"), row.get("sentiment"))]
        sources = sources[: arguments.sentences]
        texts = [source["text"] for source in sources]
        records = rewriter.rewrite_records(texts, style.emotion, style.intensity, arguments.best_of, scores=False)
        for source, record in zip(sources, records, strict=True):
            target = {"emotion": style.emotion, "intensity": style.strength}
            print(json.dumps({**source, **target, "rewrite": record.rewrite, "status": record.status}), file=output)
