"""The `emorl` command: its arguments, and its exit codes."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from emorl import __version__
from emorl.errors import InputError
from emorl.inference.goal import DEFAULT_BEST_OF
from emorl.models.backend import PRECISIONS


def _add_text_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", help="one text")
    source.add_argument("--input", help="a table (.csv, .tsv, .jsonl), a document (.txt, .md), or - for lines on stdin")
    parser.add_argument("--output", help="a file, or - for a result a line on stdout (default: stdout)")
    parser.add_argument("--column", default="text", help="the table's text column (default: text)")
    parser.add_argument("--overwrite", action="store_true", help="replace the output file if it exists")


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
    rewrite.add_argument("--seed", type=int, default=0, help="another number samples other candidates (default: 0)")
    rewrite.add_argument(
        "--keep", action="append", default=[], metavar="TERM", help="a term that must stay; may be repeated"
    )
    rewrite.add_argument("--max-chars", type=int, metavar="N", help="the most characters that a rewrite may have")

    score = command("score", "Give each emotion's probability and intensity.")
    _add_text_arguments(score)

    evaluate = command("evaluate", "Measure rewrites, as in the paper's Tables 7 and 11.")
    evaluate.add_argument("--input", required=True, type=Path, help="a table with text, rewrite, emotion and intensity")
    evaluate.add_argument("--column", default="text", help="the column of sources (default: text)")
    evaluate.add_argument("--json", action="store_true", help="print JSON instead of tables")
    evaluate.add_argument("--judge", action="store_true", help="add the success rate, by a zero-shot judge (slow)")
    for scored in (score, evaluate):
        scored.add_argument("--scorer", help="a trained scorer's folder or hub id (default: the shipped scorer)")
    for running in (rewrite, score, evaluate):
        running.add_argument(
            "--precision",
            choices=PRECISIONS,
            default="auto",
            help="auto (the default) is int8 on a CPU; float32 is exact",
        )

    actions = command("data", "List, download and build data sets.").add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show each data set with its licence")
    get = actions.add_parser("get", aliases=["build"], help="download and clean a data set, and show its size")
    get.add_argument("name")
    get.add_argument("--output", type=Path, help="a new folder, for a .jsonl file for each split")
    get.add_argument("--handles", help="for cleaned tweets, what a handle becomes: name (the default), token or remove")

    train = command("train", "Run a recipe.", epilog="Any setting may follow, as in --max_steps 10.")
    train.add_argument("recipe", type=Path, help="a YAML file")
    train.add_argument("settings", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)

    export = command("export", "Export a style for plain PEFT or plain transformers.")
    export.add_argument("style", help="such as joy-high")
    export.add_argument("folder", type=Path, help="a new folder")
    export.add_argument("--merged", action="store_true", help="write a whole model instead of an adapter")
    export.add_argument("--model", help="a run's folder or a hub id (default: the shipped rewriter)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        importlib.import_module(f"emorl.cli.{arguments.command}").run(arguments)
    except InputError as error:
        print(f"emorl {arguments.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
