"""`emorl rewrite`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from emorl.cli import streams
from emorl.cli.records import Report, check_files, write_rows
from emorl.data.documents import on_one_line
from emorl.data.tables import Table
from emorl.errors import InputError
from emorl.files import read_user_text
from emorl.inference.rewriter import Rewriter
from emorl.inference.rows import Rewrite
from emorl.styles import Style, parse_intensity


def run(arguments: Namespace) -> None:
    is_document = check_files(arguments)
    rewriter, report = Rewriter(arguments.model, precision=arguments.precision, progress=is_document), Report()
    if arguments.n is not None and (arguments.input or arguments.output or arguments.all):
        raise InputError("-n takes one text, and no --input, --output or --all")
    if arguments.all:
        if arguments.input or arguments.output or arguments.emotion or arguments.intensity:
            raise InputError("--all takes one text, and no --input, --output, --emotion or --intensity")
        streams.write(arguments, _every_style(rewriter, arguments, report))
    else:
        arguments.intensity = parse_intensity(arguments.intensity or "high")
        if arguments.emotion:
            rewriter.check_emotion(arguments.emotion)
        if arguments.n is None and not is_document:
            _rows(rewriter, arguments, report)
        else:
            streams.write(arguments, (_document if is_document else _alternatives)(rewriter, arguments, report))
    report.show()


def _required(emotion: str | None) -> str:
    if not emotion:
        raise InputError("no emotion is given: add --emotion, or fill a table's emotion column")
    return emotion


def _options(arguments: Namespace) -> dict[str, Any]:
    given = {name: getattr(arguments, name) for name in ("best_of", "keep", "max_chars", "seed")}
    return {name: value for name, value in given.items() if value is not None}


def _alternatives(rewriter: Rewriter, arguments: Namespace, report: Report) -> Iterator[str]:
    target = _required(arguments.emotion), arguments.intensity
    records = report.count(rewriter.alternatives(arguments.text, *target, arguments.n, **_options(arguments)))
    if len(records) < arguments.n and records[0].status == "ok":
        print(
            f"only {len(records)} of the candidates passed; try another --seed or a higher --best-of", file=sys.stderr
        )
    for record in records:
        scores = {"quality": record.quality, "probability": record.probability, "intensity": record.intensity}
        yield (
            "\t".join([on_one_line(record.rewrite), *(f"{k} {v:.2f}" for k, v in scores.items() if v is not None)])
            + "\n"
        )


def _every_style(rewriter: Rewriter, arguments: Namespace, report: Report) -> Iterator[str]:
    yield streams.aligned(
        [*r.style.rsplit("-", 1), on_one_line(r.rewrite) + ("" if r.status == "ok" else f"  [{r.status}]")]
        for r in report.count(rewriter.in_every_style(arguments.text, **_options(arguments)))
    )


def _document(rewriter: Rewriter, arguments: Namespace, report: Report) -> Iterator[str]:
    document, records = rewriter.rewrite_document(
        read_user_text(Path(arguments.input)),
        _required(arguments.emotion),
        arguments.intensity,
        markdown=streams.suffix(arguments.input) == ".md",
        **_options(arguments),
    )
    report.count(records)
    yield document


def _targets(rewriter: Rewriter, arguments: Namespace, table: Table, texts: list[str]) -> list[Style]:
    """Each row's own emotion and intensity; where a cell is empty, the option's."""
    if not table.has("emotion"):
        _required(arguments.emotion)
    blank = [""] * len(texts)
    emotions = table.read("emotion", str.strip) if table.has("emotion") else blank
    intensities = table.read("intensity", str.strip) if table.has("intensity") else blank
    styles = []
    for text, emotion, intensity, line in zip(texts, emotions, intensities, table.line_numbers, strict=True):
        with table.naming_line(line):
            # A row with no text needs no target.
            style = Style.parse(rewriter.styles[0])
            if text.strip():
                style = rewriter.style_for(_required(emotion or arguments.emotion), intensity or arguments.intensity)
            styles.append(style)
    return styles


def _rows(rewriter: Rewriter, arguments: Namespace, report: Report) -> None:
    def rewrite(texts: list[str], styles: list[Style]) -> list[Rewrite]:
        targets = [style.emotion for style in styles], [style.intensity for style in styles]
        return report.count(rewriter.rewrite_records(texts, *targets, scores=False, **_options(arguments)))

    write_rows(arguments, partial(_targets, rewriter, arguments), rewrite, streams.ROWS_A_CORE)
