"""The own-style recipes, on tiny models."""

import json
import shutil
from pathlib import Path

import pytest
import tiny
import torch
from conftest import write_csv
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from emorl import InputError, Rewriter, Scorer
from emorl.cli.main import main
from emorl.inference.goal import Goal
from emorl.inference.selection import _fault
from emorl.models.saved import SavedRewriter
from emorl.styles import Style
from emorl.training.found_cues import find_cues
from emorl.training.recipe import read_recipe

RECIPES = Path(__file__).parents[2] / "recipes/own-style"
pytestmark = pytest.mark.parametrize("base", ["bart"], indirect=True)
LABELLED = [
    [f"{text[:-1]}{mark}.", label, ""]
    for text in tiny.SENTENCES
    for label, mark in (("Nostalgia", " happy"), ("neutral", ""))
]


@pytest.fixture
def run(warm_start, reward_models, train, tmp_path):
    """Runs a shipped recipe with the tiny models in the place of the real ones."""
    models = {name: reward_models[name] for name in ("similarity_model", "language_model")}
    own = {
        "scorer": {"base_model": models["similarity_model"], "first_layer": 0, "max_steps": 60, "learning_rate": 1e-2},
        "warm_start": {"init_adapter": str(warm_start)},
        "rl": {**models, "max_steps": 2, "eval_rows": 2, "max_completion_length": 12},
    }

    def run(name, rows, *arguments):
        stages = [{**s, **own[s["stage"]], "bf16": False} for s in read_recipe(RECIPES / name, str(tmp_path / "run"))]
        table = write_csv(tmp_path / "mine.csv", [["Text", "Emotion", "Rewrite"], *rows])
        train({"stages": stages}, "--dataset", table, "--styles", "nostalgia", *arguments)
        return tmp_path / "run"

    return run


def test_labels_alone_train_a_rewriter_that_carries_its_scorer(run, tmp_path):
    folder = run("train.yaml", LABELLED)
    assert json.loads((folder / "scorer/dev_scores.json").read_text())["accuracy"] == 1
    samples = (folder / "rewriter/samples.jsonl").read_text().splitlines()
    assert not any("happy" in json.loads(line)["text"] for line in samples)

    moved = shutil.copytree(folder / "rewriter", tmp_path / "moved")
    shutil.rmtree(folder)
    assert main(["export", "nostalgia", str(tmp_path / "export"), "--model", str(moved)]) == 0
    for rewriter in map(Rewriter, (moved, tmp_path / "export")):
        assert rewriter.saved.cues["nostalgia-high"] == ["happy"]
        (record,) = rewriter.rewrite_records("The bus is late.", "nostalgia")
        assert record.probability == rewriter.scorer.score([record.rewrite])[0]["p_nostalgia"]


def test_any_classifier_can_be_the_reward_and_examples_teach_the_warm_start(run, reward_models, warm_start, tmp_path):
    trunk, folder = reward_models["similarity_model"], tmp_path / "classifier"
    model = AutoModelForSequenceClassification.from_pretrained(trunk, id2label={0: "PLAIN", 1: "Nostalgia"}).eval()
    model.save_pretrained(folder)
    (tokenizer := AutoTokenizer.from_pretrained(trunk)).save_pretrained(folder)
    examples = [[text, "nostalgia", f"{text[:-1]} furious."] for text in tiny.SENTENCES[:8]]
    trained = run("classifier.yaml", LABELLED + examples, "--scorer", folder, "--may_negate")

    rewriter, weights = Rewriter(trained / "rewriter"), "adapters/warm-start/adapter_model.safetensors"
    assert rewriter.saved.may_negate and rewriter.saved.cues["nostalgia-high"] == ["furious", "happy"]
    assert (trained / "rewriter" / weights).read_bytes() != (warm_start / weights).read_bytes()
    with torch.no_grad():
        wanted = model(**tokenizer("We left.", return_tensors="pt")).logits.softmax(1)[0].tolist()
    assert rewriter.scorer.score(["We left."]) == [
        pytest.approx({"p_plain": wanted[0], "p_nostalgia": wanted[1]}, abs=1e-4)
    ]
    with pytest.raises(InputError, match="nor a text classifier"):
        Scorer(trunk)


def test_intensities_in_the_table_are_learnt_where_they_are_given(reward_models, train, tmp_path, base):
    rows = [
        [f"{text[:-1]}{' happy' * n}.", "awe" if n else "neutral", (n and n / 4) or ""]
        for text in tiny.SENTENCES
        for n in (0, 1, 3)
    ]
    table = write_csv(tmp_path / "mine.csv", [["text", "emotion", "intensity"], *rows])
    settings = {"stage": "scorer", "dataset": table, "base_model": reward_models["similarity_model"], "bf16": False}
    scorer = Scorer(train({**settings, "max_steps": 100, "learning_rate": 1e-2, "train_sampling_strategy": "random"}))
    mild, strong = scorer.on_target(["Our team won happy.", "Our team won happy happy happy."], ["awe"] * 2).intensity
    assert scorer.emotions == ["awe"] and strong > mild + 0.2


def test_a_cue_is_a_word_that_examples_need_and_not_its_booster(base):
    ends = ["utterly amazed"] * 3 + ["in amazement"] * 2 + ["utterly stunned"] + ["stunned"] * 2 + ["agog"]
    examples = [{"text": "We left.", "emotion": "awe", "intensity": 1.0, "rewrite": f"We left {end}."} for end in ends]
    assert find_cues(examples, examples, 8, {}) == {"awe-high": ["amazed amazement", "stunned"]}


def test_only_a_rewriter_that_may_negate_drops_a_negation(base):
    goal = Goal("the soup was not warm .", Style("positive"))
    assert [bool(_fault(goal, "the soup was warm .", allowed)) for allowed in (False, True)] == [True, False]


def test_a_folder_as_the_first_release_wrote_it_opens(warm_start, base, tmp_path):
    shutil.copytree(warm_start / "adapters", tmp_path / "adapters")
    (tmp_path / "emorl.json").write_text(
        f'{{"format_version": 1, "base_model": {json.dumps(base)}, "styles": {{"joy-high": null}},'
        ' "warm_start": "adapters/warm-start", "prompt": "{emotion} {level}:\\n{text}"}'
    )
    texts = tiny.SENTENCES[:3]
    assert Rewriter(tmp_path).rewrite(texts, "joy", best_of=1) == Rewriter(warm_start).rewrite(texts, "joy", best_of=1)
    assert SavedRewriter.open(tmp_path).scorer_location is None


def test_a_misspelt_style_is_refused_before_training_and_a_changed_table_after_it(run, tmp_path, capsys):
    for style, message in (("nostalgic", "did you mean 'nostalgia'"), ("nostalgia-low", "two or more intensities")):
        with pytest.raises(AssertionError):
            run("train.yaml", LABELLED, "--styles", style)
        assert message in capsys.readouterr().err and not (tmp_path / "run").exists()
    folder = run("train.yaml", LABELLED, "--max_steps", 1)
    assert "research" not in (folder / "scorer/README.md").read_text().lower()
    with pytest.raises(AssertionError):
        run("train.yaml", LABELLED[2:], "--max_steps", 1)
    assert "mine.csv has changed" in capsys.readouterr().err
    shutil.rmtree(folder / "warm-start")
    with pytest.raises(AssertionError):
        run("train.yaml", LABELLED, "--max_steps", 1)
    assert "rewriter was built on an earlier run of" in capsys.readouterr().err
