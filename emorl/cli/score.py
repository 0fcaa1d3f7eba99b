"""`emorl score`."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from emorl.cli import streams
from emorl.data.documents import DOCUMENT_SUFFIXES, document_spans, on_one_line
from emorl.data.tables import TABLE_SUFFIXES, Table, table_of_lines
from emorl.files import read_user_text
from emorl.inference.rewriter import check_text
from emorl.models.scorer import Scorer


def _sentences(arguments: Namespace) -> Table:
    document = read_user_text(Path(arguments.input))
    spans = document_spans(document, markdown=streams.suffix(arguments.input) == ".md")
    return table_of_lines(arguments.input, [on_one_line(document[a:b]) for a, b in spans], arguments.column)


def run(arguments: Namespace) -> None:
    streams.check_files(arguments, TABLE_SUFFIXES)
    scorer, table_format = (
        Scorer(arguments.scorer, precision=arguments.precision),
        streams.table_format(arguments) or ".jsonl",
    )

    def parse(table: Table) -> list[str]:
        table.check_writable(table_format, scorer.columns)
        return table.read(arguments.column, check_text)

    def columns(texts: list[str]) -> dict[str, list[float]]:
        rows = scorer.score(texts)
        return {name: [round(row[name], 4) for row in rows] for name in scorer.columns}

    chunks: Iterable[tuple[Table, list[str]]] = streams.read_rows(arguments, parse)
    if streams.suffix(arguments.input) in DOCUMENT_SUFFIXES:
        chunks = [(table := _sentences(arguments), parse(table))]
    scored = ((table, columns(texts)) for table, texts in chunks)
    if arguments.input is None and arguments.output is None:
        ((_, scores),) = scored
        streams.write(arguments, [streams.aligned((name, f"{value:.3f}") for name, (value,) in scores.items())])
    else:
        streams.write(arguments, streams.render(scored, table_format))
