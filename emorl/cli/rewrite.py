"""`emorl rewrite`."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from emorl.cli import streams
from emorl.data.documents import DOCUMENT_SUFFIXES, on_one_line
from emorl.data.tables import TABLE_SUFFIXES, Table
from emorl.errors import InputError
from emorl.files import read_user_text
from emorl.inference.rewriter import Rewriter, check_text
from emorl.inference.rows import Rewrite
from emorl.styles import Style, parse_intensity


class _Report:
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


def run(arguments: Namespace) -> None:
    is_document = streams.suffix(arguments.input) in DOCUMENT_SUFFIXES
    streams.check_files(arguments, DOCUMENT_SUFFIXES if is_document else (*TABLE_SUFFIXES, ".txt"))
    rewriter, report = Rewriter(arguments.model, precision=arguments.precision, progress=is_document), _Report()
    if arguments.n is not None and (arguments.input or arguments.output or arguments.all):
        raise InputError("-n takes one text, and no --input, --output or --all")
    if arguments.all:
        if arguments.input or arguments.output or arguments.emotion or arguments.intensity:
            raise InputError("--all takes one text, and no --input, --output, --emotion or --intensity")
        work = _every_style
    else:
        arguments.intensity = parse_intensity(arguments.intensity or "high")
        if arguments.emotion:
            rewriter.check_emotion(arguments.emotion)
        work = _alternatives if arguments.n is not None else _document if is_document else _rows
    streams.write(arguments, work(rewriter, arguments, report))
    report.show()


def _required(emotion: str | None) -> str:
    if not emotion:
        raise InputError("no emotion is given: add --emotion, or fill a table's emotion column")
    return emotion


def _options(arguments: Namespace) -> dict[str, Any]:
    given = {name: getattr(arguments, name) for name in ("best_of", "keep", "max_chars", "seed")}
    return {name: value for name, value in given.items() if value is not None}


def _alternatives(rewriter: Rewriter, arguments: Namespace, report: _Report) -> Iterator[str]:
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


def _every_style(rewriter: Rewriter, arguments: Namespace, report: _Report) -> Iterator[str]:
    styles = sorted(map(Style.parse, rewriter.styles), key=lambda style: (style.emotion, style.intensity))
    emotions, intensities = [style.emotion for style in styles], [style.strength for style in styles]
    texts = [arguments.text] * len(styles)
    records = report.count(rewriter.rewrite_records(texts, emotions, intensities, scores=False, **_options(arguments)))
    rewrites = [on_one_line(r.rewrite) + ("" if r.status == "ok" else f"  [{r.status}]") for r in records]
    yield streams.aligned(zip(emotions, intensities, rewrites, strict=True))


def _document(rewriter: Rewriter, arguments: Namespace, report: _Report) -> Iterator[str]:
    document, records = rewriter.rewrite_document(
        read_user_text(Path(arguments.input)),
        _required(arguments.emotion),
        arguments.intensity,
        markdown=streams.suffix(arguments.input) == ".md",
        **_options(arguments),
    )
    report.count(records)
    yield document


def _targets(rewriter: Rewriter, table: Table, texts: list[str], arguments: Namespace) -> list[Style]:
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


def _rows(rewriter: Rewriter, arguments: Namespace, report: _Report) -> Iterator[str]:
    table_format = streams.table_format(arguments)

    def parse(table: Table) -> tuple[list[str], list[str], list[float]]:
        texts = table.read(arguments.column, check_text)
        styles = _targets(rewriter, table, texts, arguments)
        if table_format:
            table.check_writable(table_format, ["rewrite", "status"])
        return texts, [style.emotion for style in styles], [style.intensity for style in styles]

    def rewritten() -> Iterator[tuple[Table, dict[str, list[str]]]]:
        for table, requests in streams.read_rows(arguments, parse):
            records = report.count(rewriter.rewrite_records(*requests, scores=False, **_options(arguments)))
            yield table, {"rewrite": [r.rewrite for r in records], "status": [r.status for r in records]}

    if table_format:
        return streams.render(rewritten(), table_format)
    line = on_one_line if arguments.input else str
    return ("".join(f"{line(text)}\n" for text in added["rewrite"]) for _, added in rewritten())
