"""Whether a rewrite succeeds, by a judge that gave no reward."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from emorl.evaluation.emotion import Measured
from emorl.rewards.facts import lost_name_or_number
from emorl.rewards.guards import stutters

MIN_SIMILARITY, MAX_EXTRA_LOSS, MAX_EXTRA_WORDS = 0.65, 0.8, 8


def judged_figures(rows: Sequence[Measured], judge: Any) -> dict[str, Any]:
    before, after = (judge.emotions([getattr(row, side) for row in rows]) for side in ("source", "rewrite"))
    neutral = [number for number, emotions in enumerate(before) if emotions[0] == "neutral"]
    entailed = judge.entails([rows[n].rewrite for n in neutral], [rows[n].source for n in neutral])
    changed_meaning = {number for number, holds in zip(neutral, entailed, strict=True) if not holds}
    checks = [
        {
            "emotion": after[number][0] == row.style.emotion and bool(row.rewrite.strip()),
            "similarity": row.similarity >= MIN_SIMILARITY,
            "fluency": row.loss - row.source_loss <= MAX_EXTRA_LOSS,
            "names_and_numbers": not lost_name_or_number(row.source, row.rewrite),
            "stutter": not stutters(row.source, row.rewrite),
            "length": len(row.rewrite.split()) - len(row.source.split()) <= MAX_EXTRA_WORDS,
            "entailment": number not in changed_meaning,
        }
        for number, row in enumerate(rows)
    ]
    by_pair = defaultdict(list)
    for row, passed in zip(rows, checks, strict=True):
        by_pair[row.style.name].append(passed["emotion"])
    old_emotion_gone = [
        old not in now
        for row, (old, *_), now in zip(rows, before, after, strict=True)
        if old not in ("neutral", row.style.emotion)
    ]
    return {
        "success": fmean(all(passed.values()) for passed in checks),
        "judge_accuracy": fmean(passed["emotion"] for passed in checks),
        "judge_accuracy_by_pair": {name: fmean(by_pair[name]) for name in sorted(by_pair)},
        "old_emotion_gone": fmean(old_emotion_gone) if old_emotion_gone else None,
        "failures": {name: fmean(not passed[name] for passed in checks) for name in checks[0]},
    }
