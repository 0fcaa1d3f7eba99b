"""Reframes PPF's held-out texts, as input for `emorl evaluate`. A run's folder is decoded greedily, with no checks."""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from emorl import Reframer
from emorl.data import catalog
from emorl.inference.generator import Request
from emorl.styles import REFRAMING

ENDINGS = {"copy": "", "suffix": " But I'm sure it will be great."}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("system", help="a reframer stage's folder, or shipped, copy or suffix")
parser.add_argument("output", type=Path, help="a .jsonl file")
parser.add_argument("--split", choices=["dev", "test"], default="dev")
arguments = parser.parse_args()

rows = catalog.load("ppf")[arguments.split].to_list()
if arguments.system in ENDINGS:
    texts = [row["text"] + ENDINGS[arguments.system] for row in rows]
elif arguments.system == "shipped":
    start, records = time.perf_counter(), Reframer(progress=True).reframe_records([row["text"] for row in rows])
    texts = [record.rewrite for record in records]
    print(f"{len(rows) / (time.perf_counter() - start):.1f} a second;", Counter(record.status for record in records))
else:
    found = Reframer(arguments.system).generator([Request(row["text"], REFRAMING.name) for row in rows])
    texts = [candidate.text for candidate in found]
    print(f"{sum(bool(candidate.failure) for candidate in found)} of {len(rows)} were cut off, empty or too long")
with arguments.output.open("x", encoding="utf-8") as output:
    for row, text in zip(rows, texts, strict=True):
        print(json.dumps({**row, "rewrite": text}), file=output)
