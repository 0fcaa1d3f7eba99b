"""The emotion paper's own recipe, on tiny models."""

import json
from pathlib import Path

import pytest
import tiny
import torch
from conftest import write_csv
from safetensors.torch import load_file

from emorl import Rewriter, Scorer
from emorl.data.catalog import as_datasets
from emorl.models.loading import load_tokenizer
from emorl.training.anchor import Anchor
from emorl.training.examples import DenoisingTrainer
from emorl.training.recipe import read_recipe
from emorl.training.warm_start import WarmStartConfig

RECIPES = Path(__file__).parents[2] / "recipes/emotion-paper"
WEIGHTS = "adapter_model.safetensors"


@pytest.mark.parametrize(("base", "learns_from"), [("bart", "paraphrases"), ("t5", "denoising")], indirect=["base"])
def test_the_short_recipe_runs_with_no_demonstrations(base, learns_from, reward_models, train, tmp_path):
    pairs = write_csv(tmp_path / "pairs.csv", [["text", "reference"], *([t, f"{t[:-1]}!"] for t in tiny.SENTENCES)])
    texts = [f"{text[:-1]}{end}." for text in tiny.SENTENCES for end in (" happy happy", " furious furious", "")]
    own = {
        "warm_start": {"base_model": base, "dataset": pairs, "learning_rate": 1e-2, "max_steps": 100, "bf16": False},
        "distant": {
            "corpus": write_csv(tmp_path / "books.csv", [["text"], *zip(texts)]),
            "scorer": reward_models["scorer"],
        },
        "rl": {**reward_models, "max_steps": 2, "logging_steps": 1, "max_completion_length": 12, "bf16": False},
    }
    run = tmp_path / "run"
    stages = [{**s, **own[s["stage"]]} for s in read_recipe(RECIPES / "short.yaml", str(run))]
    train({"stages": stages}, "--learns_from", learns_from, "--least_probability", 0.7)

    labelled = list(map(json.loads, (run / "distant/train.jsonl").read_text().splitlines()))
    scores = Scorer(reward_models["scorer"]).on_target(
        *([row[name] for row in labelled] for name in ("text", "emotion"))
    )
    assert scores.probability.min() >= 0.7 and not set(tiny.SENTENCES) & {row["text"] for row in labelled}
    assert '"anchor"' in (run / "anger-low/metrics.jsonl").read_text()
    rewriter = Rewriter(run / "joy-high")
    assert (rewriter.styles, rewriter.saved.prompt) == (["joy-high"], "{text}")


def test_the_full_recipe_has_table_6():
    *_, anger_high, _, _, _, _, _, _, sadness_low = read_recipe(RECIPES / "train.yaml")
    assert anger_high["rewards"] == {
        "similarity": 0.75,
        "fluency": 0.75,
        "naturalness": {"start": 1, "delay": 200},
        "emotion": {"start": 1.5, "end": 0.1},
        "intensity": {"start": 1, "end": 2.5},
    }
    assert (sadness_low["rewards"]["emotion"]["start"], sadness_low["rewards"]["intensity"]["end"]) == (2, 3)


def test_denoising_masks_its_share_of_the_words_and_never_the_target(base, tmp_path):
    rows, tokenizer = [{"text": text} for text in tiny.SENTENCES * 4], load_tokenizer(base)
    config, splits = WarmStartConfig(tmp_path, bf16=False), as_datasets({"train": rows})
    trainer = DenoisingTrainer(tiny.random_adapter(base, 0), config, tokenizer, splits, lambda row: (row["text"],) * 2)
    batch = trainer.collate(list(trainer.train_dataset))
    is_word = batch["labels"] > 2
    changed = (batch["input_ids"] != batch["labels"]) & (batch["labels"] >= 0)
    assert not (changed & ~is_word).any() and 0.11 < changed[is_word].float().mean() < 0.19


def test_the_anchor_is_the_policy_at_its_last_refresh():
    layer, seen = torch.nn.Linear(1, 1, bias=False), []
    anchor = Anchor(layer, 3)
    for step in range(5):
        layer.weight.data.fill_(step)
        with anchor.in_use(step):
            seen.append(layer.weight.item())
        assert layer.weight.item() == step
    assert seen == [0, 0, 0, 3, 3]


def test_the_anchor_makes_its_texts_likelier_and_a_resumed_run_has_the_same_one(rl_settings, train):
    settings = {
        **rl_settings,
        "anchor_weight": 50,
        "anchor_refresh_steps": 100,
        "beta": 0,
        "max_steps": 12,
        "save_steps": 8,
    }
    anchored, free = train(settings), train({**settings, "anchor_weight": 1e-9})

    def total(folder):
        return sum(json.loads(line).get("anchor", 0) for line in (folder / "metrics.jsonl").read_text().splitlines())

    assert total(anchored) < total(free)
    resumed = train(settings, "--resume_from_checkpoint", anchored / "checkpoint-8")
    torch.testing.assert_close(load_file(resumed / WEIGHTS), load_file(anchored / WEIGHTS), atol=0, rtol=0)
