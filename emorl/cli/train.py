"""`emorl train`."""

from argparse import Namespace

from emorl.errors import InputError
from emorl.training.recipe import parse_overrides, read_recipe


def run(arguments: Namespace) -> None:
    overrides = parse_overrides(arguments.settings)
    output_dir = overrides.pop("output_dir", None)
    if output_dir is True:
        raise InputError("--output_dir needs a folder")
    recipe = read_recipe(arguments.recipe, output_dir)

    from emorl.training.stages import run_recipe

    run_recipe(recipe, overrides)
