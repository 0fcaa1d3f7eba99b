"""The scorer against people's labels."""

import argparse
import json

from emorl import Scorer
from emorl.data import catalog
from emorl.evaluation.scorer import evaluate_scorer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--split", choices=["dev", "test"], default="dev")
parser.add_argument("--scorer", help="default: the shipped scorer")
arguments = parser.parse_args()

intensities, labels = (catalog.load(name)[arguments.split] for name in ("intensity", "emotions"))
print(json.dumps(evaluate_scorer(Scorer(arguments.scorer), intensities, labels), indent=2))
