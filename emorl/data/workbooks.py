"""Reading a table from an `.xlsx` workbook, and writing one with more columns."""

import io
import warnings
import zipfile
import zlib
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, MergedCell
from openpyxl.utils.escape import unescape

from emorl.data.tables import HEADER_SEARCH_ROWS, UNCOMPUTED, Added, Origin, Table, as_text, canonical
from emorl.errors import InputError, unknown_name

MAX_UNPACKED_BYTES = 200 << 20
MAX_CELL_CHARACTERS = 32_767  # Excel's own limit


def _load(content: bytes, **options: bool) -> Any:
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not know
        return openpyxl.load_workbook(io.BytesIO(content), **options)


def _value(cell: Any) -> Any:
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    if isinstance(cell, str):
        return unescape(cell).encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins an emoji's halves
    return cell if isinstance(cell, int | float | None) else str(cell)


def _is_filled(cell: Any) -> bool:
    return cell is UNCOMPUTED or bool(as_text(cell).strip())


def _header_row(sheet: Any, text_column: str) -> int | None:
    sheet.reset_dimensions()  # some programs record them wrongly
    for number, row in enumerate(islice(sheet.values, HEADER_SEARCH_ROWS), 1):
        if canonical(text_column) in (canonical(str(cell)) for cell in row if cell is not None):
            return number
    return None


def read_workbook(path: Path, text_column: str, sheet: str | None) -> Table:
    """The one sheet that has the text column. A formula gives its last computed value."""
    try:
        content = path.read_bytes()
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB, the limit; save it as .csv")
        return _table(str(path), content, text_column, sheet)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, protected by a password, or not an .xlsx workbook") from error


def _table(name: str, content: bytes, text_column: str, wanted: str | None) -> Table:
    sheets = {sheet.title: sheet for sheet in _load(content, read_only=True, data_only=True).worksheets}
    if wanted is not None and wanted not in sheets:
        raise unknown_name("sheet", wanted, sheets)
    headers = {title: _header_row(sheet, text_column) for title, sheet in sheets.items() if wanted in (None, title)}
    found = {title: row for title, row in headers.items() if row}
    if not found:
        raise InputError(f"{name} has no column {text_column!r} in {', '.join(headers)}")
    if len(found) > 1:
        raise InputError(f"{name} has a column {text_column!r} in the sheets {', '.join(found)}; choose with --sheet")
    ((title, first),) = found.items()
    written = _load(content, read_only=True)[title]
    written.reset_dimensions()
    rows: dict[int, dict[int, Any]] = {}
    for cells, as_written in zip(*(sheet.iter_rows(min_row=first) for sheet in (sheets[title], written)), strict=True):
        for column, (cell, own) in enumerate(zip(cells, as_written, strict=True)):
            if own.data_type == "f" and cell.value is None and cell.data_type == "n":
                rows.setdefault(own.row, {})[column] = UNCOMPUTED
            elif cell.value is not None:
                rows.setdefault(own.row, {})[column] = _value(cell.value)
    width, header = 1 + max(column for row in rows.values() for column in row), rows.pop(first)
    rows = {number: row for number, row in rows.items() if any(map(_is_filled, row.values()))}
    columns = [as_text(header.get(column)) for column in range(width)]
    return Table(name, columns, list(rows.values()), list(rows), origin=Origin(content, title, first))


def _put(sheet: Any, row: int, column: int, value: Any) -> None:
    cell = sheet.cell(row, column + 1)
    if isinstance(cell, MergedCell):  # hidden under its neighbour, as in a section's title
        return
    if isinstance(value, float | None) or (isinstance(value, int) and abs(value) < 10**15):  # Excel keeps 15 digits
        cell.value = value
        return
    text = ILLEGAL_CHARACTERS_RE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))
    if len(text) > MAX_CELL_CHARACTERS:
        raise InputError(f"a cell has {len(text):,} characters, and .xlsx holds {MAX_CELL_CHARACTERS:,}; write .csv")
    cell.value = text
    cell.data_type = "s"  # never a formula or an error value, whatever it starts with


def render_workbook(table: Table, added: Added) -> bytes:
    """A table that came from a workbook goes back into it, among its other sheets, formats and formulas."""
    if table.origin:
        book = _load(table.origin.content, rich_text=True)
        sheet, first, lines = book[table.origin.sheet], table.origin.header_row, table.line_numbers
        merged = (cells.max_col for cells in sheet.merged_cells.ranges if cells.max_row >= first)
        free = max([len(table.columns), *merged])
    else:
        book = openpyxl.Workbook()
        sheet, first, lines, free = book.active, 1, list(range(2, len(table.rows) + 2)), len(table.columns)
        for line, row in zip([first, *lines], [dict(enumerate(table.columns)), *table.rows], strict=True):
            for column, cell in row.items():
                _put(sheet, line, column, cell if cell != "" else None)
    for name, cells in added.items():
        if table.has(name):
            column = table.position(name)
        else:
            column, free = free, free + 1
            _put(sheet, first, column, name)
        for line, cell in zip(lines, cells, strict=True):
            if cell is not None:
                _put(sheet, line, column, cell)
    book.save(file := io.BytesIO())
    return file.getvalue()
