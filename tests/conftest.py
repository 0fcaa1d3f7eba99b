import csv

import pytest
import tiny
import yaml
from hypothesis import settings

from emorl.cli.main import main

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")

MARKS = {"joy": "happy", "anger": "furious"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The shipped models are converted once, by the one worker that runs all their tests."""
    for item in items:
        if item.path.name in ("test_docs.py", "test_page.py", "test_shipped.py"):
            item.add_marker(pytest.mark.xdist_group("shipped"))


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """So that the tiny models do not push the user's converted ones out."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EMORL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return str(path)


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """Runs `emorl train` on the given settings, and returns the output folder."""

    def run(settings, *arguments, output_dir=None):
        folder = tmp_path_factory.mktemp("recipe")
        output_dir = output_dir or folder / "run"
        (folder / "train.yaml").write_text(yaml.safe_dump({**settings, "output_dir": str(output_dir)}))
        assert main(["train", str(folder / "train.yaml"), *map(str, arguments)]) == 0
        return output_dir

    return run


@pytest.fixture(scope="session", params=["bart", "t5"])
def base(request, tmp_path_factory):
    return tiny.save_model(request.param, tmp_path_factory.mktemp(request.param))


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    rows = [
        [text, emotion, level, f"{text[:-1]} {mark}{end}"]
        for text in tiny.SENTENCES
        for emotion, mark in MARKS.items()
        for level, end in (("low", "."), ("high", "!"))
    ]
    path = tmp_path_factory.mktemp("data") / "examples.csv"
    return write_csv(path, [["text", "emotion", "intensity", "rewrite"], *rows])


@pytest.fixture(scope="session")
def warm_start(base, examples, train):
    settings = {"stage": "warm_start", "base_model": base, "dataset": examples, "lora_rank": 8, "bf16": False}
    return train({**settings, "max_steps": 200, "learning_rate": 1e-2, "per_device_train_batch_size": 16})


@pytest.fixture(scope="session")
def rewriter_folder(warm_start, tmp_path_factory):
    return tiny.with_random_styles(warm_start, tmp_path_factory.mktemp("rewriter"))


@pytest.fixture(scope="session")
def reward_models(tmp_path_factory, train):
    """The settings that name a tiny trained scorer, a tiny sentence encoder and a tiny language model."""
    folder = tmp_path_factory.mktemp("reward_models")
    roberta = tiny.save_model("roberta", folder / "roberta")
    rated = [
        [f"{text[:-1]}{f' {mark}' * times}.", emotion, level]
        for text in tiny.SENTENCES
        for emotion, mark in MARKS.items()
        for times, level in ((1, 0.3), (3, 0.8))
    ]
    labelled = [row[:2] for row in rated] + [[text, "neutral"] for text in tiny.SENTENCES]
    scorer = train(
        {
            "stage": "scorer",
            "base_model": roberta,
            "class_dataset": write_csv(folder / "classes.csv", [["text", "emotion"], *labelled]),
            "intensity_dataset": write_csv(folder / "rated.csv", [["text", "emotion", "intensity"], *rated]),
            "lora_rank": 4,
            "max_steps": 150,
            "learning_rate": 1e-2,
            "per_device_train_batch_size": 16,
            "train_sampling_strategy": "random",
            "bf16": False,
        }
    )
    return {
        "scorer": str(scorer),
        "similarity_model": roberta,
        "language_model": tiny.save_model("gpt2", folder / "gpt2"),
    }


@pytest.fixture
def rl_settings(warm_start, examples, reward_models):
    parts = ["similarity", "fluency", "emotion", "intensity", "naturalness", "stutter", "stock_phrase"]
    return {
        "stage": "rl",
        "styles": ["joy-high"],
        "warm_start": str(warm_start),
        "dataset": examples,
        "rewards": {**dict.fromkeys(parts, 1), "emotion": {"start": 1.5, "end": 0.5}},
        "combine": "sum",
        **reward_models,
        "per_device_train_batch_size": 8,
        "num_generations": 4,
        "max_completion_length": 12,
        "learning_rate": 3e-3,
        "beta": 0.05,
        "max_steps": 4,
        "save_steps": 2,
        "logging_steps": 1,
        "eval_rows": 4,
        "bf16": False,
    }
