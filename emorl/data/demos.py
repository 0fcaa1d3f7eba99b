"""The model-written demonstrations, and the model-labelled ratings, that ship in the package."""

import json
import zlib
from pathlib import Path
from typing import Any

from emorl.data.splits import Splits
from emorl.styles import PAIRS

DEV_EVERY = 40
_RATINGS_DEV_EVERY = 10


def _read(name: str) -> list[dict[str, Any]]:
    return list(map(json.loads, Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()))


def _split_in_turn(rows: list[dict[str, Any]]) -> Splits:
    splits: Splits = {"train": [], "dev": []}
    for number, row in enumerate(rows, 1):
        splits["train" if number % DEV_EVERY else "dev"].append(row)
    return splits


def read_demo_sources(file: str = "demos.jsonl") -> Splits:
    """One row a source sentence, with its rewrites. Split by source, so no pair leaks into dev."""
    return _split_in_turn([{"text": row.pop("source"), **row} for row in _read(file)])


def read_demos(file: str = "demos.jsonl") -> Splits:
    """One row a rewrite. A source may lack some of the eight."""
    return {
        split: [
            {"text": row["text"], "emotion": style.emotion, "intensity": style.intensity, "rewrite": rewrite}
            for row in rows
            for style in PAIRS
            if (rewrite := row.get(f"{style.emotion}_{style.strength}"))
        ]
        for split, rows in read_demo_sources(file).items()
    }


def read_reframes() -> Splits:
    return _split_in_turn(_read("reframe_demos.jsonl"))


def read_style_examples(*styles: str) -> list[dict[str, Any]]:
    return [row for row in _read("style_examples.jsonl") if row["emotion"] in styles]


def read_grave() -> Splits:
    """Posts about self-harm, a death or neither. Another model wrote the test rows, and saw none of the rest."""
    splits: Splits = {"train": [], "dev": [], "test": []}
    for row in _read("grave.jsonl"):
        splits[row.pop("split")].append(row)
    return splits


def read_corrections(file: str = "ratings.jsonl") -> Splits:
    """The raters' corrections, and the rewrites that they rated 5."""
    return {split: [row for row in rows if row["rating"] == 5] for split, rows in read_ratings(file).items()}


def read_ratings(file: str = "ratings.jsonl") -> Splits:
    """One row a rated rewrite. A rater's correction is a row rated 5, and is left out of dev as too easy to tell."""
    splits: Splits = {"train": [], "dev": []}
    for group in _read(file):
        split = "train" if zlib.crc32(group["text"].encode()) % _RATINGS_DEV_EVERY else "dev"
        rated, corrections = group.pop("rated"), group.pop("corrections", [])
        splits[split] += [{**group, "rewrite": text, "rating": rating, "corrected": False} for text, rating in rated]
        if split == "train":
            splits[split] += [{**group, "rewrite": text, "rating": 5, "corrected": True} for text in corrections]
    return splits
