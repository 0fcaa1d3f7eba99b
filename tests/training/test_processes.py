"""Real processes: several at once, and killed."""

import json
import multiprocessing
import shutil
import time
from pathlib import Path

import pytest
import rank
import tiny
import torch
import yaml
from accelerate.commands.config.config_args import load_config_from_file
from conftest import write_csv
from safetensors.torch import load_file

from emorl.cli.main import main

pytestmark = pytest.mark.parametrize("base", ["bart"], indirect=True)
WEIGHTS = "adapter_model.safetensors"
# The imports take longer than a tiny run, so each process is forked from one that has done them.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["emorl.training.stages", "sentence_transformers"])


def recipe(folder, settings):
    (folder / "train.yaml").write_text(yaml.safe_dump({**settings, "output_dir": str(folder / "run")}))
    return ["train", str(folder / "train.yaml")]


def in_two_processes(command, meeting):
    processes = [FORKS.Process(target=rank.train, args=[number, meeting, command]) for number in (0, 1)]
    try:
        for process in processes:
            process.start()
        for process in processes:
            process.join(300)
        assert [process.exitcode for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()


def assert_same(first, second):
    torch.testing.assert_close(load_file(first), load_file(second), atol=0, rtol=0)


def test_every_kind_of_stage_keeps_two_processes_equal_and_resumes(base, rl_settings, examples, tmp_path):
    rows = [[text, f"{text} happy", "joy", 1, 1 + n % 5, "ab"[n % 2]] for n, text in enumerate(tiny.SENTENCES)]
    header = ["text", "rewrite", "emotion", "intensity", "rating", "topic", "reference"]
    table = write_csv(tmp_path / "rows.csv", [header, *([*row, row[1]] for row in rows)])
    trunk = {"base_model": rl_settings["similarity_model"], "lora_rank": 2}
    stages = {
        "scorer": {**trunk, "class_dataset": examples, "intensity_dataset": examples},
        "editor": {**trunk, "dataset": table, "compare": True},
        "filter": {**trunk, "dataset": table, "label": "topic"},
        "warm_start": {"base_model": base, "dataset": examples},
        "multitask": {"base_model": base, "paraphrase_dataset": table, "sentiment_dataset": table},
        "reframer": {"dataset": table, "two_encoders": "{output_dir}/multitask", "flow": "ST2PG"},
        "rl": {**rl_settings, "anchor_weight": 1, "eval_strategy": "steps", "eval_steps": 2},
    }
    listed = [
        {"stage": name, "max_steps": 4, "bf16": False, **own, "output_dir": f"{{output_dir}}/{name}"}
        for name, own in stages.items()
    ]
    listed.append({"stage": "bundle", "runs": ["{output_dir}/rl"], "output_dir": "{output_dir}/all"})
    command, run = recipe(tmp_path, {"stages": listed}), tmp_path / "run"
    in_two_processes(command, tmp_path / "first")
    for name in stages:
        assert_same(run / name / "rank-0.dump", run / name / "rank-1.dump")
    assert load_file(run / "rl/rank-1.dump")["reward-0-naturalness.safetensors"].any()

    unbroken = shutil.copytree(run / "rl", tmp_path / "unbroken")
    for name in ("emorl.json", WEIGHTS, "rank-1.dump", "checkpoint-4/rng_state_1.pth"):
        (run / "rl" / name).unlink()
    in_two_processes(command, tmp_path / "second")
    assert json.loads((run / "rl/run.json").read_text())["settings"]["resume_from_checkpoint"].endswith("-2")
    assert_same(run / "rl/rank-1.dump", unbroken / "rank-0.dump")


def test_a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one(rl_settings, train, tmp_path):
    settings = {**rl_settings, "max_steps": 8, "save_steps": 1}
    command, run = recipe(tmp_path, settings), tmp_path / "run"
    for sign in ("checkpoint-2/trainer_state.json", f"checkpoint-5/{WEIGHTS}", WEIGHTS):
        (process := FORKS.Process(target=main, args=[command])).start()
        while not (run / sign).exists():
            assert process.is_alive()
            time.sleep(0.001)
        process.kill()
        process.join()
        assert process.exitcode < 0 and not (run / "emorl.json").exists()
    train(settings, output_dir=run)
    unbroken = train(settings)
    assert_same(run / WEIGHTS, unbroken / WEIGHTS)
    assert (run / "samples.jsonl").read_text() == (unbroken / "samples.jsonl").read_text()


def test_the_launch_configs_are_accelerates(base):
    folder = Path(__file__).parents[2] / "recipes/accelerate"
    found = {path.stem: load_config_from_file(str(path)).num_processes for path in folder.glob("*.yaml")}
    assert found == {"one-gpu": 1, "several-gpus": 2, "several-machines": 4}
