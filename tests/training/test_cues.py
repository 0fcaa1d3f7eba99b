from collections import Counter

import pytest
import tiny
from conftest import write_csv

from emorl import Rewriter
from emorl.cli.main import main
from emorl.cues import shuffled
from emorl.inference.generator import Request
from emorl.models.loading import load_tokenizer
from emorl.models.saved import SavedRewriter
from emorl.models.seq2seq import load_warm_model

CUES = {"joy-high": ["happy", "furious"]}


@pytest.fixture(scope="module")
def cued(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cued")
    rows = [[text, "joy", "high", f"{word} {text}"] for text in tiny.SENTENCES for word in CUES["joy-high"]]
    examples = write_csv(folder / "examples.csv", [["text", "emotion", "intensity", "rewrite"], *rows])
    settings = {"stage": "warm_start", "base_model": tiny.save_model("bart", folder / "base"), "dataset": examples}
    settings |= {"cues": {"Joy": ["Happy", "furious"]}, "lora_rank": 8, "bf16": False}
    return train({**settings, "max_steps": 300, "learning_rate": 1e-2, "per_device_train_batch_size": 16})


def test_each_attempt_is_greedy_with_the_next_cue_or_none_and_later_ones_are_samples(cued):
    generate = Rewriter(cued).generator
    for text in tiny.SENTENCES[:6]:
        found = generate([Request(text, "joy-high", attempt) for attempt in range(8)])
        assert [candidate.text.split()[0] for candidate in (found[0], found[2])] == shuffled(CUES["joy-high"], text)
        assert found[1] == generate([Request(text, "joy-high")])[0]
        assert len({candidate.text for candidate in found}) > 2


def test_cues_pass_through_rl_a_bundle_and_an_export(cued, train, tmp_path):
    rl = {"stage": "rl", "styles": ["joy"], "warm_start": str(cued), "dataset": str(cued / "sources.csv")}
    write_csv(cued / "sources.csv", [["text"], *zip(tiny.SENTENCES)])
    rl |= {"rewards": {"stutter": 1}, "max_steps": 1, "max_completion_length": 12, "num_generations": 4, "bf16": False}
    bundle = train({"stage": "bundle", "runs": [str(train(rl))]})
    assert main(["export", "joy-high", str(tmp_path), "--model", str(bundle)]) == 0
    assert Rewriter(tmp_path).saved.cues == CUES


def test_a_cue_that_no_example_shows_is_refused(tmp_path, capsys):
    assert (
        main(
            [
                "train",
                "recipes/emotion/cued.yaml",
                "--cues",
                "{joy-low: [glad, chuffed-up]}",
                "--output_dir",
                str(tmp_path),
            ]
        )
        == 2
    )
    assert "'chuffed-up'" in capsys.readouterr().err


def test_no_cue_comes_first_for_many_more_texts_than_another_and_the_seed_changes_the_order():
    cues = list("abcd")
    assert max(Counter(shuffled(cues, str(text))[0] for text in range(400)).values()) < 125
    assert len({tuple(shuffled(cues, "We left.", seed)) for seed in range(5)}) > 1


def test_comparing_makes_the_better_rated_rewrite_the_likelier(warm_start, train, tmp_path):
    ends = {" happy!": 2, " furious!": 4}  # none is rated 5, so only the comparison teaches
    rows = [[text, "joy", 1, text[:-1] + end, rating] for text in tiny.SENTENCES for end, rating in ends.items()]
    table = write_csv(tmp_path / "rated.csv", [["text", "emotion", "intensity", "rewrite", "rating"], *rows])
    settings = {"stage": "warm_start", "init_adapter": str(warm_start), "dataset": table, "compare": True}
    compared = train({**settings, "max_steps": 40, "learning_rate": 3e-3, "bf16": False})

    def lead(folder):
        model, tokenizer = (
            load_warm_model(SavedRewriter.open(folder)),
            load_tokenizer(SavedRewriter.open(folder).base_model),
        )
        inputs = [
            tokenizer("joy 10:\nThe bus is late.", text_target=f"The bus is late{end}", return_tensors="pt")
            for end in ends
        ]
        worse, better = (model(own.input_ids, labels=own.labels).loss for own in inputs)
        return worse - better

    assert lead(warm_start) < 0 < lead(compared)
