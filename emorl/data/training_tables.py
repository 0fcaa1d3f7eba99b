"""A user's table as rows to train on: what each column must hold."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any
from unicodedata import normalize

from emorl.data.documents import as_plain_text
from emorl.data.splits import Row
from emorl.data.tables import Table, canonical
from emorl.errors import InputError, unknown_name
from emorl.styles import SENTIMENTS, parse_intensity


def _label(cell: str) -> str:
    """Any name may be a label, so a stray full stop would make a new one."""
    if not (label := canonical(normalize("NFKC", cell)).rstrip(".")):
        raise InputError("the emotion is blank; label a text of no style neutral")
    return label


def _rating(cell: str) -> int:
    if not re.fullmatch(r"[1-5]([.,]0+)?", cell.strip()):
        raise InputError(f"a rating must be a whole number from 1 to 5, not {cell!r}")
    return int(cell.strip()[0])


def _similarity(cell: str) -> float:
    if not re.fullmatch(r"[0-4]([.,]\d+)?|5([.,]0+)?", cell.strip()):
        raise InputError(f"a similarity must be a number from 0 to 5, not {cell!r}")
    return float(cell.replace(",", "."))


def _sentiment(cell: str) -> str:
    if canonical(cell) not in SENTIMENTS:
        raise unknown_name("sentiment", cell, SENTIMENTS)
    return canonical(cell)


def _filled(column: str, cell: str) -> str:
    if not cell.strip():
        raise InputError(f"the {column} is blank")
    return as_plain_text(cell)


def _unless_blank[Value](parse: Callable[[str], Value], cell: str) -> Value | None:
    return parse(cell) if cell.strip() else None


_PARSERS: dict[str, Callable[[str], Any]] = {
    "emotion": _label,
    "intensity": parse_intensity,
    "rating": _rating,
    "similarity": _similarity,
    "sentiment": _sentiment,
    "strategies": lambda cell: re.findall(r"[^\W\d]+", cell.lower().replace("-", "_")),
}


def training_rows(table: Table, columns: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The named columns of each row that has the first of them. A blank or missing optional cell is None."""
    texts = table.read(columns[0], str.strip)
    table = replace(table, rows=[*compress(table.rows, texts)], line_numbers=[*compress(table.line_numbers, texts)])
    parsers = {column: _PARSERS.get(column, partial(_filled, column)) for column in (*columns, *optional)}
    cells = [table.read(column, parsers[column]) for column in columns]
    for column in optional:
        parse = partial(_unless_blank, parsers[column])
        cells.append(table.read(column, parse) if table.has(column) else [None] * len(table.rows))
    return [dict(zip([*columns, *optional], row, strict=True)) for row in zip(*cells, strict=True)]
