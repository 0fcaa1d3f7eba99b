from pathlib import Path

import pytest

from emorl import InputError
from emorl.cli.main import main
from emorl.styles import PAIRS
from emorl.training.recipe import parse_overrides, read_recipe
from emorl.training.stages import plan

ROOT = Path(__file__).parents[2]
QUICKSTART = ROOT / "recipes/quickstart/train.yaml"


def configs(path, *arguments):
    return [config for _, _, config in plan(read_recipe(path, "out"), parse_overrides(list(arguments)))]


def test_every_shipped_yaml_is_valid():
    paths = [*(ROOT / "recipes").rglob("*.yaml"), *(ROOT / "reward_models").rglob("*.yaml")]
    assert len(paths) >= 5
    for path in (path for path in paths if path.parent.name != "accelerate"):
        needs_styles = path.name == "rl.yaml"
        assert all(c.output_dir.startswith("out") for c in configs(path, *["--styles=joy-low"] * needs_styles))


def test_an_override_reaches_every_stage_that_has_it():
    *trained, bundle = configs(ROOT / "recipes/emotion/train.yaml", "--learning-rate", "1e-5", "--beta=0.2")
    assert {config.learning_rate for config in trained} == {1e-5}
    assert {(*config.styles, config.beta) for config in trained[-8:]} == {(style.name, 0.2) for style in PAIRS}
    last_run_of = {config.styles[0]: config.output_dir for config in trained[-8:]}
    assert set(bundle.runs) == set(last_run_of.values())


def test_nothing_is_reported_or_uploaded_by_default():
    (config,) = configs(QUICKSTART, "--save_steps", "3")
    assert not config.report_to and not config.push_to_hub


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--max_stpes", "2"], "did you mean 'max_steps'"),
        (["--max_steps", "many"], "bad value 'many' for max_steps"),
        (["--top_p", "0.9"], "cannot honour top_p"),
        (["--rewards", "{similarty: 1}"], "did you mean 'similarity'"),
        (["--num_generations", "5"], "divisible"),
        (["4"], "expected a setting"),
    ],
)
def test_bad_settings_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        configs(QUICKSTART, *arguments)


@pytest.mark.parametrize("prompt", ["rewrite:", "{emotion} {intensity}: {text}"])
def test_a_prompt_must_show_the_text_and_name_nothing_unknown(prompt):
    with pytest.raises(InputError, match="a prompt needs"):
        configs(ROOT / "recipes/emotion/warm-start.yaml", "--prompt", prompt)


@pytest.mark.parametrize("name", ["README.md", "settings.json", "run.json"])
def test_a_run_replaces_no_file_of_the_users(name, tmp_path, capsys):
    (tmp_path / name).write_text("{}")
    for output_dir, message in ((tmp_path, "would replace"), (tmp_path / name, "cannot use")):
        assert main(["train", str(QUICKSTART), "--output_dir", str(output_dir)]) == 2
        assert message in capsys.readouterr().err and (tmp_path / name).read_text() == "{}"
