"""A user's table, or a chunk of one: reading its columns, and writing it with more."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from emorl.errors import InputError
from emorl.styles import parse_intensity

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Value = TypeVar("Value")


def canonical(name: str) -> str:
    return name.strip().lower()


def _as_text(cell: Any) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell, ensure_ascii=False)


def _rating(cell: str) -> int:
    if not re.fullmatch(r"[1-5]([.,]0+)?", cell.strip()):
        raise InputError(f"a rating must be a whole number from 1 to 5, not {cell!r}")
    return int(cell.strip()[0])


@dataclass
class Table:
    """Rows of cells as they were typed. Columns are looked up whatever their case."""

    name: str
    columns: list[str]
    rows: list[dict[int, Any]]  # by column number, since headers may repeat or be blank
    line_numbers: list[int]
    delimiter: str = ","

    def has(self, column: str) -> bool:
        return canonical(column) in map(canonical, self.columns)

    def read(self, column: str, parse: Callable[[str], Value]) -> list[Value]:
        """A column's cells through `parse`, whose errors get the line number."""
        found = [i for i, name in enumerate(self.columns) if canonical(name) == canonical(column)]
        if len(found) != 1:
            problem = "more than one column" if found else "no column"
            raise InputError(f"{self.name} has {problem} {column!r}; its columns are: {', '.join(self.columns)}")
        values = []
        for row, line in zip(self.rows, self.line_numbers, strict=True):
            with self.naming_line(line):
                values.append(parse(_as_text(row.get(found[0]))))
        return values

    @contextmanager
    def naming_line(self, line: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.name}, line {line}: {error}") from error

    def records(self, columns: Sequence[str]) -> list[dict[str, Any]]:
        """The named columns of each row that has a text, for training."""
        parsers: dict[str, Callable[[str], Any]] = {
            "emotion": canonical,
            "intensity": parse_intensity,
            "rating": _rating,
        }
        cells = [self.read(column, parsers.get(column, str.strip)) for column in columns]
        return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True) if row[0]]

    def check_writable(self, suffix: str, added: Sequence[str]) -> None:
        """Refuses an output in which one column would hide another."""
        if taken := [column for column in added if self.has(column)]:
            raise InputError(f"{self.name} already has a column {taken[0]!r}; rename or remove it")
        if suffix == ".jsonl" and len(set(self.columns)) < len(self.columns):
            raise InputError(f"{self.name} repeats a column name, which .jsonl cannot hold; write .csv instead")

    def render(self, suffix: str, added: dict[str, list[Any]], header: bool = True) -> str:
        """The table with the columns `added`, in the format of `suffix`."""
        output = io.StringIO()
        if suffix == ".jsonl":
            for number, row in enumerate(self.rows):
                record = {self.columns[i]: cell for i, cell in row.items()}
                record |= {name: cells[number] for name, cells in added.items()}
                print(json.dumps(record, ensure_ascii=False), file=output)
            return output.getvalue()
        writer = csv.writer(output, delimiter="\t" if suffix == ".tsv" else self.delimiter.replace("\t", ","))
        if header:
            writer.writerow([*self.columns, *added])
        for number, row in enumerate(self.rows):
            kept = [_as_text(row.get(i)) for i in range(len(self.columns))]
            writer.writerow(kept + [_defused(cells[number]) for cells in added.values()])
        return output.getvalue()


def _defused(cell: Any) -> Any:
    """Keeps a spreadsheet from running a generated cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def table_of_lines(name: str, lines: list[str], column: str, first_line: int = 1) -> Table:
    return Table(name, [column], [{0: line} for line in lines], list(range(first_line, first_line + len(lines))))
