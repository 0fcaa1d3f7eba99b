"""The emotion paper's human evaluation: a blind sheet of its four questions, and its Table 8 from filled sheets."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from emorl.errors import InputError
from emorl.styles import Style

SCALES = {"meaning": (1, 5), "grammar": (1, 5), "transfer": (1, 5), "intensity": (0, 100)}
Answers = Mapping[str, Mapping[str, float]]  # one rater's: by item, then by question


@dataclass(frozen=True)
class Item:
    text: str
    style: Style
    rewrite: str

    @property
    def id(self) -> str:
        """From what a rater sees alone, so it gives nothing away. The letter keeps it text in a spreadsheet."""
        return "r" + hashlib.sha256(repr((self.text, self.style.emotion, self.rewrite)).encode()).hexdigest()[:10]


def parse_answer(question: str, cell: str) -> float | None:
    """None for a blank."""
    if not cell.strip():
        return None
    least, most = SCALES[question]
    try:
        answer = float(cell.replace(",", "."))
    except ValueError:
        answer = -1
    if not least <= answer <= most:
        raise InputError(f"{question} must be a number from {least} to {most}, not {cell!r}")
    return answer


def blind_order(items: Sequence[Item], sources: int | None, seed: int) -> list[Item]:
    """The rewrites of one source and emotion stand together, shuffled. `sources` caps those of each emotion."""
    groups: dict[tuple[str, str], dict[str, Item]] = defaultdict(dict)
    for item in sorted(items, key=lambda item: item.id):
        groups[item.style.emotion, item.text][item.id] = item
    chance, chosen = random.Random(seed), []
    for emotion in sorted({emotion for emotion, _ in groups}):
        own = [list(group.values()) for key, group in groups.items() if key[0] == emotion]
        chosen += chance.sample(own, min(sources or len(own), len(own)))
    return [item for group in chance.sample(chosen, len(chosen)) for item in chance.sample(group, len(group))]


def mean_ratings(items: Sequence[Item], raters: Sequence[Answers]) -> dict[str, dict[str, Any]]:
    """For each style, how many of its items were rated, and the mean over items of their mean answer."""
    table = {}
    for name in sorted({item.style.name for item in items}):
        ids = {item.id for item in items if item.style.name == name}
        row: dict[str, Any] = {"rated": sum(any(rater.get(id_) for rater in raters) for id_ in ids)}
        for question in SCALES:
            given = ([rater[id_][question] for rater in raters if question in rater.get(id_, ())] for id_ in ids)
            means = [fmean(answers) for answers in given if answers]
            row[question] = fmean(means) if means else None
        table[name] = row
    return table


def agreement(raters: Sequence[Answers], question: str) -> float | None:
    """Krippendorff's alpha on an interval scale. None unless some item has two answers, and answers differ."""
    from nltk.metrics import AnnotationTask, interval_distance

    by_item = defaultdict(list)
    for number, rater in enumerate(raters):
        for id_, answers in rater.items():
            if question in answers:
                by_item[id_].append((number, id_, answers[question]))
    shared = [answer for answers in by_item.values() if len(answers) > 1 for answer in answers]
    if len({value for _, _, value in shared}) < 2:
        return None
    return AnnotationTask(shared, interval_distance).alpha()
