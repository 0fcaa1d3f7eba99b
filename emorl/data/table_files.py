"""Reading users' tables, a chunk of rows at a time."""

import csv
import json
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from emorl.data.tables import HEADER_SEARCH_ROWS, TABLE_SUFFIXES, Origin, Table, canonical
from emorl.errors import InputError
from emorl.files import MAX_LINE, open_user_text

NumberedRow = tuple[int, dict[int, Any]]


class _BadQuoting(InputError):
    pass


class TableFile:
    def __init__(self, path: Path, text_column: str, sheet: str | None = None) -> None:
        if path.suffix.lower() not in TABLE_SUFFIXES:
            raise InputError(f"{path} is not a table; the formats are {', '.join(TABLE_SUFFIXES)}")
        self._path, self._text_column = path, text_column
        self._columns: list[str] = []
        self._delimiter: str | None = None
        self._origin: Origin | None = None
        self._in_memory: list[NumberedRow] = []
        self._quoting: Any = csv.QUOTE_MINIMAL
        if path.suffix.lower() == ".xlsx":
            from emorl.data.workbooks import read_workbook

            table = read_workbook(path, text_column, sheet)
            self._columns, self._origin = table.columns, table.origin
            self._in_memory = list(zip(table.line_numbers, table.rows, strict=True))
        elif path.is_file():  # a pipe can be read only once
            try:
                deque(self._rows(), 0)  # any line of .jsonl may bring a column
            except _BadQuoting:
                if self._delimiter != "\t":
                    raise
                # Many tab-separated files have no quoting: a quotation mark in them is part of the text.
                self._quoting = csv.QUOTE_NONE

    def chunks(self, size: int | None) -> Iterator[Table]:
        """At least one table, so that a header with no rows is seen."""
        rows = self._rows()
        chunk = list(islice(rows, size))
        while True:
            lines = [line for line, _ in chunk]
            yield Table(str(self._path), self._columns, [row for _, row in chunk], lines, self._delimiter, self._origin)
            if not (chunk := list(islice(rows, size))):
                return

    def _rows(self) -> Iterator[NumberedRow]:
        if self._origin:
            yield from self._in_memory
            return
        with open_user_text(self._path) as file:
            read = self._json_lines if self._path.suffix.lower() == ".jsonl" else self._delimited
            yield from read(self._lines(file))
        if not self._columns:
            raise InputError(f"{self._path} is empty")

    def _lines(self, file: TextIO) -> Iterator[str]:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise InputError(f"{self._path}, line {number}: longer than the limit of {MAX_LINE:,} characters")
            yield line

    def _json_lines(self, lines: Iterable[str]) -> Iterator[NumberedRow]:
        positions = {canonical(name): position for position, name in enumerate(self._columns)}
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
                if "\\u" in line:  # an escape can stand for half a character, which no file can hold
                    json.dumps(record, ensure_ascii=False).encode()
            except UnicodeEncodeError as error:
                raise InputError(f"{self._path}, line {number}: a \\u escape is not valid Unicode") from error
            except (ValueError, RecursionError) as error:
                raise InputError(f"{self._path}, line {number}: not valid JSON ({error})") from error
            if not isinstance(record, dict):
                raise InputError(f"{self._path}, line {number}: each line must be a JSON object")
            row = {}
            for name, cell in record.items():
                if canonical(name) not in positions:
                    positions[canonical(name)] = len(self._columns)
                    self._columns.append(name)
                row[positions[canonical(name)]] = cell
            if len(row) < len(record):
                raise InputError(f"{self._path}, line {number}: two keys differ only in case or spacing")
            yield number, row

    def _delimited(self, lines: Iterator[str]) -> Iterator[NumberedRow]:
        if (found := self._find_header(lines)) is None:
            return
        first, header, delimiter = found
        self._delimiter = delimiter
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        reader = csv.reader(chain([header], lines), delimiter=delimiter, quoting=self._quoting, strict=True)
        line = first
        try:
            self._columns = next(reader)
            width, line = len(self._columns), first + reader.line_num
            for cells in reader:
                if any(cell.strip() for cell in cells[width:]):
                    raise InputError(
                        f"{self._path}, line {line}: {len(cells)} cells under a header of {width}; "
                        f"put quotation marks around a text that contains {self._delimiter!r}"
                    )
                if any(cell.strip() for cell in cells):
                    yield line, dict(enumerate(cells[:width]))
                line = first + reader.line_num
        except csv.Error as error:
            raise _BadQuoting(f"{self._path}, line {line}: {error}; check its quotation marks") from error

    def _find_header(self, lines: Iterator[str]) -> tuple[int, str, str] | None:
        """The first line that names the text column, with its number and its separator. None if all are blank."""
        start = ""
        for number, line in enumerate(islice(lines, HEADER_SEARCH_ROWS), 1):
            for delimiter in "\t,;|" if self._path.suffix.lower() == ".tsv" else ",;\t|":
                if canonical(self._text_column) in (canonical(cell).strip('"') for cell in line.split(delimiter)):
                    return number, line, delimiter
            start = start or line.strip()
        if start := start or next(filter(str.strip, lines), "").strip():
            raise InputError(f"{self._path} has no column {self._text_column!r}; it starts with {start[:80]!r}")
        return None


def read_table(path: Path, text_column: str, sheet: str | None = None) -> Table:
    (table,) = TableFile(path, text_column, sheet).chunks(None)
    return table
