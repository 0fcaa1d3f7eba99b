import math
from types import SimpleNamespace

import numpy as np
import pytest
import tiny
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from emorl import CompositeReward, InputError
from emorl.models.measures import LanguageModel
from emorl.rewards import paper
from emorl.rewards.batch import Batch


def half(completions):
    return [0.5] * len(completions)


def columns(rewrites, intensity="high"):
    rows = len(rewrites)
    return {
        "completions": rewrites,
        "text": ["The bus is late."] * rows,
        "emotion": ["joy"] * rows,
        "intensity": [intensity] * rows,
    }


def at_step(step):
    return SimpleNamespace(global_step=step, max_steps=10)


def test_parts_combine_as_a_sum_or_a_product_and_are_logged():
    logged = {}
    arguments = {"completions": ["no no", "no"], "text": ["no", "no"], "log_metric": logged.__setitem__}
    assert CompositeReward({"stutter": 1, half: 2})(**arguments) == pytest.approx([1.05, 2])
    assert CompositeReward({"stutter": 1, half: 2}, "product")(**arguments) == pytest.approx([0.0125, 0.25])
    assert logged == pytest.approx({"rewards/stutter/mean": 0.525, "rewards/half/mean": 0.5})


def test_a_weight_follows_its_schedule_except_on_held_out_rows():
    reward = CompositeReward({half: {"start": 2, "end": 4, "delay": 2}})
    assert [reward(completions=["a"], trainer_state=at_step(step))[0] for step in (1, 5, 10)] == [0, 1.5, 2]
    assert reward(completions=["a"], trainer_state=at_step(1), held_out=[True]) == [2]


@pytest.mark.parametrize(
    ("values", "message"), [([math.nan], "NaN"), ([1, 1], "shape"), ([None], "numbers"), ([1.5], r"outside \[0, 1\]")]
)
def test_a_bad_value_names_its_reward(values, message):
    def mine(**_):
        return values

    with pytest.raises(InputError, match=f"'mine'.*{message}"):
        CompositeReward([mine], "product")(completions=["a"])


def test_bad_parts_are_refused():
    with pytest.raises(InputError, match="did you mean 'fluency'"):
        CompositeReward(["fluncy"])
    with pytest.raises(InputError, match="weight of 'facts'"):
        CompositeReward({"facts": {"begin": 1}})


def test_the_papers_formulas_and_their_bounded_forms():
    scores = SimpleNamespace(probability=np.array([0.5, 0.9, 1]), intensity=np.array([0.05, 0.35, 0.8]))
    scorer = SimpleNamespace(on_target=lambda *_: scores)
    high, low = columns(["a", "b", "c"]), columns(["a", "b", "c"], "low")
    assert paper.emotion(scorer, Batch(high, False)).tolist() == pytest.approx([0.693, 2.303, 13.816], abs=1e-3)
    assert paper.intensity(scorer, Batch(high, False)).tolist() == pytest.approx([0.051, 0.431, 1.609], abs=1e-3)
    assert paper.intensity(scorer, Batch(low, False)).tolist() == pytest.approx([2.996, 1.050, 0.223], abs=1e-3)
    assert paper.intensity(scorer, Batch(low, True)).argmax() == 1  # mild, not absent
    assert paper.intensity(scorer, Batch(high, True)).argmax() == 2
    model = SimpleNamespace(loss=lambda _, total: np.array([4, 4, 4, 3, 4.65, 6]) * (25 if total else 1))
    assert paper.fluency(model, Batch(high, False)).tolist() == pytest.approx([1, 0.5, 0])
    assert paper.fluency(model, Batch(high, True)).tolist() == pytest.approx([1, math.exp(-0.65), math.exp(-2)])


def test_language_model_loss_is_transformers_own(reward_models):
    measured = LanguageModel(reward_models["language_model"], precision="float32")
    model, tokenizer = AutoModelForCausalLM.from_pretrained(measured.name), AutoTokenizer.from_pretrained(measured.name)
    ids = torch.tensor([[0, *tokenizer("The bus is late.", add_special_tokens=False).input_ids]])
    assert measured.loss(["The bus is late.", ""]).tolist() == pytest.approx([model(ids, labels=ids).loss.item(), 0])


@pytest.mark.parametrize("part", ["similarity", "fluency", "emotion", "intensity"])
@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_a_reward_does_not_depend_on_its_batch(reward_models, part, precision):
    reward = CompositeReward([part], precision=precision, **reward_models)
    rewrites = ["So happy", "The bus is late happy happy and we won.", " ".join(tiny.SENTENCES[:8])]
    alone = [reward(**columns([text]))[0] for text in rewrites]
    assert reward(**columns(rewrites)) == pytest.approx(alone, abs=1e-5)
    assert reward(**columns(rewrites[::-1])) == pytest.approx(alone[::-1], abs=1e-5)


def test_the_trained_scorer_tells_emotions_and_intensities_apart(reward_models):
    scorer = CompositeReward(["emotion"], **reward_models).scorer
    scores = scorer.on_target([f"We left{end}." for end in (" happy", " happy" * 3, " furious")], ["joy"] * 3)
    assert scores.hit.tolist() == [True, True, False]
    assert scores.intensity[1] > scores.intensity[0] + 0.1


def test_the_discriminator_learns_what_the_policy_tacks_on(reward_models):
    reward = CompositeReward(["naturalness"], "product", **reward_models)
    tacked_on = [f"{text} furious furious" for text in tiny.SENTENCES]
    assert reward(completions=tacked_on[:1]) == [0.5]
    for _ in range(100):
        reward.discriminator.learn(Batch({"text": tiny.SENTENCES, "completions": tacked_on}, True))
    natural, unnatural = reward(completions=["The cook is late.", "The cook is late. furious furious"])
    assert natural > 0.6 and unnatural < 0.4
