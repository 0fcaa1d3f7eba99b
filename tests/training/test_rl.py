import json
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest
import tiny
import torch
import yaml
from safetensors.torch import load_file

from emorl import Rewriter
from emorl.inference.generator import TEMPERATURE, Request, output_limit
from emorl.models import saved
from emorl.models.decoding import decode
from emorl.models.float32 import TorchSteps
from emorl.models.loading import load_tokenizer
from emorl.styles import Style
from emorl.training import rl
from emorl.training.run_folder import last_whole_checkpoint


def history(folder, name):
    log = json.loads((folder / "trainer_state.json").read_text())["log_history"]
    return [entry[name] for entry in log if name in entry]


def greedy(folder, emotion="joy"):
    rewriter = Rewriter.from_pretrained(folder)
    records = rewriter.rewrite_records(tiny.SENTENCES[::6], emotion, best_of=1, scores=False)
    assert any(record.status == "ok" for record in records)
    return [record.rewrite for record in records]


@pytest.mark.parametrize(
    "extra",
    [{}, {"lora_rank": 0, "learning_rate": 1e-4}, {"eval_strategy": "steps", "eval_steps": 2, "eval_on_start": True}],
    ids=["lora", "full", "with evaluation"],
)
def test_a_resumed_run_equals_an_unbroken_one(rl_settings, train, tmp_path, extra):
    unbroken = train({**rl_settings, **extra})
    # As a kill leaves it: no final weights, and the last checkpoint cut short.
    broken = shutil.copytree(unbroken, tmp_path / "broken")
    for name in ("emorl.json", "trainer_state.json", "checkpoint-4/trainer_state.json"):
        (broken / name).unlink()
    for weights in (*broken.glob("*.safetensors"), *broken.glob("checkpoint-4/*.safetensors")):
        weights.unlink()
    train({**rl_settings, **extra}, output_dir=broken)

    assert history(broken, "loss") == history(unbroken, "loss")
    assert len(history(broken, "rewards/naturalness/loss")) == 4
    files = [*unbroken.glob("*.safetensors"), *unbroken.glob("checkpoint-4/*.safetensors")]
    assert len(files) == 3  # the final weights, and the checkpoint's with its discriminator
    for file in files:
        torch.testing.assert_close(load_file(broken / file.relative_to(unbroken)), load_file(file), atol=0, rtol=0)
    assert greedy(broken) == greedy(unbroken / "checkpoint-4")


def test_resuming_goes_on_and_starting_from_weights_begins_again(rl_settings, train):
    first = train(rl_settings, "--max_steps", 2)
    resumed = train(rl_settings, "--resume_from_checkpoint", first / "checkpoint-2")
    assert history(resumed, "loss")[:2] == history(first, "loss") and len(history(resumed, "loss")) == 4
    restarted = train(rl_settings, "--max_steps", 1, "--init_adapter", first)
    assert len(history(restarted, "loss")) == 1
    # The reference is still the warm start, from which the first run has moved.
    assert history(first, "kl")[0] < 1e-6 < history(restarted, "kl")[0]


def test_a_saved_run_keeps_its_text_after_the_shipped_weights_change(rl_settings, train, base, tmp_path, monkeypatch):
    shipped = shutil.copytree(rl_settings.pop("warm_start"), tmp_path / "rewriter")
    monkeypatch.setattr(saved, "SHIPPED", tmp_path)
    run = train(rl_settings)
    before, shipped_before = greedy(run), greedy(None)
    tiny.random_adapter(base, 1).save_pretrained(shipped / saved.WARM_START)
    assert Rewriter().rewrite(tiny.SENTENCES[::6], "joy", best_of=1) != shipped_before
    assert greedy(run) == before


def test_a_new_style_trains_by_config_alone_and_opens_in_a_new_process(rl_settings, train, tmp_path):
    (tmp_path / "mine.csv").write_text("\n".join(["text", *tiny.SENTENCES[:8]]))
    mine = {
        "styles": ["nostalgia"],
        "dataset": str(tmp_path / "mine.csv"),
        "rewards": {"similarity": 1},
        "max_steps": 2,
    }
    run = train({**rl_settings, **mine})
    command = ["rewrite", "The bus is late.", "--emotion", "nostalgia", "--best-of", "1", "--model", run]
    printed = subprocess.run([sys.executable, "-m", "emorl", *command], capture_output=True, text=True, check=True)
    assert printed.stdout == Rewriter(run).rewrite("The bus is late.", "nostalgia", best_of=1) + "\n"


def test_a_bundles_shortlist_has_what_its_examples_add(warm_start, examples, base, train, monkeypatch):
    monkeypatch.setattr("emorl.training.bundle._COMMON_TOKENS", 0)
    bundled = train({"stage": "bundle", "runs": [str(warm_start)], "shortlist": examples})
    tokenizer = load_tokenizer(base)
    assert {tokenizer.decode(token) for token in saved.SavedRewriter.open(bundled).shortlist} == {
        " happy",
        " furious",
        "!",
    }


def test_a_recipe_trains_each_style_bundles_them_and_skips_what_is_finished(rl_settings, train, capsys):
    styles = ["joy-high", "anger-high"]
    stages = [
        {**rl_settings, "for_each": styles, "styles": ["{style}"], "output_dir": "{output_dir}/{style}"},
        {"stage": "bundle", "output_dir": "{output_dir}/all", "runs": [f"{{output_dir}}/{name}" for name in styles]},
    ]
    root = train({"stages": stages}, "--max_steps=1")
    assert Rewriter(root / "all").styles == styles
    assert greedy(root / "all", "anger") == greedy(root / "anger-high", "anger") != greedy(root / "all", "joy")
    capsys.readouterr()
    train({"stages": stages}, "--max_steps=1", output_dir=root)
    assert capsys.readouterr().err.count("is finished") == 3
    with pytest.raises(AssertionError):
        train({"stages": stages}, "--max_steps=2", output_dir=root)
    assert "holds a run with max_steps=1" in capsys.readouterr().err


@pytest.mark.parametrize("base", ["bart"], indirect=True)
def test_accelerate_launch_gives_the_same_run(rl_settings, train, tmp_path):
    (tmp_path / "train.yaml").write_text(yaml.safe_dump({**rl_settings, "output_dir": str(tmp_path / "run")}))
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--num_processes", "1", "-m", "emorl.train"]
    subprocess.run([*launch, tmp_path / "train.yaml"], check=True)
    assert history(tmp_path / "run", "reward") == pytest.approx(history(train(rl_settings), "reward"), abs=1e-4)


@pytest.mark.parametrize("base", ["bart"], indirect=True)
def test_a_runs_folder_tells_its_story_and_keeps_no_secret(rl_settings, train, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "")  # so that it is put back
    folder = train(rl_settings, "--hub_token", "hf_secret", "--seed", 7)
    run = json.loads((folder / "run.json").read_text())
    assert (run["seed"], run["settings"]["temperature"], run["versions"]["torch"]) == (7, 1.0, version("torch"))
    samples, metrics = (
        [json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()]
        for name in ("samples", "metrics")
    )
    assert {row["step"] for row in samples} == {row["step"] for row in metrics} == {1, 2, 3, 4}
    assert (folder / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert "rewards/fluency/mean" in (folder / "README.md").read_text()
    assert not [path for path in folder.rglob("*.*") if b"hf_secret" in path.read_bytes()]


@pytest.mark.parametrize("base", ["bart"], indirect=True)
def test_a_finished_run_of_another_kind_or_origin_is_not_overwritten(rl_settings, train, tmp_path, capsys):
    scorer, first = shutil.copytree(rl_settings["scorer"], tmp_path / "scorer"), train(rl_settings)
    second = shutil.copytree(first, tmp_path / "second")
    for folder, extra in ((scorer, []), (second, ["--resume_from_checkpoint", first / "checkpoint-2"])):
        with pytest.raises(AssertionError):
            train(rl_settings, *extra, output_dir=folder)
        assert "holds another finished run" in capsys.readouterr().err


@pytest.mark.parametrize("base", ["bart"], indirect=True)
def test_going_back_to_an_earlier_checkpoint_sets_the_later_ones_aside(rl_settings, train):
    folder = train(rl_settings)
    with pytest.raises(AssertionError):
        train(
            rl_settings, "--resume_from_checkpoint", folder / "checkpoint-2", "--dataset", "no.csv", output_dir=folder
        )
    assert last_whole_checkpoint(folder).name == "checkpoint-4" and greedy(folder)
    train(rl_settings, "--resume_from_checkpoint", folder / "checkpoint-2", "--max_steps", 3, output_dir=folder)
    assert last_whole_checkpoint(folder).name == "checkpoint-3" and list(folder.glob("given-up-*/checkpoint-4"))


@pytest.mark.parametrize("base", ["bart"], indirect=True)
def test_a_saved_run_is_the_model_that_was_trained_and_its_best_checkpoint_opens(rl_settings, train, monkeypatch):
    trainers, save_run, text = [], rl.save_run, "The bus is late."
    monkeypatch.setattr(rl, "save_run", lambda trainer: trainers.append(trainer) or save_run(trainer))
    run = train({**rl_settings, "eval_strategy": "steps", "eval_steps": 2, "save_strategy": "best"})
    (trainer,) = trainers
    prompt = trainer.processing_class(Style("joy").prompt(text)).input_ids
    (before,) = decode(TorchSteps(trainer.model.eval(), [prompt]), [output_limit(len(prompt))], None, TEMPERATURE)
    after, untrained = (
        Rewriter(folder, precision="float32").generator([Request(text, "joy-high")])[0]
        for folder in (run, rl_settings["warm_start"])
    )
    assert after.likelihood == pytest.approx(sum(before.log_probabilities), abs=1e-4)
    assert after.likelihood != untrained.likelihood and greedy(trainer.state.best_model_checkpoint)
