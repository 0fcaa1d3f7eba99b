"""The stage that searches a supervised stage's settings with Ray Tune, for the lowest dev loss."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import yaml
from accelerate import PartialState

from emorl.errors import InputError
from emorl.models.saved import SEARCH_INDEX, write_index
from emorl.training.recipe import Settings

_LOOPBACK_AND_SILENT = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
_STOPS_ON_INTERRUPT = {"TUNE_DISABLE_SIGINT_HANDLER": "1"}  # else Tune returns some trials as if they were all


@dataclass
class SearchConfig:
    output_dir: str
    trial: Settings = field(default_factory=dict)  # the stage that each trial runs, with its fixed settings
    choices: dict[str, list[Any]] = field(default_factory=dict)
    log_ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    trials: int = 8
    seed: int = 0

    def __post_init__(self) -> None:
        if self.trial.get("stage") not in ("warm_start", "multitask", "reframer"):
            raise InputError("a search's trial needs `stage`: warm_start, multitask or reframer")
        if not (self.choices or self.log_ranges) or self.trials < 1:
            raise InputError("a search needs choices or log_ranges, and one or more trials")
        if not find_spec("ray"):
            raise InputError("a search needs Ray Tune: pip install 'emorl[search]'")


@contextmanager
def private_ray() -> Iterator[None]:
    with patch.dict(os.environ, _LOOPBACK_AND_SILENT | _STOPS_ON_INTERRUPT), redirect_stdout(sys.stderr):
        import ray

        # Even with reports and the dashboard off, this server asks the cloud's metadata addresses where it is.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init("local", num_cpus=1, include_dashboard=False, object_store_memory=100_000_000)
        try:
            yield
        finally:
            ray.shutdown()


def _run_trial(chosen: Settings, fixed: Settings, root: Path, caller: tuple[Path, dict[str, str]]) -> dict[str, Any]:
    """Its folder is named by its settings, so a search that is run again skips the trials that it has finished."""
    folder = root / "_".join(f"{name}={value}".replace("/", "-") for name, value in sorted(chosen.items()))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "train.yaml").write_text(yaml.safe_dump({**fixed, **chosen, "output_dir": str(folder)}), encoding="utf-8")
    working_folder, environment = caller  # Ray changes both, and limits a trial to one thread
    command = [sys.executable, "-m", "emorl.train", str(folder / "train.yaml")]
    run = subprocess.run(command, cwd=working_folder, env=environment, stderr=subprocess.PIPE, text=True, check=False)
    if run.returncode:
        raise InputError(f"the trial {folder.name} failed: {run.stderr.strip().rpartition('\n')[2]}")
    history = json.loads((folder / "trainer_state.json").read_bytes())["log_history"]
    return {"dev_loss": history[-1]["eval_loss"], "folder": str(folder)}


def search(config: SearchConfig) -> None:
    if PartialState().num_processes > 1:
        raise InputError("a search runs in one process: start it with `emorl train`")
    root, caller = Path(config.output_dir).resolve(), (Path.cwd(), dict(os.environ))
    with private_ray(), tempfile.TemporaryDirectory() as scratch:
        from ray import tune

        space = {name: tune.choice(values) for name, values in config.choices.items()}
        space |= {name: tune.loguniform(*ends) for name, ends in config.log_ranges.items()}
        trial = tune.with_parameters(_run_trial, fixed=config.trial, root=root, caller=caller)
        results = tune.Tuner(
            tune.with_resources(trial, {"cpu": 1, "gpu": _gpus()}),
            param_space=space,
            tune_config=tune.TuneConfig(
                num_samples=config.trials, search_alg=tune.search.BasicVariantGenerator(random_state=config.seed)
            ),
            run_config=tune.RunConfig(storage_path=scratch, failure_config=tune.FailureConfig(fail_fast=True)),
        ).fit()
        if results.errors:
            raise InputError(str(results.errors[0]).strip().rpartition("InputError: ")[2])
        found = [{**{name: r.metrics[name] for name in ("dev_loss", "folder")}, "settings": r.config} for r in results]
    found.sort(key=lambda each: each["dev_loss"])
    write_index(root / SEARCH_INDEX, {"trials": found})
    print(f"The best trial: {json.dumps(found[0], indent=2)}")


def _gpus() -> int:
    import ray

    return min(int(ray.cluster_resources().get("GPU", 0)), 1)
