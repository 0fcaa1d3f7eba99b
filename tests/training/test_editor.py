import json

import pytest
import tiny
from conftest import write_csv

from emorl import CompositeReward
from emorl.models.editor import editor_input
from emorl.styles import Style


def test_the_editor_sees_what_was_added_and_removed():
    given = editor_input("The cook was happy, he said.", "Sadly, the cook was glum, he said.", Style("sadness", 0))
    assert given == "low sadness: Sadly, the cook was glum, he said. + Sadly, glum - happy"


@pytest.mark.parametrize("compare", [False, True])
def test_a_users_ratings_train_an_editor_that_serves_as_a_reward(reward_models, train, tmp_path, compare):
    ends = {" happy.": 5, " furious furious.": 2}
    rows = [[text, "joy", "high", text[:-1] + end, rating] for text in tiny.SENTENCES for end, rating in ends.items()]
    sheet = write_csv(tmp_path / "rated.csv", [["text", "emotion", "intensity", "rewrite", "rating"], *rows])
    settings = {"base_model": reward_models["similarity_model"], "dataset": sheet, "lora_rank": 4, "bf16": False}
    folder = train({"stage": "editor", "max_steps": 80, "learning_rate": 1e-2, "compare": compare, **settings})
    folder = train({"stage": "editor", "max_steps": 1, "init_adapter": str(folder), **settings})  # forgets nothing
    assert json.loads((folder / "dev_scores.json").read_text())["pair_accuracy"] == 1
    columns = {"text": ["We left."] * 3, "emotion": ["joy"] * 3, "intensity": [1] * 3}
    reward = CompositeReward(["editor"], "product", editor=folder)
    good, bad, blank = reward(completions=["We left happy.", "We left furious furious.", ""], **columns)
    assert good > 0.7 > 0.3 > bad > blank == 0

    write_csv(tmp_path / "rated.csv", [["text", "emotion", "intensity", "rewrite", "rating"], [*rows[0][:4], "good"]])
    with pytest.raises(AssertionError):
        train({"stage": "editor", **settings})


def test_a_warm_start_goes_on_from_an_earlier_one(warm_start, examples, train):
    def loss(folder):
        return json.loads((folder / "trainer_state.json").read_text())["log_history"][-1]["eval_loss"]

    settings = {"stage": "warm_start", "dataset": examples, "max_steps": 1, "learning_rate": 1e-6, "bf16": False}
    assert loss(train({**settings, "init_adapter": str(warm_start)})) == pytest.approx(loss(warm_start), abs=0.01)
