"""`emorl rate`."""

import json
from argparse import Namespace
from functools import partial
from pathlib import Path

from emorl.checks import check_count
from emorl.cli import streams
from emorl.data.table_files import read_table
from emorl.data.tables import TABLE_SUFFIXES, canonical, table_of_lines
from emorl.errors import InputError
from emorl.evaluation.ratings import SCALES, Answers, Item, agreement, blind_order, mean_ratings, parse_answer
from emorl.styles import Style, parse_intensity

_HEADERS = {question: f"{question} ({least}-{most})" for question, (least, most) in SCALES.items()}


def run(arguments: Namespace) -> None:
    systems = {str(path): _items(path) for path in arguments.systems}
    (_sheet if arguments.action == "sheet" else _results)(arguments, systems)


def _items(path: Path) -> list[Item]:
    table = read_table(path, "text")
    intensities = table.read("intensity", lambda cell: parse_intensity(cell.strip() or "high"))
    styles = map(Style, table.read("emotion", canonical), intensities, strict=True)
    items = map(Item, table.read("text", str.strip), styles, table.read("rewrite", str.strip), strict=True)
    return [item for item in items if item.text]


def _sheet(arguments: Namespace, systems: dict[str, list[Item]]) -> None:
    streams.check_output(arguments, TABLE_SUFFIXES)
    if arguments.sources is not None:
        check_count("--sources", arguments.sources)
    items = blind_order([item for own in systems.values() for item in own], arguments.sources, arguments.seed)
    columns = {
        "emotion": [item.style.emotion for item in items],
        "text": [item.text for item in items],
        "rewrite": [item.rewrite for item in items],
        **{header: [""] * len(items) for header in _HEADERS.values()},
    }
    table = table_of_lines("the sheet", [item.id for item in items], "id")
    output = streams.output_path(arguments)
    streams.save(output, streams.render_whole(table, columns, streams.suffix(arguments.output) or ".csv"))


def _answers(path: Path, known: set[str]) -> Answers:
    table, seen = read_table(path, "id"), set()

    def checked(cell: str) -> str:
        if (id_ := cell.strip().lower()) not in known:
            raise InputError(f"the id {cell!r} is in none of the systems' files")
        if id_ in seen:
            raise InputError(f"the id {cell!r} is there twice; give each rater a file of their own")
        seen.add(id_)
        return id_

    given = {question: table.read(header, partial(parse_answer, question)) for question, header in _HEADERS.items()}
    return {
        id_: {question: answer for question in SCALES if (answer := given[question][row]) is not None}
        for row, id_ in enumerate(table.read("id", checked))
    }


def _results(arguments: Namespace, systems: dict[str, list[Item]]) -> None:
    known = {item.id for items in systems.values() for item in items}
    raters = [_answers(path, known) for path in dict.fromkeys(arguments.sheets)]
    tables = {name: mean_ratings(items, raters) for name, items in systems.items()}
    alphas = {question: agreement(raters, question) for question in SCALES}
    if arguments.json:
        print(json.dumps({"systems": tables, "raters": len(raters), "agreement": alphas}, indent=2))
        return
    for name, table in tables.items():
        rows = [
            [pair, str(row["rated"]), *(streams.figure(row[q], ".2f") for q in SCALES)] for pair, row in table.items()
        ]
        print(f"{name} (the paper's Table 8)\n{streams.aligned([['pair', 'rated', *SCALES], *rows])}")
    agreed = (f"{name} {streams.figure(alpha, '.2f')}" for name, alpha in alphas.items())
    print("Agreement (Krippendorff's alpha):", ", ".join(agreed))
