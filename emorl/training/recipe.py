"""Reading a recipe's YAML into the settings of each stage. Imports nothing heavy."""

from pathlib import Path
from typing import Any

import yaml

from emorl.errors import InputError
from emorl.files import read_user_text

Settings = dict[str, Any]


def parse_overrides(arguments: list[str]) -> Settings:
    """`--name value`, `--name=value` or a bare `--name`, which is true. Values stay text until their type is known."""
    overrides: Settings = {}
    name = None
    for argument in arguments:
        if argument.startswith("--"):
            name, equals, value = argument[2:].partition("=")
            name = name.replace("-", "_")
            overrides[name] = value if equals else True
            name = None if equals else name
        elif name:
            overrides[name], name = argument, None
        else:
            raise InputError(f"expected a setting such as --max_steps, not {argument!r}")
    return overrides


def _read_settings(path: Path) -> Settings:
    try:
        settings = yaml.safe_load(read_user_text(path))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    return _with_included(settings, path)


def _with_included(settings: Any, path: Path) -> Settings:
    if not isinstance(settings, dict):
        raise InputError(f"{path}: a stage must be a mapping of settings, such as `stage: rl`")
    included = settings.pop("include", None)
    return {**_read_settings(path.parent / included), **settings} if included else settings


def _filled(value: Any, **names: str) -> Any:
    if isinstance(value, list):
        return [_filled(item, **names) for item in value]
    if isinstance(value, dict):
        return {key: _filled(item, **names) for key, item in value.items()}
    if isinstance(value, str):
        for name, replacement in names.items():
            value = value.replace(f"{{{name}}}", replacement)
    return value


def read_recipe(path: Path, output_dir: str | None = None) -> list[Settings]:
    """The stages in order, with `{output_dir}` and `{style}` filled in and a stage repeated for each of `for_each`."""
    recipe = _read_settings(path)
    root = output_dir or recipe.get("output_dir")
    if not isinstance(root, str):
        raise InputError(f"{path} needs an output_dir")
    if "stages" not in recipe:
        return [{**recipe, "output_dir": root}]
    if extra := set(recipe) - {"stages", "output_dir"}:
        raise InputError(f"{path}: put {min(extra)!r} inside a stage; only output_dir stands beside `stages`")
    stages = []
    for entry in recipe["stages"] or []:
        stage = _with_included(entry, path)
        for style in stage.pop("for_each", ["{style}"]):
            stages.append({name: _filled(value, output_dir=root, style=style) for name, value in stage.items()})
    folders = [stage.get("output_dir") for stage in stages]
    if not stages or None in folders or len(set(folders)) < len(folders):
        raise InputError(f"{path} needs one or more stages, each with an output_dir of its own")
    return stages
