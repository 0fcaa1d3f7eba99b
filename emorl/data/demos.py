"""The model-written demonstrations that ship in the package."""

import json
from pathlib import Path
from typing import Any

from emorl.styles import PAIRS

DEV_EVERY = 40


def read_demo_sources() -> dict[str, list[dict[str, Any]]]:
    """One row a source sentence, with its eight rewrites. Split by source, so no pair leaks into dev."""
    lines = Path(__file__).with_name("demos.jsonl").read_text(encoding="utf-8").splitlines()
    splits: dict[str, list[dict[str, Any]]] = {"train": [], "dev": []}
    for number, row in enumerate(map(json.loads, lines), 1):
        splits["train" if number % DEV_EVERY else "dev"].append({"text": row.pop("source"), **row})
    return splits


def read_demos() -> dict[str, list[dict[str, Any]]]:
    """One row a rewrite."""
    return {
        split: [
            {
                "text": row["text"],
                "emotion": style.emotion,
                "intensity": style.intensity,
                "rewrite": row[f"{style.emotion}_{style.strength}"],
            }
            for row in rows
            for style in PAIRS
        ]
        for split, rows in read_demo_sources().items()
    }
