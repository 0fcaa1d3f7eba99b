"""Users' tables: `.csv`, `.tsv` and `.jsonl`."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from emorl.errors import InputError
from emorl.files import read_user_text
from emorl.styles import parse_intensity

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl")
_HEADER_SEARCH_ROWS = 20
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Value = TypeVar("Value")


def _canonical(name: str) -> str:
    return name.strip().lower()


def _as_text(cell: Any) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell, ensure_ascii=False)


@dataclass
class Table:
    """Rows of cells as they were typed. Columns are looked up whatever their case."""

    name: str
    columns: list[str]
    rows: list[dict[int, Any]]  # by column number, since headers may repeat or be blank
    line_numbers: list[int]
    delimiter: str = ","

    def has(self, column: str) -> bool:
        return _canonical(column) in map(_canonical, self.columns)

    def read(self, column: str, parse: Callable[[str], Value]) -> list[Value]:
        """A column's cells through `parse`, whose errors get the line number."""
        found = [i for i, name in enumerate(self.columns) if _canonical(name) == _canonical(column)]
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
        parsers: dict[str, Callable[[str], Any]] = {"emotion": _canonical, "intensity": parse_intensity}
        cells = [self.read(column, parsers.get(column, str.strip)) for column in columns]
        return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True) if row[0]]

    def check_writable(self, suffix: str, added: Sequence[str]) -> None:
        """Refuses an output in which one column would hide another."""
        if taken := [column for column in added if self.has(column)]:
            raise InputError(f"{self.name} already has a column {taken[0]!r}; rename or remove it")
        if suffix == ".jsonl" and len(set(self.columns)) < len(self.columns):
            raise InputError(f"{self.name} repeats a column name, which .jsonl cannot hold; write .csv instead")

    def render(self, suffix: str, added: dict[str, list[Any]]) -> str:
        """The table with the columns `added`, in the format of `suffix`."""
        output = io.StringIO()
        if suffix == ".jsonl":
            for number, row in enumerate(self.rows):
                record = {self.columns[i]: cell for i, cell in row.items()}
                record |= {name: cells[number] for name, cells in added.items()}
                print(json.dumps(record, ensure_ascii=False), file=output)
            return output.getvalue()
        writer = csv.writer(output, delimiter="\t" if suffix == ".tsv" else self.delimiter.replace("\t", ","))
        writer.writerow([*self.columns, *added])
        for number, row in enumerate(self.rows):
            kept = [_as_text(row.get(i)) for i in range(len(self.columns))]
            writer.writerow(kept + [_defused(cells[number]) for cells in added.values()])
        return output.getvalue()


def _defused(cell: Any) -> Any:
    """Keeps a spreadsheet from running a generated cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def table_of_lines(name: str, lines: list[str], column: str) -> Table:
    return Table(name, [column], [{0: line} for line in lines], list(range(1, len(lines) + 1)))


def read_table(path: Path, text_column: str) -> Table:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"{path} is not a table; the formats are {', '.join(TABLE_SUFFIXES)}")
    content = read_user_text(path)
    if not content.strip():
        raise InputError(f"{path} is empty")
    return (
        _read_jsonl(path, content) if path.suffix.lower() == ".jsonl" else _read_delimited(path, content, text_column)
    )


def _read_jsonl(path: Path, content: str) -> Table:
    table = Table(str(path), [], [], [])
    positions: dict[str, int] = {}
    for number, line in enumerate(io.StringIO(content, newline=None), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except ValueError as error:
            raise InputError(f"{path}, line {number}: not valid JSON ({error})") from error
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {number}: each line must be a JSON object")
        row = {}
        for name, cell in record.items():
            if _canonical(name) not in positions:
                positions[_canonical(name)] = len(table.columns)
                table.columns.append(name)
            row[positions[_canonical(name)]] = cell
        if len(row) < len(record):
            raise InputError(f"{path}, line {number}: two keys differ only in case or spacing")
        table.rows.append(row)
        table.line_numbers.append(number)
    return table


def _numbered_rows(content: str, delimiter: str, quoting: Any = csv.QUOTE_MINIMAL) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its first line's number."""
    reader = csv.reader(io.StringIO(content, newline=""), delimiter=delimiter, quoting=quoting, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; check its quotation marks") from error


def _find_header(path: Path, content: str, text_column: str) -> tuple[int, str]:
    """The header's line and the separator. The header is the first row that names the text column."""
    delimiters = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
    lines = io.StringIO(content, newline=None).readlines()[:_HEADER_SEARCH_ROWS]
    for number, line in enumerate(lines, 1):
        for delimiter in delimiters:
            if _canonical(text_column) in (_canonical(cell).strip('"') for cell in line.split(delimiter)):
                return number, delimiter
    raise InputError(f"{path} has no column {text_column!r}; it starts with {content.strip().splitlines()[0][:80]!r}")


def _read_delimited(path: Path, content: str, text_column: str) -> Table:
    header_line, delimiter = _find_header(path, content, text_column)
    # A title is blanked, not cut, so that line numbers stay true.
    content = "\n" * (header_line - 1) + "".join(io.StringIO(content, newline="").readlines()[header_line - 1 :])
    try:
        (_, columns), *body = _numbered_rows(content, delimiter)
    except InputError as error:
        if delimiter != "\t":
            raise InputError(f"{path}, {error}") from error
        # Many tab-separated files have no quoting: a quotation mark in them is part of the text.
        (_, columns), *body = _numbered_rows(content, delimiter, csv.QUOTE_NONE)
    for line, cells in body:
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under a header of {len(columns)}; "
                f"put quotation marks around a text that contains {delimiter!r}"
            )
    rows = [dict(enumerate(cells[: len(columns)])) for _, cells in body]
    return Table(str(path), columns, rows, [line for line, _ in body], delimiter)
