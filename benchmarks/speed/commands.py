"""Whole commands, from start to exit."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import STYLE, result, sentences, timed

REWRITE = ["-m", "emorl", "rewrite", "--emotion", STYLE.emotion, "--intensity", STYLE.strength]
GREEDY = [*REWRITE, "--best-of", "1"]
SMALL_FILE = 400


def _run(*arguments):
    return timed(lambda: subprocess.run([sys.executable, *arguments], check=True))[1]


def _each(folder, command, count=3):
    return result(count, sum(_run(*command, text) for text in sentences(folder)[:count]))


def command(folder):
    return _each(folder, GREEDY)


def command_default(folder):
    return _each(folder, REWRITE)


def command_first_use(folder):
    """With the base model downloaded, but not yet converted."""
    with tempfile.TemporaryDirectory() as os.environ["EMORL_CACHE"]:
        return _each(folder, GREEDY, 1)


def command_peft(folder):
    return _each(folder, [Path(__file__).with_name("plain_peft.py"), folder / "adapter"])


def _file(folder, every):
    texts = sentences(folder, "train")[: 20 * SMALL_FILE : every]  # spread out, so that both files have like lengths
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        seconds = _run(*GREEDY, "--input", Path(scratch, "in.jsonl"), "--output", Path(scratch, "out.jsonl"))
    return result(len(texts), seconds, f"{len(texts)} rows in {seconds:.1f} s")


def file_large(folder):
    return _file(folder, 2)


def file_small(folder):
    return _file(folder, 20)
