"""Where a command's texts come from, and where its results go."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from tqdm import tqdm

from emorl.data.documents import DOCUMENT_SUFFIXES, document_spans, on_one_line
from emorl.data.table_files import TableFile, read_table
from emorl.data.tables import TABLE_SUFFIXES, Added, Table, table_of_lines
from emorl.errors import InputError
from emorl.files import MAX_LINE, read_user_text, replacing, write_atomically
from emorl.models.backend import core_count

ROWS_A_CORE = 128  # a chunk should give every core several batches
_BYTES_A_READ = 32768


def suffix(name: str | None) -> str:
    return Path(name or "").suffix.lower()


def output_path(arguments: Namespace) -> Path | None:
    """None for standard output."""
    return None if arguments.output in (None, "-") else Path(arguments.output)


def check_files(arguments: Namespace, output_suffixes: Sequence[str]) -> None:
    """Refuses, before any work is done, an output that could not be written or that would replace something."""
    readable = (*TABLE_SUFFIXES, *DOCUMENT_SUFFIXES)
    if arguments.input not in (None, "-") and suffix(arguments.input) not in readable:
        raise InputError(f"cannot read {arguments.input}: the formats are {', '.join(readable)}")
    if arguments.resume and not (suffix(arguments.input) in TABLE_SUFFIXES and table_format(arguments)):
        raise InputError("--resume is for an --input and an --output that are tables")
    check_output(arguments, output_suffixes)


def check_output(arguments: Namespace, output_suffixes: Sequence[str]) -> None:
    if (output := output_path(arguments)) is None:
        return
    if suffix(arguments.output) not in output_suffixes:
        raise InputError(f"cannot write {output}: for this input the formats are {', '.join(output_suffixes)}")
    if output.is_dir() or not output.parent.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(f"cannot write {output}: it must be a file in a folder that exists and can be written to")
    if output.exists() and not (arguments.overwrite or getattr(arguments, "resume", False)):
        raise InputError(f"{output} exists; choose another name, or add --overwrite")


def _standard_input(column: str) -> Iterator[Table]:
    """The whole lines that have arrived so far, so that a line is answered without waiting for the next."""
    stream: Any = sys.stdin.buffer
    pending, count = bytearray(), 0
    while True:
        pending += (block := stream.read1(_BYTES_A_READ))
        if block and b"\n" not in block:
            if len(pending) > MAX_LINE:
                raise InputError(f"standard input, line {count + 1}: longer than the limit of {MAX_LINE:,} bytes")
            continue
        *lines, pending = pending.split(b"\n")
        if pending and not block:
            lines.append(pending)
        texts, bad = [], None
        for line in lines:
            try:
                texts.append(line.decode(sys.stdin.encoding).rstrip("\r"))
            except UnicodeDecodeError as error:
                bad = error
                break
        if texts or not bad:
            yield table_of_lines("standard input", texts, column, count + 1)
        if bad:
            raise InputError(f"standard input, line {count + len(texts) + 1}: not {bad.encoding} text") from bad
        count += len(lines)
        if not block:
            return


def read_whole(arguments: Namespace) -> Table:
    """The argument, the lines of stdin, the sentences of a document, or a table."""
    if arguments.input is None:
        return table_of_lines("the argument", [arguments.text], arguments.column)
    if arguments.input == "-":
        lines = [row[0] for chunk in _standard_input(arguments.column) for row in chunk.rows]
        return table_of_lines("standard input", lines, arguments.column)
    if suffix(arguments.input) in TABLE_SUFFIXES:
        return read_table(Path(arguments.input), arguments.column, arguments.sheet)
    document = read_user_text(Path(arguments.input))
    spans = document_spans(document, markdown=suffix(arguments.input) == ".md")
    return table_of_lines(arguments.input, [on_one_line(document[a:b]) for a, b in spans], arguments.column)


def read_rows[Parsed](
    arguments: Namespace, parse: Callable[[Table], Parsed], rows_a_core: int
) -> Iterator[tuple[Table, Parsed]]:
    """The argument, the lines of stdin or a table, in chunks, each with what `parse` makes of it."""
    total = None
    if arguments.input == "-":
        chunks: Iterable[Table] = _standard_input(arguments.column)
    elif suffix(arguments.input) not in TABLE_SUFFIXES:
        chunks = [read_whole(arguments)]
    else:
        file, size = TableFile(Path(arguments.input), arguments.column, arguments.sheet), rows_a_core * core_count()
        if Path(arguments.input).is_file():  # a bad last row is refused before the work starts, not after it
            total = 0
            for chunk in file.chunks(size):
                parse(chunk)
                total += len(chunk.rows)
        chunks = file.chunks(size)
    results_on_screen = output_path(arguments) is None and sys.stdout.isatty()
    with tqdm(total=total, unit="row", delay=3, disable=results_on_screen or None) as bar:
        for chunk in chunks:
            yield chunk, parse(chunk)
            bar.update(len(chunk.rows))


def table_format(arguments: Namespace) -> str | None:
    """The suffix of the table to write: the output's, or with no output the input's. None for a result a line."""
    chosen = suffix(arguments.output) if arguments.output else suffix(arguments.input).replace(".xlsx", ".csv")
    return chosen if chosen in TABLE_SUFFIXES else None


def render(chunks: Iterable[tuple[Table, Added]], suffix: str) -> Iterator[str]:
    """One table from its chunks, each with the columns to add to it."""
    width = None
    for table, added in chunks:
        if suffix != ".jsonl" and width not in (None, len(table.columns)):
            raise InputError(
                f"{table.name} has a new column {table.columns[-1]!r} after the header; write .jsonl instead"
            )
        yield table.render(suffix, added, header=width is None)
        width = len(table.columns)


def render_whole(table: Table, added: Added, suffix: str) -> bytes:
    if suffix != ".xlsx":
        return table.render(suffix, added).encode()
    from emorl.data.workbooks import render_workbook

    return render_workbook(table, added)


def show(text: str) -> None:
    try:
        print(text, end="", flush=True)
    except UnicodeEncodeError as error:
        raise InputError(f"standard output is {error.encoding}; set PYTHONUTF8=1, or use --output") from error


def save(output: Path | None, content: bytes) -> None:
    if output is None:
        show(content.decode())
        return
    try:
        write_atomically(output, content)
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from error


def write(arguments: Namespace, pieces: Iterable[str]) -> None:
    """Writes each piece when it is ready. A file that exists is replaced only at the end, since it may be the input."""
    remaining = iter(pieces)
    ready = chain([next(remaining)], remaining)  # bad input then leaves no empty file
    if (path := output_path(arguments)) is None:
        for piece in ready:
            show(piece)
        return
    try:
        with replacing(path) if arguments.overwrite and path.exists() else path.open("xb") as file:
            for piece in ready:
                file.write(piece.encode())
                file.flush()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def figure(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def aligned(rows: Iterable[Sequence[str]]) -> str:
    """Columns padded with spaces."""
    listed = list(rows)
    widths = [max(map(len, column)) for column in zip(*listed, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() + "\n" for row in listed)
