"""`emorl score`."""

from argparse import Namespace
from pathlib import Path

from emorl.cli import streams
from emorl.data.documents import DOCUMENT_SUFFIXES, document_spans, on_one_line
from emorl.data.tables import TABLE_SUFFIXES, Table, table_of_lines
from emorl.files import read_user_text
from emorl.inference.rewriter import check_text


def _read(arguments: Namespace) -> Table:
    if streams.suffix(arguments.input) not in DOCUMENT_SUFFIXES:
        return streams.read_rows(arguments)
    document = read_user_text(Path(arguments.input))
    spans = document_spans(document, markdown=streams.suffix(arguments.input) == ".md")
    return table_of_lines(arguments.input, [on_one_line(document[a:b]) for a, b in spans], arguments.column)


def run(arguments: Namespace) -> None:
    streams.check_files(arguments, TABLE_SUFFIXES)
    table, table_format = _read(arguments), streams.table_format(arguments)
    texts = table.read(arguments.column, check_text)

    from emorl.models.scorer import Scorer

    scorer = Scorer(arguments.scorer)
    table.check_writable(table_format or ".jsonl", scorer.columns)
    scores = [{name: round(value, 4) for name, value in row.items()} for row in scorer.score(texts)]
    if arguments.input is None and arguments.output is None:
        streams.write(arguments, streams.aligned((name, f"{value:.3f}") for name, value in scores[0].items()))
    else:
        added = {name: [row[name] for row in scores] for name in scorer.columns}
        streams.write(arguments, table.render(table_format or ".jsonl", added))
