"""Running a recipe: check every stage's settings, then run those that are not finished."""

import json
import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_origin

import yaml
from pydantic import TypeAdapter, ValidationError

from emorl.errors import InputError, unknown_name
from emorl.models.saved import (
    DISTANT_INDEX,
    EDITOR_INDEX,
    FILTER_INDEX,
    INDEX_FILE,
    SCORER_INDEX,
    SEARCH_INDEX,
    TWO_ENCODERS_INDEX,
)
from emorl.training.bundle import BundleConfig, bundle
from emorl.training.distant import DistantConfig, label_distantly
from emorl.training.editor import EditorConfig, train_editor
from emorl.training.filter import FilterConfig, train_filter
from emorl.training.multitask import MultitaskConfig, train_multitask
from emorl.training.recipe import Settings
from emorl.training.record import describe_run
from emorl.training.reframer import ReframerConfig, train_reframer
from emorl.training.rl import RLConfig, train_rl
from emorl.training.run_folder import RunFolder
from emorl.training.scorer import ScorerConfig, train_scorer
from emorl.training.search import SearchConfig, search
from emorl.training.warm_start import WarmStartConfig, train_warm_start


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
    "distant": Stage(DistantConfig, label_distantly, DISTANT_INDEX),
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


def run_recipe(recipe: list[Settings], overrides: Settings) -> None:
    # At each save PEFT asks the hub whether the vocabulary has changed, which it never has here.
    warnings.filterwarnings("ignore", "Could not find a config file|Unable to fetch remote file", module="peft")
    planned, folders = plan(recipe, overrides), []
    for stage, settings, config in planned:
        settings = json.loads(json.dumps(settings))
        if token := settings.pop("hub_token", None):  # Trainer would save it with its arguments
            os.environ["HF_TOKEN"], config.hub_token = token, None
        folders.append(RunFolder(Path(config.output_dir), stage.last_file, settings))
    for place, folder in enumerate(folders, 1):
        folder.check_holds_no_other_model(other.last_file for other in STAGES.values())
        folder.check_nothing_is_built_on_it(folders[place:])
    for given, (stage, _, config), folder in zip(recipe, planned, folders, strict=True):
        if folder.is_finished():
            print(f"{folder.path} is finished; skipping it", file=sys.stderr)
            continue
        if checkpoint := folder.checkpoint():
            config.resume_from_checkpoint = checkpoint
        print(f"Training {folder.path}", file=sys.stderr)
        with folder.running(describe_run(given["stage"], config)):
            stage.run(config)
