"""Where a command's texts come from, and where its results go."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from emorl.data.documents import DOCUMENT_SUFFIXES
from emorl.data.tables import TABLE_SUFFIXES, Table, read_table, table_of_lines
from emorl.errors import InputError
from emorl.files import write_atomically


def suffix(name: str | None) -> str:
    return Path(name or "").suffix.lower()


def check_files(arguments: Namespace, output_suffixes: Sequence[str]) -> None:
    """Refuses, before any work is done, an output that could not be written or that would replace something."""
    readable = (*TABLE_SUFFIXES, *DOCUMENT_SUFFIXES)
    if arguments.input not in (None, "-") and suffix(arguments.input) not in readable:
        raise InputError(f"cannot read {arguments.input}: the formats are {', '.join(readable)}")
    if arguments.output in (None, "-"):
        return
    output = Path(arguments.output)
    if suffix(arguments.output) not in output_suffixes:
        raise InputError(f"cannot write {output}: for this input the formats are {', '.join(output_suffixes)}")
    if output.is_dir() or not output.parent.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(f"cannot write {output}: it must be a file in a folder that exists and can be written to")
    if output.exists() and not arguments.overwrite:
        raise InputError(f"{output} exists; choose another name, or add --overwrite")


def read_rows(arguments: Namespace) -> Table:
    """The argument, the lines of stdin or a table, as a table."""
    if arguments.input is None:
        return table_of_lines("the argument", [arguments.text], arguments.column)
    if arguments.input == "-":
        try:
            return table_of_lines("standard input", [line.rstrip("\r\n") for line in sys.stdin], arguments.column)
        except UnicodeDecodeError as error:
            raise InputError(f"standard input is not {error.encoding} text") from error
    return read_table(Path(arguments.input), arguments.column)


def table_format(arguments: Namespace) -> str | None:
    """The suffix of the table to write: the output's, or with no output the input's. None for a result a line."""
    chosen = suffix(arguments.output or arguments.input)
    return chosen if chosen in TABLE_SUFFIXES else None


def write(arguments: Namespace, content: str) -> None:
    if arguments.output in (None, "-"):
        sys.stdout.write(content)
    else:
        write_atomically(Path(arguments.output), content.encode())


def aligned(rows: Iterable[Sequence[str]]) -> str:
    """Columns padded with spaces."""
    listed = list(rows)
    widths = [max(map(len, column)) for column in zip(*listed, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in listed)
