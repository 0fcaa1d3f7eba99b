"""What a stage's folder says about its run: settings, versions, metrics, plots and a model card."""

import json
import platform
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from accelerate import PartialState

from emorl import __version__
from emorl.data import catalog
from emorl.files import replacing, write_atomically, write_json_lines
from emorl.training.progress import logged_part

RUN_FILE, METRICS_FILE, PLOT_FILE, CARD_FILE = "run.json", "metrics.jsonl", "curves.png", "README.md"
_LIBRARIES = ("accelerate", "datasets", "onnxruntime", "peft", "torch", "transformers", "trl")


def describe_run(stage: str, config: Any) -> dict[str, Any]:
    """With every default filled in. `to_dict` hides access tokens."""
    settings = config.to_dict() if hasattr(config, "to_dict") else asdict(config)
    return {
        "stage": stage,
        "seed": settings.get("seed"),
        "processes": PartialState().num_processes,
        "versions": {"emorl": __version__, "python": platform.python_version(), **{n: version(n) for n in _LIBRARIES}},
        "settings": settings,
    }


def write_run(folder: Path, run: dict[str, Any]) -> None:
    write_atomically(folder / RUN_FILE, json.dumps(run, indent=2, default=str).encode())


def write_report(folder: Path, history: list[dict[str, Any]]) -> None:
    """For a stage that has trained. Called before the stage marks itself finished."""
    write_json_lines(folder / METRICS_FILE, history)
    names = list(dict.fromkeys(name for entry in history for name in entry if _is_plotted(name)))
    if names:
        _plot(folder / PLOT_FILE, history, names)
    if (folder / RUN_FILE).is_file():
        last = {name: entry[name] for entry in history for name in entry if _is_plotted(name.removeprefix("eval_"))}
        write_atomically(folder / CARD_FILE, _card(json.loads((folder / RUN_FILE).read_bytes()), last, names).encode())


def _is_plotted(name: str) -> bool:
    return bool(logged_part(name)) or name in ("loss", "reward", "kl")


def _plot(path: Path, history: list[dict[str, Any]], names: list[str]) -> None:
    from matplotlib.figure import Figure

    columns = min(len(names), 4)
    rows = -(-len(names) // columns)
    figure = Figure((3.2 * columns, 2.4 * rows), layout="constrained")
    for number, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, columns, number, title=logged_part(name) or name)
        for key, label in ((name, "train"), (f"eval_{name}", "held out")):
            if points := [(entry["step"], entry[key]) for entry in history if key in entry]:
                axes.plot(*zip(*points, strict=True), ".-", label=label)
    figure.axes[0].legend()
    figure.supxlabel("step")
    with replacing(path) as file:
        figure.savefig(file, format="png")


def _card(run: dict[str, Any], last: dict[str, float], plotted: list[str]) -> str:
    named = {
        name: value for name, value in run["settings"].items() if name.endswith("dataset") and isinstance(value, str)
    }
    datasets = [named["dataset"]] if "dataset" in named else named.values()  # a scorer's takes the others' place
    terms = [
        line
        for name in datasets
        for line in (
            catalog.terms(name) if name in catalog.NAMES else [f"`{Path(name).name}`: the trainer's own table"]
        )
    ]
    lines = [
        "---\nlanguage: en\ntags: [emorl]\n---\n",
        f"# An emorl `{run['stage']}` run\n",
        f"Trained by emorl {run['versions']['emorl']} with seed {run['seed']}. `{RUN_FILE}` has every setting.\n",
        "## Last logged figures\n\n| Figure | Value |\n| --- | --- |",
        *(f"| `{name}` | {value:.4g} |" for name, value in last.items()),
        f"\n![Training curves]({PLOT_FILE})\n" if plotted else "",
        "## Data\n",
        *(f"- {line}" for line in dict.fromkeys(terms)),
        "\nThe terms of the base model, and of any warm start or reward model that the run used, apply as well.\n",
    ]
    return "\n".join(lines)
