"""Adding computed columns to a table: as a stream of rows, or to a whole sheet that may be partly filled."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any

from tqdm import tqdm

from emorl.cli import streams
from emorl.data.table_files import read_table
from emorl.data.tables import UNCOMPUTED, Added, Table
from emorl.errors import InputError
from emorl.models.backend import core_count

_SECONDS_BETWEEN_SAVES = 30


@dataclass
class Columns[Request]:
    names: Sequence[str]  # a row whose first of these is filled is finished
    parse: Callable[[Table], list[Request]]  # one for each row; it refuses bad rows
    compute: Callable[[list[Request]], list[Sequence[Any]]]
    rows_a_core: int

    def write(self, arguments: Namespace, suffix: str) -> None:
        if arguments.resume or suffix == ".xlsx":
            self._fill(arguments, suffix)
        else:
            streams.write(arguments, streams.render(self.chunks(arguments, suffix), suffix))

    def chunks(self, arguments: Namespace, suffix: str | None = None) -> Iterator[tuple[Table, Added]]:
        def parse(table: Table) -> list[Request]:
            if suffix:
                table.check_writable(suffix, self.names)
            return self.parse(table)

        for table, requests in streams.read_rows(arguments, parse, self.rows_a_core):
            rows = self.compute(requests)
            yield table, {name: [row[place] for row in rows] for place, name in enumerate(self.names)}

    def _fill(self, arguments: Namespace, suffix: str) -> None:
        output = streams.output_path(arguments)
        table = streams.read_whole(arguments)
        if arguments.resume and output and output.exists() and not output.samefile(arguments.input):
            earlier = read_table(output, arguments.column, table.origin.sheet if table.origin else None)
            table = _continued(earlier, table, arguments.column, self.names[0])
        table.check_writable(suffix, self.names, arguments.resume)
        requests = self.parse(table)
        done = table.read(self.names[0], str.strip) if table.has(self.names[0]) else [""] * len(requests)
        pending, size = [row for row, cell in enumerate(done) if not cell], self.rows_a_core * core_count()
        texts = table.read(arguments.column, str.strip)
        pending.sort(key=lambda row: bool(texts[row]))  # a blank row with no status would be lost on resuming
        added: Added = {name: [None] * len(requests) for name in self.names}
        streams.render_whole(table, added, suffix)  # what cannot be written is refused before the work

        # A file that --overwrite replaces stays as it is until the work is done.
        keeps_progress = output and (arguments.resume or not output.exists())
        saved_at, finished = time.monotonic(), 0
        try:
            with tqdm(total=len(pending), unit="row", delay=3, disable=None) as bar:
                for rows in batched(pending, size):
                    for row, cells in zip(rows, self.compute([requests[row] for row in rows]), strict=True):
                        # The first column marks a row as finished, so it is filled last.
                        for name, cell in reversed(list(zip(self.names, cells, strict=True))):
                            added[name][row] = cell
                    finished += len(rows)
                    bar.update(len(rows))
                    if keeps_progress and time.monotonic() > saved_at + _SECONDS_BETWEEN_SAVES:
                        streams.save(output, streams.render_whole(table, added, suffix))
                        saved_at = time.monotonic()
        finally:
            if finished == len(pending) or (finished and keeps_progress):
                streams.save(output, streams.render_whole(table, added, suffix))


def _continued(earlier: Table, source: Table, text_column: str, result_column: str) -> Table:
    """An earlier output, with any edits, and then the rows of its source that it did not reach."""
    advice = f"to fill its empty {result_column} cells, give it as --input"
    if not earlier.has(result_column):
        raise InputError(f"{earlier.name} has no column {result_column!r}, so it is not a run to resume")
    is_short = earlier.delimiter and earlier.rows and len(earlier.rows[-1]) < len(earlier.columns)
    if is_short and not Path(earlier.name).read_bytes().endswith(b"\n"):  # cut off as it was written
        del earlier.rows[-1], earlier.line_numbers[-1]
    for row, cells in zip(earlier.rows, source.rows, strict=False):  # saving a workbook drops its formulas' values
        row.update({column: cells.get(column) for column, cell in row.items() if cell is UNCOMPUTED})
    texts, wanted = (table.read(text_column, str) for table in (earlier, source))
    if len(texts) > len(wanted) or (earlier.origin and len(texts) < len(wanted)):
        raise InputError(f"{earlier.name} has {len(texts)} rows and {source.name} {len(wanted)}; {advice}")
    for row, text, own, line in zip(earlier.rows, texts, wanted, earlier.line_numbers, strict=False):
        if text not in (own, f"'{own}"):
            raise InputError(f"{earlier.name}, line {line}: the text is not that of {source.name}; {advice}")
        if text != own:
            row[earlier.position(text_column)] = own
    return earlier.followed_by(source, len(texts))
