"""`emorl score`."""

from argparse import Namespace
from collections.abc import Sequence

from emorl.checks import check_text
from emorl.cli import streams
from emorl.cli.columns import Columns
from emorl.data.tables import TABLE_SUFFIXES
from emorl.models.scorer import Scorer


def run(arguments: Namespace) -> None:
    streams.check_files(arguments, TABLE_SUFFIXES)
    scorer = Scorer(arguments.scorer, precision=arguments.precision)

    def score(texts: list[str]) -> list[Sequence[float]]:
        return [[round(row[name], 4) for name in scorer.columns] for row in scorer.score(texts)]

    if arguments.input is None and arguments.output is None:
        (scores,) = scorer.score([arguments.text])
        streams.write(arguments, [streams.aligned((name, f"{value:.3f}") for name, value in scores.items())])
    else:
        columns = Columns(scorer.columns, lambda t: t.read(arguments.column, check_text), score, streams.ROWS_A_CORE)
        columns.write(arguments, streams.table_format(arguments) or ".jsonl")
