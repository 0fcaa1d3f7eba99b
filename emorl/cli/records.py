"""What `emorl rewrite` and `emorl reframe` share: turning rows into output, and counting those left unchanged."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Sequence

from emorl.checks import check_text
from emorl.cli import streams
from emorl.cli.columns import Columns
from emorl.data.documents import DOCUMENT_SUFFIXES, on_one_line
from emorl.data.tables import TABLE_SUFFIXES, Table
from emorl.inference.rows import Rewrite
from emorl.styles import Style


class Report:
    def __init__(self) -> None:
        self._rows = 0
        self._reasons: Counter[str] = Counter()

    def count(self, records: list[Rewrite]) -> list[Rewrite]:
        self._rows += len(records)
        self._reasons.update(
            r.status.removeprefix("unchanged: ") for r in records if r.status != "ok" and r.text.strip()
        )
        return records

    def show(self) -> None:
        if self._reasons:
            commonest = "; ".join(reason for reason, _ in self._reasons.most_common(3))
            print(f"{self._reasons.total()} of {self._rows} came back unchanged ({commonest})", file=sys.stderr)


def check_files(arguments: Namespace) -> bool:
    """Returns whether the input is a document."""
    is_document = streams.suffix(arguments.input) in DOCUMENT_SUFFIXES
    streams.check_files(arguments, DOCUMENT_SUFFIXES if is_document else (*TABLE_SUFFIXES, ".txt"))
    return is_document


def write_rows(
    arguments: Namespace,
    targets: Callable[[Table, list[str]], list[Style]],
    rewrite: Callable[[list[str], list[Style]], list[Rewrite]],
    rows_a_core: int,
) -> None:
    def parse(table: Table) -> list[tuple[str, Style]]:
        texts = table.read(arguments.column, check_text)
        return list(zip(texts, targets(table, texts), strict=True))

    def compute(requests: list[tuple[str, Style]]) -> list[Sequence[str]]:
        records = rewrite([text for text, _ in requests], [style for _, style in requests])
        return [(record.rewrite, record.status) for record in records]

    columns = Columns(["rewrite", "status"], parse, compute, rows_a_core)
    if table_format := streams.table_format(arguments):
        columns.write(arguments, table_format)
    else:
        line = on_one_line if arguments.input else str
        chunks = (added["rewrite"] for _, added in columns.chunks(arguments))
        streams.write(arguments, ("".join(f"{line(text)}\n" for text in texts) for texts in chunks))
