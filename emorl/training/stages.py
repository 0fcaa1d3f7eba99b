"""Running a recipe: check every stage's settings, then run those that are not finished."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_origin

import yaml
from accelerate import PartialState
from pydantic import TypeAdapter, ValidationError

from emorl.errors import InputError, unknown_name
from emorl.files import write_atomically
from emorl.models.saved import EDITOR_INDEX, INDEX_FILE, SCORER_INDEX
from emorl.training.bundle import BundleConfig, bundle
from emorl.training.editor import EditorConfig, train_editor
from emorl.training.recipe import Settings
from emorl.training.rl import RLConfig, train_rl
from emorl.training.scorer import ScorerConfig, train_scorer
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


def last_whole_checkpoint(folder: Path) -> Path | None:
    """Trainer writes its state last, so a checkpoint that was cut short has none that can be read."""
    whole = {}
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        try:
            whole[json.loads(state.read_bytes())["global_step"]] = state.parent
        except ValueError:
            continue
    return whole[max(whole)] if whole else None


def _check_same_run(folder: Path, settings: Settings) -> None:
    """Refuses to skip or resume work that was done under other settings."""
    record = folder / SETTINGS_FILE
    earlier = json.loads(record.read_bytes()) if record.is_file() else settings
    for name in sorted({*earlier, *settings} - {"output_dir", "resume_from_checkpoint"}):
        if earlier.get(name) != settings.get(name):
            raise InputError(
                f"{folder} holds a run with {name}={earlier.get(name)!r}, not {settings.get(name)!r}; "
                "choose another --output_dir, or delete that folder"
            )


def run_recipe(recipe: list[Settings], overrides: Settings) -> None:
    for stage, settings, config in plan(recipe, overrides):
        folder, settings = Path(config.output_dir), json.loads(json.dumps(settings))
        if chosen := settings.get("resume_from_checkpoint"):
            if not Path(chosen, "trainer_state.json").is_file():
                raise InputError(f"{chosen} is not a checkpoint: it has no trainer_state.json")
        elif (folder / stage.last_file).is_file():
            _check_same_run(folder, settings)
            print(f"{folder} is finished; skipping it", file=sys.stderr)
            continue
        elif checkpoint := last_whole_checkpoint(folder):
            _check_same_run(folder, settings)
            config.resume_from_checkpoint = str(checkpoint)
        print(f"Training {folder}", file=sys.stderr)
        processes = PartialState()
        processes.wait_for_everyone()  # so that all of them judge the folder before any writes to it
        if processes.is_main_process:
            (folder / stage.last_file).unlink(missing_ok=True)  # a finished run that is asked to go on
            write_atomically(folder / SETTINGS_FILE, json.dumps(settings, indent=2).encode())
        stage.run(config)
        PartialState().wait_for_everyone()
