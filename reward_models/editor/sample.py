"""Writes a sheet of a rewriter's own candidates, for someone to rate from 1 to 5 in its last column."""

import argparse
import random
from pathlib import Path

from emorl import Rewriter
from emorl.data.table_files import read_table
from emorl.data.tables import table_of_lines
from emorl.data.training_tables import training_rows
from emorl.inference.generator import Request
from emorl.rewards.facts import broken_fact
from emorl.rewards.guards import stutters
from emorl.styles import Style

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sources", type=Path, help="a table with a text column")
parser.add_argument("sheet", type=Path, help="a new .csv, .tsv or .jsonl file")
parser.add_argument("--model", help="default: the shipped rewriter")
parser.add_argument("--styles", type=int, default=1, help="how many to draw for each source")
parser.add_argument("--candidates", type=int, default=4, help="for each source and style")
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

rewriter, shuffler = Rewriter(arguments.model), random.Random(arguments.seed)
requests = [
    Request(row["text"], style, attempt, arguments.seed)
    for row in training_rows(read_table(arguments.sources, "text"), ["text"])
    for style in shuffler.sample(rewriter.styles, arguments.styles)
    for attempt in range(arguments.candidates)
]
# What the guards catch needs no reader.
rows = list(
    dict.fromkeys(
        (request.text, Style.parse(request.style), found.text)
        for request, found in zip(requests, rewriter.generator(requests), strict=True)
        if not (found.failure or broken_fact(request.text, found.text) or stutters(request.text, found.text))
    )
)
columns = {
    "emotion": [style.emotion for _, style, _ in rows],
    "intensity": [style.strength for _, style, _ in rows],
    "rewrite": [rewrite for _, _, rewrite in rows],
    "rating": [""] * len(rows),
}
with arguments.sheet.open("x", encoding="utf-8", newline="") as file:
    file.write(table_of_lines("", [text for text, _, _ in rows], "text").render(arguments.sheet.suffix, columns))
