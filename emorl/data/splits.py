"""Splitting corpora so that no held-out sentence is trained on."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

Row = dict[str, Any]
Splits = dict[str, list[Row]]


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in case, spacing, punctuation, handles and links."""
    return re.sub(r"@\w+|https?://\S+|[\W_]", "", text.lower())


def stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(fingerprint(text).encode()).digest()[:8], "big")


def split_by_text(rows: Iterable[Row]) -> Splits:
    """75% train, 10% dev and 15% test. A sentence lands in the same split whichever corpus it comes from."""
    splits: Splits = {"train": [], "dev": [], "test": []}
    for row in distinct(rows):
        percentile = stable_hash(row["text"]) % 100
        splits["train" if percentile < 75 else "dev" if percentile < 85 else "test"].append(row)
    return splits


def distinct(rows: Iterable[Row]) -> list[Row]:
    return list({fingerprint(row["text"]): row for row in rows}.values())


def take(rows: Iterable[Row], count: int) -> list[Row]:
    """A fixed sample of distinct texts, in a fixed shuffled order."""
    return sorted(distinct(rows), key=lambda row: stable_hash(row["text"]))[:count]


def without(rows: Iterable[Row], held_out: Iterable[Row], columns: tuple[str, ...] = ("text",)) -> list[Row]:
    def key(row: Row) -> frozenset[str]:
        return frozenset(fingerprint(row[column]) for column in columns)

    taken = set(map(key, held_out))
    return [row for row in rows if key(row) not in taken]


def hold_out_a_tenth(rows: list[Row]) -> Splits:
    """Splits a user's rows by sentence. However few they are, one sentence is held out."""
    train = without(rows, take(rows, max(len(distinct(rows)) // 10, 1)))
    return {"train": train, "dev": without(rows, train)}


def remove_overlaps(splits: Splits, columns: tuple[str, ...] = ("text",)) -> Splits:
    """Drops from train what dev or test has, and from dev what test has. Test stays as published."""
    cleaned: Splits = {}
    for name in ("test", "dev", "train"):
        if name in splits:
            cleaned[name] = without(splits[name], (row for rows in cleaned.values() for row in rows), columns)
    return dict(reversed(cleaned.items()))
