"""`emorl rewrite`."""

import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

from emorl.cli import streams
from emorl.data.documents import DOCUMENT_SUFFIXES, on_one_line
from emorl.data.tables import TABLE_SUFFIXES, Table
from emorl.errors import InputError
from emorl.files import read_user_text
from emorl.inference.rewriter import Rewrite, Rewriter, check_text
from emorl.styles import Style, parse_intensity


def run(arguments: Namespace) -> None:
    is_document = streams.suffix(arguments.input) in DOCUMENT_SUFFIXES
    streams.check_files(arguments, DOCUMENT_SUFFIXES if is_document else (*TABLE_SUFFIXES, ".txt"))
    rewriter = Rewriter(arguments.model, progress=True)
    if arguments.all:
        if arguments.input or arguments.output or arguments.emotion or arguments.intensity:
            raise InputError("--all takes one text, and no --input, --output, --emotion or --intensity")
        _report(_every_style(rewriter, arguments))
        return
    arguments.intensity = parse_intensity(arguments.intensity or "high")
    if arguments.emotion:
        rewriter.check_emotion(arguments.emotion)
    _report(_document(rewriter, arguments) if is_document else _rows(rewriter, arguments))


def _required(emotion: str | None) -> str:
    if not emotion:
        raise InputError("no emotion is given: add --emotion, or fill a table's emotion column")
    return emotion


def _every_style(rewriter: Rewriter, arguments: Namespace) -> list[Rewrite]:
    styles = sorted(map(Style.parse, rewriter.styles), key=lambda style: (style.emotion, style.intensity))
    emotions, intensities = [style.emotion for style in styles], [style.strength for style in styles]
    texts = [arguments.text] * len(styles)
    records = rewriter.rewrite_records(texts, emotions, intensities, arguments.best_of, scores=False)
    rewrites = [on_one_line(r.rewrite) + ("" if r.status == "ok" else f"  [{r.status}]") for r in records]
    streams.write(arguments, streams.aligned(zip(emotions, intensities, rewrites, strict=True)))
    return records


def _document(rewriter: Rewriter, arguments: Namespace) -> list[Rewrite]:
    document, records = rewriter.rewrite_document(
        read_user_text(Path(arguments.input)),
        _required(arguments.emotion),
        arguments.intensity,
        arguments.best_of,
        markdown=streams.suffix(arguments.input) == ".md",
    )
    streams.write(arguments, document)
    return records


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
            name = rewriter.styles[0]
            if text.strip():
                name = rewriter.style_for(_required(emotion or arguments.emotion), intensity or arguments.intensity)
            styles.append(Style.parse(name))
    return styles


def _rows(rewriter: Rewriter, arguments: Namespace) -> list[Rewrite]:
    table, table_format = streams.read_rows(arguments), streams.table_format(arguments)
    texts = table.read(arguments.column, check_text)
    styles = _targets(rewriter, table, texts, arguments)
    if table_format:
        table.check_writable(table_format, ["rewrite", "status"])
    emotions, intensities = [style.emotion for style in styles], [style.intensity for style in styles]
    records = rewriter.rewrite_records(texts, emotions, intensities, arguments.best_of, scores=False)
    if table_format:
        added = {"rewrite": [record.rewrite for record in records], "status": [record.status for record in records]}
        streams.write(arguments, table.render(table_format, added))
    else:
        lines = [on_one_line(record.rewrite) if arguments.input else record.rewrite for record in records]
        streams.write(arguments, "".join(f"{line}\n" for line in lines))
    return records


def _report(records: list[Rewrite]) -> None:
    statuses = Counter(record.status for record in records if record.status != "ok" and record.text.strip())
    if statuses:
        reasons = "; ".join(status.removeprefix("unchanged: ") for status, _ in statuses.most_common(3))
        print(f"{statuses.total()} of {len(records)} came back unchanged ({reasons})", file=sys.stderr)
