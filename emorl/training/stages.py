"""Running a recipe: check every stage's settings, then run those that are not finished."""

import json
import os
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_origin

import yaml
from accelerate import PartialState
from pydantic import TypeAdapter, ValidationError

from emorl.errors import InputError, unknown_name
from emorl.files import write_atomically
from emorl.models.saved import EDITOR_INDEX, FILTER_INDEX, INDEX_FILE, SCORER_INDEX, SEARCH_INDEX, TWO_ENCODERS_INDEX
from emorl.training.bundle import BundleConfig, bundle
from emorl.training.editor import EditorConfig, train_editor
from emorl.training.filter import FilterConfig, train_filter
from emorl.training.multitask import MultitaskConfig, train_multitask
from emorl.training.recipe import Settings
from emorl.training.record import CARD_FILE, RUN_FILE, describe_run, write_run
from emorl.training.reframer import ReframerConfig, train_reframer
from emorl.training.rl import RLConfig, train_rl
from emorl.training.scorer import ScorerConfig, train_scorer
from emorl.training.search import SearchConfig, search
from emorl.training.warm_start import WarmStartConfig, train_warm_start

SETTINGS_FILE = "settings.json"


@dataclass(frozen=True)
class Stage:
    config_class: Any
    run: Callable[[Any], None]
    last_file: str  # a stage that has written this is finished

    @property
    def types(self) -> dict[str, Any]:
        return {field.name: field.type for field in fields(self.config_class) if field.init}


STAGES = {
    "scorer": Stage(ScorerConfig, train_scorer, SCORER_INDEX),
    "editor": Stage(EditorConfig, train_editor, EDITOR_INDEX),
    "warm_start": Stage(WarmStartConfig, train_warm_start, INDEX_FILE),
    "rl": Stage(RLConfig, train_rl, INDEX_FILE),
    "bundle": Stage(BundleConfig, bundle, INDEX_FILE),
    "filter": Stage(FilterConfig, train_filter, FILTER_INDEX),
    "multitask": Stage(MultitaskConfig, train_multitask, TWO_ENCODERS_INDEX),
    "reframer": Stage(ReframerConfig, train_reframer, INDEX_FILE),
    "search": Stage(SearchConfig, search, SEARCH_INDEX),
}


def _stage_named(name: Any) -> Stage:
    if name not in STAGES:
        raise unknown_name("stage", name, STAGES)
    return STAGES[name]


def _typed(stage: Stage, name: str, value: Any) -> Any:
    """The value as its setting's type: YAML reads `1e-4` as text, and the command line gives only text."""
    if name not in stage.types:
        raise unknown_name("setting", name, stage.types)
    try:
        if isinstance(value, str) and (value == "null" or value.startswith(("[", "{"))) and name != "prompt":
            value = yaml.safe_load(value)
        if isinstance(value, str) and get_origin(stage.types[name]) is list:
            value = [value]
        if value is False and name.endswith("_strategy"):
            return "no"  # YAML reads `no` as false
        if name == "resume_from_checkpoint" and str(value).lower() == "true":
            return None  # a stage finds its last checkpoint by itself
        return TypeAdapter(stage.types[name]).validate_python(value)
    except (ValidationError, yaml.YAMLError) as error:
        reason = error.errors()[0]["msg"] if isinstance(error, ValidationError) else "not valid YAML"
        raise InputError(f"bad value {value!r} for {name}: {reason}") from error


def plan(recipe: list[Settings], overrides: Settings) -> list[tuple[Stage, Settings, Any]]:
    """Each stage with its settings and config. An override goes to every stage that has that setting."""
    stages = [_stage_named(settings.get("stage")) for settings in recipe]
    known = {name for stage in stages for name in stage.types}
    if unknown := set(overrides) - known:
        raise unknown_name("setting", min(unknown), known)
    if len(recipe) > 1 and isinstance(overrides.get("resume_from_checkpoint"), str):
        raise InputError("a recipe of several stages resumes by itself: leave out --resume_from_checkpoint")
    planned = []
    for stage, given in zip(stages, recipe, strict=True):
        given = {**given, **{name: value for name, value in overrides.items() if name in stage.types}}
        settings = {name: _typed(stage, name, value) for name, value in given.items() if name != "stage"}
        try:
            planned.append((stage, settings, stage.config_class(**settings)))
        except ValueError as error:
            raise InputError(str(error)) from error
    return planned


def _processes_of(folder: Path) -> int:
    return json.loads((folder / RUN_FILE).read_bytes())["processes"] if (folder / RUN_FILE).is_file() else 1


def last_whole_checkpoint(folder: Path) -> Path | None:
    """The main process writes Trainer's state last, and each other process its random state."""
    whole, processes = {}, _processes_of(folder)
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        random_states = [path for path in state.parent.glob("rng_state_*.pth") if zipfile.is_zipfile(path)]
        try:
            if not random_states or len(random_states) >= processes:
                whole[json.loads(state.read_bytes())["global_step"]] = state.parent
        except ValueError:
            continue
    return whole[max(whole)] if whole else None


def _check_same_run(folder: Path, settings: Settings) -> None:
    """Refuses to skip or resume work that was done under other settings."""
    record = folder / SETTINGS_FILE
    earlier = json.loads(record.read_bytes()) if record.is_file() else settings
    for name in sorted({*earlier, *settings} - {"output_dir", "resume_from_checkpoint", "hub_token"}):
        if earlier.get(name) != settings.get(name):
            raise InputError(
                f"{folder} holds a run with {name}={earlier.get(name)!r}, not {settings.get(name)!r}; "
                "choose another --output_dir, or delete that folder"
            )


def _check_holds_no_other_model(folder: Path, stage: Stage, checkpoint: str | None) -> None:
    if (folder / CARD_FILE).exists() and not (folder / SETTINGS_FILE).exists() and checkpoint is None:
        raise InputError(f"a run would replace {folder / CARD_FILE}; choose another --output_dir")
    is_its_own = checkpoint is None or Path(checkpoint).resolve().parent == folder.resolve()
    for other in STAGES.values():
        if (folder / other.last_file).is_file() and (other.last_file != stage.last_file or not is_its_own):
            raise InputError(f"{folder} holds another finished run; choose another --output_dir, or delete that folder")


def run_recipe(recipe: list[Settings], overrides: Settings) -> None:
    for given, (stage, settings, config) in zip(recipe, plan(recipe, overrides), strict=True):
        folder, settings = Path(config.output_dir), json.loads(json.dumps(settings))
        if token := settings.pop("hub_token", None):  # Trainer would save it with its arguments
            os.environ["HF_TOKEN"], config.hub_token = token, None
        _check_holds_no_other_model(folder, stage, chosen := settings.get("resume_from_checkpoint"))
        if chosen:
            if not Path(chosen, "trainer_state.json").is_file():
                raise InputError(f"{chosen} is not a checkpoint: it has no trainer_state.json")
        elif (folder / stage.last_file).is_file():
            _check_same_run(folder, settings)
            print(f"{folder} is finished; skipping it", file=sys.stderr)
            continue
        elif checkpoint := last_whole_checkpoint(folder):
            _check_same_run(folder, settings)
            if (earlier := _processes_of(folder)) != PartialState().num_processes:
                raise InputError(f"{folder} was trained by {earlier} process(es); resume it with as many")
            config.resume_from_checkpoint = str(checkpoint)
        print(f"Training {folder}", file=sys.stderr)
        _run_stage(given["stage"], settings, config)


def _run_stage(name: str, settings: Settings, config: Any) -> None:
    folder, processes = Path(config.output_dir), PartialState()
    marker = folder / STAGES[name].last_file
    records = (folder / SETTINGS_FILE, folder / RUN_FILE, marker) if marker.is_file() else ()
    finished = {path: path.read_bytes() for path in records if path.is_file()}  # a run that is asked to go on
    processes.wait_for_everyone()  # so that all of them judge the folder before any writes to it
    if processes.is_main_process:
        marker.unlink(missing_ok=True)
        write_atomically(folder / SETTINGS_FILE, json.dumps(settings, indent=2).encode())
        write_run(folder, describe_run(name, config))
    try:
        STAGES[name].run(config)
    except InputError:
        for path, content in finished.items():  # its weights are replaced only at the end
            write_atomically(path, content)
        raise
    PartialState().wait_for_everyone()
