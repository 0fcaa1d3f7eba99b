"""The editor against ratings that it did not learn from."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from statistics import fmean
from typing import Any

from emorl.models.editor import Editor
from emorl.styles import Style

KEPT_FROM = 4


def evaluate_editor(editor: Editor, rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """How often it prefers the better rated of two rewrites of one source and target."""
    styles = list(map(Style.of, rows))
    scores = editor([row["text"] for row in rows], [row["rewrite"] for row in rows], styles).tolist()
    groups = defaultdict(list)
    for row, style, score in zip(rows, styles, scores, strict=True):
        groups[row["text"], style].append((score, row["rating"]))
    pairs = [(a, b) for group in groups.values() for a, b in permutations(group, 2) if a[1] > b[1]]
    right = [a[0] > b[0] for a, b in pairs]
    decisive = [a[0] > b[0] for a, b in pairs if a[1] >= KEPT_FROM > b[1]]
    return {
        "pairs": len(right),
        "pair_accuracy": fmean(right) if right else None,
        "kept_against_rejected": fmean(decisive) if decisive else None,
        "kept_at_random": fmean(fmean(rating >= KEPT_FROM for _, rating in group) for group in groups.values()),
        "kept_first_choice": fmean(max(group, key=lambda each: each[0])[1] >= KEPT_FROM for group in groups.values()),
    }
