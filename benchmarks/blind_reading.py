"""A blind, shuffled reading of several systems' rewrites of the same sentences.

Prints the sheet for a reader or, given the reader's ratings, the share of each system's rewrites that were kept.
"""

import argparse
import json
import random
from pathlib import Path

INSTRUCTIONS = """You are an editor. Each line has a number, a target, a source and a rewrite. Rate each rewrite:
5: natural, plainly in the target emotion at about that intensity, and the same event.
4: you would keep it as it is, though it is plain or slightly stiff.
3: it needs an edit: a bolted-on label, unidiomatic wording, the old emotion left in, or too little of the new one.
2: clearly faulty: ungrammatical, repetitive, contradictory, a changed fact, or not in the emotion.
1: nonsense.
Judge each line alone. Answer with one line for each: its number, a space and the rating.
"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("systems", type=Path, nargs="+", help="files from rewrite_held_out.py, over the same sentences")
parser.add_argument("--rows", type=int, default=100, help="rewrites from each system")
parser.add_argument("--ratings", type=Path)
arguments = parser.parse_args()

shuffler, sampled = random.Random(0), {}
for path in arguments.systems:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    sampled[path] = [
        f"{row['emotion']}-{row['intensity']} | {row['text']} | {row['rewrite']}"
        for row in random.Random(0).sample(rows, arguments.rows)
    ]
# A rewrite that several systems give is read once, so that it gets one rating.
sheet = sorted({line for lines in sampled.values() for line in lines})
shuffler.shuffle(sheet)

if arguments.ratings:
    ratings = dict(map(int, line.split()) for line in arguments.ratings.read_text().splitlines())
    for path, lines in sampled.items():
        given = [ratings[sheet.index(line) + 1] for line in lines]
        print(f"{path}: kept {sum(r >= 4 for r in given) / len(given):.0%}, mean rating {sum(given) / len(given):.2f}")
else:
    print(INSTRUCTIONS, *(f"{number} | {line}" for number, line in enumerate(sheet, 1)), sep="\n")
