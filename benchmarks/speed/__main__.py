"""emorl beside the alternatives on this machine: `python benchmarks/speed [WORK ...]`.

Each contender runs alone in a process of its own, so that its peak memory is its own.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from emorl.cli.streams import aligned

# For each work: its module, its unit, and the functions that do it. emorl's comes first.
WORKS = {
    "bulk": (
        "rewriting",
        "sentences",
        ["bulk", "bulk_mixed", "bulk_default", "bulk_ctranslate2", "bulk_ctranslate2_tuned", "bulk_peft"],
    ),
    "single": ("rewriting", "sentences", ["single", "single_default", "single_ctranslate2", "single_peft"]),
    "command": ("commands", "commands", ["command", "command_default", "command_first_use", "command_peft"]),
    "scale": ("commands", "rows", ["file_large", "file_small"]),
    "score": ("scoring", "texts", ["score", "score_stock"]),
    "evaluate": ("scoring", "rows", ["evaluate", "evaluate_stock"]),
    "evaluate-distinct": ("scoring", "rows", ["evaluate_distinct", "evaluate_distinct_stock"]),
    "warm-start": ("warm_start", "examples", ["warm_start", "warm_start_stock"]),
    "rl": ("rl", "samples", ["rl", "rl_stock"]),
}


def alone(module, function, folder):
    command = [sys.executable, str(Path(__file__).parent), "--call", module, function, str(folder)]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{function} failed:\n{(folder / 'log').read_text()[-3000:]}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"peak": peak, **json.loads((folder / "result").read_text())}


def compare(work, folder, rates):
    module, unit, functions = WORKS[work]
    results = [alone(module, function, folder) for function in functions]
    rows = [[work, f"{unit}/s", "emorl is", "peak GB", "of matmul rate", ""]]
    for function, result in zip(functions, results, strict=True):
        rate, ours = (each["count"] / each["seconds"] for each in (result, results[0]))
        # The time that the needed multiplications would take at the machine's best rate, over the time taken.
        share = sum(2 * count / rates[kind] for kind, count in result["multiplies"].items()) / result["seconds"]
        cells = f"{rate:.2f}", f"{ours / rate:.2f}x", f"{result['peak'] / 1e9:.2f}", f"{share:.0%}" if share else "-"
        rows.append([function, *cells, result["note"]])
    print(aligned(rows), flush=True)


parser = argparse.ArgumentParser("benchmarks/speed", description=__doc__)
parser.add_argument("works", nargs="*", metavar="WORK", help=f"any of {', '.join(WORKS)}; by default all")
parser.add_argument("--folder", type=Path, help="keeps the exported and converted models for another run")
parser.add_argument("--call", nargs=3, help=argparse.SUPPRESS)
arguments = parser.parse_args()

if arguments.call:
    module, function, folder = arguments.call
    result = getattr(importlib.import_module(module), function)(Path(folder))
    Path(folder, "result").write_text(json.dumps(result))
elif unknown := set(arguments.works) - set(WORKS):
    parser.error(f"unknown work {min(unknown)!r}")
else:
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        alone("prepare", "prepare", folder)
        rates = alone("machine", "matmul_rates", folder)
        print(
            f"Matrix multiplication: {rates['float32'] / 1e9:.0f} G/s in float32, {rates['int8'] / 1e9:.0f} in int8\n"
        )
        for work in arguments.works or WORKS:
            compare(work, folder, rates)
