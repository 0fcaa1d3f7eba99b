"""The manual's commands and snippets, run in order in a folder with the files that they name."""

import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from emorl.cli.main import build_parser, main
from emorl.files import write_json_lines
from emorl.training.recipe import parse_overrides, read_recipe
from emorl.training.stages import plan

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *(p for name in ("docs", "recipes", "reward_models") for p in (ROOT / name).rglob("*.md"))]
RUN = ["README.md", *(f"docs/{name}.md" for name in ("rewriting", "reframing", "rewards", "training", "evaluation"))]
SHORT_RUN = ["--max_steps=2", "--save_steps=2", "--per_device_train_batch_size=8", "--eval_rows=2", "--bf16=false"]


def blocks(page, *languages):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [token.content for token in tokens if token.type == "fence" and token.info in languages]


def commands(page):
    lines = (line.removeprefix("$ ") for block in blocks(page, "sh", "console") for line in block.splitlines())
    split = (shlex.split(re.sub(r" \[--\S+( \w+)?\]", "", line), True) for line in lines if line.startswith("emorl "))
    return [words[1:] for words in split]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_command_parses_and_every_link_leads_somewhere(page):
    for command in commands(page):
        arguments = build_parser().parse_args(command)
        if arguments.command == "train":
            recipe = read_recipe(ROOT / re.sub("^mine/", "", arguments.recipe.as_posix()))
            assert plan(recipe, parse_overrides(arguments.settings))
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]


@pytest.mark.parametrize("name", RUN)
def test_a_pages_commands_and_snippets_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("recipes").symlink_to(ROOT / "recipes")
    Path("in.csv").write_text("text\nI missed the bus.\n")
    Path("chapter.txt").write_text("It rained all day.\n")
    for system in ("out", "ours", "theirs"):
        rows = ({"text": f"Bus {n} left.", "rewrite": f"Sadly, bus {n} left.", "emotion": "sadness"} for n in range(8))
        write_json_lines(Path(f"{system}.jsonl"), ({**row, "intensity": "low"} for row in rows))
    for command in commands(ROOT / name):
        if command[0] == "train":
            if "runs/mine" in command:  # the others run the same recipe
                assert main([*command, *SHORT_RUN]) == 0
                assert Path("runs/mine/checkpoint-2/adapter_model.safetensors").is_file()
        elif command[:2] != ["rate", "results"]:  # which needs people's answers
            assert main(command) == 0
    for snippet in blocks(ROOT / name, "python"):
        exec(snippet, {})


def test_the_tutorial_is_short_and_raises_its_reward(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (code,) = blocks(ROOT / "docs/tutorial.md", "python")
    exec(code, names := {})
    rewards = [entry["reward"] for entry in names["trainer"].state.log_history if "reward" in entry]
    assert len(code.splitlines()) < 30 and rewards[-1] > rewards[0] + 0.3


def test_imports_run_one_way():
    layers = map(str.split, ["data", "models", "rewards", "evaluation inference reframing", "training web", "cli"])
    height = {name: level for level, names in enumerate(layers) for name in names}
    for name, level in height.items():
        for path in (ROOT / "emorl" / name).rglob("*.py"):
            imported = set(re.findall(r"(?:from|import) emorl\.(\w+)", path.read_text(encoding="utf-8"))) - {name}
            assert all(height.get(other, -1) < level for other in imported), path
