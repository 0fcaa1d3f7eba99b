"""A user's table, or a chunk of one: reading its columns, and writing it with more."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from emorl.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx")
HEADER_SEARCH_ROWS = 20
_FORMULA = re.compile(r"(?![-+]\d+(?:[.,]\d+)?$)\s*[-=+@]|[\t\r]")  # a signed number is none

Added = dict[str, list[Any]]  # cells by column; None leaves a cell as it is


class _Uncomputed(str):
    """Blank, and told apart by its identity."""


UNCOMPUTED = _Uncomputed()  # a workbook's formula that has no value yet


def canonical(name: str) -> str:
    return name.strip().lower()


def as_text(cell: Any) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell, ensure_ascii=False)


class Origin(NamedTuple):
    """Where in a workbook a table lies."""

    content: bytes
    sheet: str
    header_row: int


@dataclass
class Table:
    """Rows of cells as they were typed. Columns are looked up whatever their case."""

    name: str
    columns: list[str]
    rows: list[dict[int, Any]]  # by column number, since headers may repeat or be blank
    line_numbers: list[int]
    delimiter: str | None = None  # of the .csv or .tsv that it came from
    origin: Origin | None = None

    def has(self, column: str) -> bool:
        return canonical(column) in map(canonical, self.columns)

    def position(self, column: str) -> int:
        found = [i for i, name in enumerate(self.columns) if canonical(name) == canonical(column)]
        if len(found) != 1:
            problem = "more than one column" if found else "no column"
            raise InputError(f"{self.name} has {problem} {column!r}; its columns are: {', '.join(self.columns)}")
        return found[0]

    def read[Value](self, column: str, parse: Callable[[str], Value]) -> list[Value]:
        """A column's cells through `parse`, whose errors get the line number."""
        position = self.position(column)
        values = []
        for row, line in zip(self.rows, self.line_numbers, strict=True):
            with self.naming_line(line):
                if row.get(position) is UNCOMPUTED:
                    raise InputError(f"{column} is a formula with no value yet; save the file in a spreadsheet program")
                values.append(parse(as_text(row.get(position))))
        return values

    @contextmanager
    def naming_line(self, line: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.name}, line {line}: {error}") from error

    def check_writable(self, suffix: str, added: Sequence[str], resuming: bool = False) -> None:
        """Refuses an output in which one column would hide another."""
        is_partly_filled = self.has(added[0])
        if (taken := [column for column in added if self.has(column)]) and not (resuming and is_partly_filled):
            advice = "rename or remove it" + ", or add --resume to fill its empty cells" * is_partly_filled
            raise InputError(f"{self.name} already has a column {taken[0]!r}; {advice}")
        if suffix == ".jsonl" and len(set(self.columns)) < len(self.columns):
            raise InputError(f"{self.name} repeats a column name, which .jsonl cannot hold; write .csv instead")

    def followed_by(self, other: Table, start: int) -> Table:
        """With the other's rows from `start` on, each cell under the column of its name."""
        columns, places = list(self.columns), []
        for name in other.columns:
            names = canonical(name), canonical(_defused(name))
            same = [i for i, own in enumerate(columns) if canonical(own) in names and i not in places]
            places.append(same[0] if same else len(columns))
            columns += [] if same else [name]
        rows = self.rows + [{places[i]: cell for i, cell in row.items()} for row in other.rows[start:]]
        lines = self.line_numbers + other.line_numbers[start:]
        # What was safe text in the other's format must not become a formula in this one.
        return replace(
            self, columns=columns, rows=rows, line_numbers=lines, delimiter=other.delimiter and self.delimiter
        )

    def render(self, suffix: str, added: Added, header: bool = True) -> str:
        """The table with the cells `added`, in the format of `suffix`."""
        columns = [*self.columns, *(name for name in added if not self.has(name))]
        places = [self.position(name) if self.has(name) else columns.index(name) for name in added]
        new_rows = [
            {
                place: cells[number]
                for place, cells in zip(places, added.values(), strict=True)
                if cells[number] is not None
            }
            for number in range(len(self.rows))
        ]
        output = io.StringIO()
        if suffix == ".jsonl":
            for row, new in zip(self.rows, new_rows, strict=True):
                print(
                    json.dumps({columns[i]: cell for i, cell in (row | new).items()}, ensure_ascii=False), file=output
                )
            return output.getvalue()
        writer = csv.writer(output, delimiter="\t" if suffix == ".tsv" else (self.delimiter or ",").replace("\t", ","))
        own = as_text if self.delimiter else _defused  # a cell of a .csv or .tsv is no more a formula than it was
        if header:
            writer.writerow(map(own, columns))
        for row, new in zip(self.rows, new_rows, strict=True):
            writer.writerow(_defused(new[i]) if i in new else own(row.get(i)) for i in range(len(columns)))
        return output.getvalue()


def _defused(cell: Any) -> str:
    """Keeps a spreadsheet from running a text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else as_text(cell)


def table_of_lines(name: str, lines: list[str], column: str, first_line: int = 1) -> Table:
    return Table(name, [column], [{0: line} for line in lines], list(range(first_line, first_line + len(lines))))
