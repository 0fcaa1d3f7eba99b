"""The `emorl` command: its arguments, and its exit codes."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from emorl import __version__
from emorl.errors import InputError
from emorl.inference.goal import DEFAULT_BEST_OF, DEFAULT_REFRAMES
from emorl.models.backend import PRECISIONS
from emorl.styles import STRATEGIES


def _add_text_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", help="one text")
    source.add_argument(
        "--input", help="a table (.csv, .tsv, .jsonl, .xlsx), a document (.txt, .md), or - for lines on stdin"
    )
    parser.add_argument("--output", help="a file, or - for a result a line on stdout (default: stdout)")
    parser.add_argument("--column", default="text", help="the table's text column (default: text)")
    parser.add_argument("--sheet", help="the workbook's sheet, if several have that column")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--overwrite", action="store_true", help="replace the output file if it exists")
    existing.add_argument("--resume", action="store_true", help="keep a table's finished rows, and fill the empty ones")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("emorl", description="Rewrite text in an emotion, and train your own rewriters.")
    parser.add_argument("--version", action="version", version=f"emorl {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, **options: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False, **options)  # type: ignore[arg-type]

    rewrite = command("rewrite", "Rewrite text in an emotion.")
    _add_text_arguments(rewrite)
    rewrite.add_argument("--emotion", help="anger, fear, joy or sadness; a table's emotion column overrides it")
    rewrite.add_argument("--intensity", help="low, high (the default) or a number from 0 to 1")
    rewrite.add_argument("--all", action="store_true", help="show one text in every style")
    rewrite.add_argument("--model", help="a run's folder or a hub id (default: the shipped rewriter)")
    rewrite.add_argument(
        "--best-of",
        type=int,
        metavar="N",
        help=f"try at most N candidates (default: {DEFAULT_BEST_OF} for each rewrite); 1 is greedy and unchecked",
    )
    rewrite.add_argument("-n", type=int, help="show up to N distinct rewrites of one text, with their scores")
    rewrite.add_argument(
        "--keep", action="append", default=[], metavar="TERM", help="a term that must stay; may be repeated"
    )
    rewrite.add_argument("--max-chars", type=int, metavar="N", help="the most characters that a rewrite may have")

    reframe = command("reframe", "Put a complaint in a positive light. A writing aid, not care for someone in crisis.")
    _add_text_arguments(reframe)
    reframe.add_argument("--strategy", help=f"{', '.join(STRATEGIES)}; a table's strategy column overrides it")
    reframe.add_argument("--model", help="a run's folder or a hub id (default: the shipped reframer)")
    reframe.add_argument(
        "--best-of",
        type=int,
        default=DEFAULT_REFRAMES,
        metavar="N",
        help=f"choose among N candidates (default: {DEFAULT_REFRAMES}); 1 is greedy",
    )
    for writing in (rewrite, reframe):
        writing.add_argument("--seed", type=int, default=0, help="another number tries other candidates (default: 0)")

    score = command("score", "Give each emotion's probability and intensity.")
    _add_text_arguments(score)

    evaluate = command("evaluate", "Measure rewrites against their target emotions, or against references.")
    evaluate.add_argument(
        "--input",
        required=True,
        type=Path,
        help="a table with text and rewrite, and with emotion and intensity or reference",
    )
    evaluate.add_argument("--column", default="text", help="the column of sources (default: text)")
    evaluate.add_argument("--sheet", help="the workbook's sheet, if several have that column")
    evaluate.add_argument("--json", action="store_true", help="print JSON instead of tables")
    evaluate.add_argument("--judge", action="store_true", help="add the success rate, by a zero-shot judge (slow)")
    for scored in (score, evaluate):
        scored.add_argument("--scorer", help="a trained scorer's folder or hub id (default: the shipped scorer)")
    for running in (rewrite, reframe, score, evaluate):
        running.add_argument(
            "--precision",
            choices=PRECISIONS,
            default="auto",
            help="auto (the default) is int8 on a CPU; float32 is exact",
        )

    ratings = command("rate", "Have people rate rewrites blind.").add_subparsers(dest="action", required=True)
    sheet = ratings.add_parser("sheet", help="write a shuffled sheet with the paper's four questions")
    results = ratings.add_parser("results", help="read filled sheets into the paper's Table 8")
    for action in (sheet, results):
        action.add_argument("systems", type=Path, nargs="+", help="tables with text, emotion, intensity and rewrite")
    sheet.add_argument("--output", help="a table (default: CSV on stdout)")
    sheet.add_argument("--overwrite", action="store_true", help="replace the output file if it exists")
    sheet.add_argument("--sources", type=int, metavar="N", help="only N sources for each emotion")
    sheet.add_argument("--seed", type=int, default=0, help="another number gives another draw and order")
    results.add_argument("--sheets", type=Path, nargs="+", required=True, help="the filled sheets, one for each rater")
    results.add_argument("--json", action="store_true", help="print JSON instead of tables")

    actions = command("data", "List, download and build data sets.").add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show each data set with its licence")
    get = actions.add_parser("get", aliases=["build"], help="download and clean a data set, and show its size")
    get.add_argument("name")
    get.add_argument("--output", type=Path, help="a new folder, for a .jsonl file for each split")
    get.add_argument("--handles", help="for cleaned tweets, what a handle becomes: name (the default), token or remove")
    get.add_argument("--filter", help="for built-mscoco and built-yelp, the folder of the trained filter")
    get.add_argument(
        "--sample", type=float, metavar="SHARE", help="for built-yelp, pair at random, as the paper (0.05)"
    )
    get.add_argument("--rows", type=int, metavar="N", help="for built-mscoco and built-yelp, start from N of the rows")

    train = command("train", "Run a recipe.", epilog="Any setting may follow, as in --max_steps 10.")
    train.add_argument("recipe", type=Path, help="a YAML file")
    train.add_argument("settings", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)

    recipes = command("recipes", "List the recipes, or copy them out.").add_subparsers(dest="action", required=True)
    recipes.add_parser("list", help="show each recipe")
    recipes.add_parser("copy", help="copy all of them to a new folder").add_argument("folder", type=Path)

    ui = command("ui", "Serve a web page, to this machine alone.")
    ui.add_argument("--port", type=int, default=7860, help="default: 7860")
    ui.add_argument("--model", help="a run's folder or a hub id (default: the shipped rewriter)")

    export = command("export", "Export a style for plain PEFT or plain transformers.")
    export.add_argument("style", help="such as joy-high")
    export.add_argument("folder", type=Path, help="a new folder")
    export.add_argument("--merged", action="store_true", help="write a whole model instead of an adapter")
    export.add_argument("--model", help="a run's folder or a hub id (default: the shipped rewriter)")
    return parser


def run_command(arguments: argparse.Namespace) -> None:
    importlib.import_module(f"emorl.cli.{arguments.command}").run(arguments)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        run_command(arguments)
    except InputError as error:
        print(f"emorl {arguments.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        if error.filename is None:
            raise
        print(f"emorl {arguments.command}: cannot use {error.filename}: {error.strerror}", file=sys.stderr)
        return 2
    return 0
