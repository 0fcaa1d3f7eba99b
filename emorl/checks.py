"""Checking the texts and numbers that a user gives."""

import re
from collections.abc import Iterable
from typing import Any

from emorl.errors import InputError

MAX_TEXT_CHARACTERS = 100_000


def check_text(text: Any) -> str:
    if not isinstance(text, str):
        raise InputError(f"a text must be a string, not {type(text).__name__}")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"a text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"the text {text[:40]!r} is not valid Unicode")
    return text


def check_texts(texts: Iterable[str]) -> list[str]:
    return [check_text(text) for text in ([texts] if isinstance(texts, str) else texts)]


def for_each_row(name: str, value: Any, rows: int) -> list[Any]:
    values = [value] * rows if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if len(values) != rows:
        raise InputError(f"{name} has {len(values)} values for {rows} texts")
    return values


def check_count(name: str, value: object, most: int | None = None) -> None:
    if not isinstance(value, int) or value < 1 or (most and value > most):
        raise InputError(f"{name} must be a whole number {f'from 1 to {most}' if most else 'above 0'}, not {value!r}")
