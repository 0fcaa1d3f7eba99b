"""`emorl reframe`."""

from argparse import Namespace
from pathlib import Path

from emorl.cli import records, streams
from emorl.data.tables import Table
from emorl.files import read_user_text
from emorl.inference.reframer import Reframer
from emorl.inference.rows import Rewrite
from emorl.styles import REFRAMING, Style


def run(arguments: Namespace) -> None:
    is_document, report = records.check_files(arguments), records.Report()
    reframer = Reframer(arguments.model, precision=arguments.precision, progress=is_document)
    default, options = reframer.style_for(arguments.strategy), {"best_of": arguments.best_of, "seed": arguments.seed}

    def targets(table: Table, texts: list[str]) -> list[Style]:
        if not table.has("strategy"):
            return [default] * len(texts)
        return table.read("strategy", lambda cell: reframer.style_for(cell) if cell.strip() else default)

    def reframe(texts: list[str], styles: list[Style]) -> list[Rewrite]:
        strategies = [None if style == REFRAMING else style.emotion for style in styles]
        return report.count(reframer.reframe_records(texts, strategies, **options))

    if is_document:
        text, markdown = read_user_text(Path(arguments.input)), streams.suffix(arguments.input) == ".md"
        document, paragraphs = reframer.reframe_document(text, arguments.strategy, markdown=markdown, **options)
        report.count(paragraphs)
        streams.write(arguments, [document])
    else:
        records.write_rows(arguments, targets, reframe, reframer.UNITS_A_CORE)
    report.show()
