import math
from dataclasses import replace
from types import SimpleNamespace

import pytest

from emorl import Scorer
from emorl.evaluation.emotion import Measured, measure, summarize
from emorl.evaluation.success import judged_figures
from emorl.models.measures import LanguageModel, SentenceSimilarity
from emorl.styles import Style

HIGH, LOW = Style("joy", 1), Style("joy", 0)


def test_figures_that_can_be_worked_out_by_hand():
    figures = summarize(
        [
            Measured("I am late.", "I am joyfully late!", HIGH, True, 0.9, 0.8, math.log(10), math.log(40)),
            Measured("I am late.", "I'm late!", HIGH, False, 0.1, 1.0, math.log(10), math.log(20)),
            Measured("I am late.", "I am nicely late.", LOW, True, 0.3, 0.9, math.log(60), math.log(60)),
        ]
    )
    expected = {"accuracy": 2 / 3, "similarity": 0.9, "perplexity": 40, "perplexity_ratio": 2, "copy_rate": 1 / 3}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert (figures["intensity_gap"], figures["on_target"]["intensity_gap"]) == pytest.approx((0.2, 0.6))
    assert figures["pairs"]["joy-high"]["accuracy"] == 0.5


def test_variety_and_order_of_intensity():
    figures = summarize(
        [
            Measured("We left.", "Happily, we left.", HIGH, True, 0.9, 0.8, 1, 1),
            Measured("We won.", "We happily won.", HIGH, True, 0.2, 0.8, 1, 1),
            Measured("We left.", "We gladly left.", LOW, True, 0.3, 0.8, 1, 1),
            Measured("We won.", "We easily won.", LOW, True, 0.3, 0.8, 1, 1),
        ]
    )
    assert (figures["addition_rate"], figures["high_above_low"]) == (0.25, 0.5)
    assert [pair["commonest_added_share"] for pair in figures["pairs"].values()] == [1, 0.5]


def test_each_condition_of_success_can_fail_alone():
    judge = SimpleNamespace(
        emotions=lambda texts: [["joy" if "ly" in text else "neutral"] for text in texts],
        entails=lambda premises, _: ["left" in premise for premise in premises],
    )
    good = Measured("We left with Zoe.", "We gladly left with Zoe.", HIGH, True, 0.9, 0.65, 3, 3.75)
    rewrites = [
        "We all left with Zoe.",
        "We gladly left.",
        "We gladly, gladly left with Zoe.",
        "We gladly sat with Zoe.",
    ]
    rewrites.append("We gladly left with Zoe, as a few of us had hoped to.")
    rows = [
        good,
        replace(good, similarity=0.64),
        replace(good, loss=3.85),
        *(replace(good, rewrite=r) for r in rewrites),
    ]
    figures = judged_figures(rows, judge)
    assert figures["success"] == 1 / 8 and list(figures["failures"].values()) == [1 / 8] * 7


def test_an_old_emotion_counts_as_left_in_even_when_the_new_one_is_stronger():
    judge = SimpleNamespace(
        emotions=lambda texts: [[*(name for name in ("joy", "fear") if name in text), "neutral"] for text in texts],
        entails=lambda premises, _: [True] * len(premises),
    )
    pairs = [("In fear.", "In joy."), ("In fear.", "In fear and joy."), ("In joy.", "In such joy."), ("In.", "In joy.")]
    assert judged_figures([Measured(*pair, HIGH, True, 1, 1, 1, 1) for pair in pairs], judge)["old_emotion_gone"] == 0.5


def test_no_break_spaces_and_separate_accents_do_not_change_a_score(reward_models):
    plain, other = Scorer(reward_models["scorer"]).score(["José is happy.", "Jose\u0301\xa0is\xa0happy."])
    assert [plain] == [other] == Scorer(reward_models["scorer"]).score("José is happy.")


def test_a_blank_scores_zero_and_does_not_lower_perplexity(reward_models):
    scorer, similarity, language = reward_models.values()
    models = Scorer(scorer), SentenceSimilarity(similarity), LanguageModel(language)
    rows = measure(["We left happy."] * 3, ["", " ", "We left happy."], [HIGH] * 3, *models)
    assert [(row.hit, row.intensity, row.similarity) for row in rows[:2]] == [(False, 0, 0)] * 2
    figures = summarize(rows)
    assert (figures["accuracy"], figures["similarity"], figures["perplexity_ratio"]) == pytest.approx((1 / 3, 1 / 3, 1))
    assert figures["intensity_gap"] is None
