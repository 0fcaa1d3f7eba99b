"""Rank correlation between five settings of the dial and the scorer's intensity, with some ladders to read."""

import argparse
from statistics import fmean

from scipy.stats import spearmanr

from emorl import Rewriter
from emorl.data import catalog
from emorl.styles import EMOTIONS

LEVELS = [0, 0.25, 0.5, 0.75, 1]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--split", choices=["dev", "test"], default="dev")
parser.add_argument("--sentences", type=int, default=48)
arguments = parser.parse_args()

rewriter, correlations = Rewriter(), []
for number, text in enumerate(catalog.load("sources")[arguments.split]["text"][: arguments.sentences]):
    ladder = rewriter.rewrite_records([text] * len(LEVELS), EMOTIONS[number % len(EMOTIONS)], LEVELS)
    found = [record.intensity for record in ladder]
    correlations.append(spearmanr(LEVELS, found).statistic if len(set(found)) > 1 else 0)
    if number < 6:
        print(text, *(f"  {record.intensity:.2f} {record.rewrite}" for record in ladder), sep="\n")
print(f"mean rank correlation: {fmean(correlations):.3f}")
