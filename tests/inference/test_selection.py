import re
from types import SimpleNamespace

import numpy as np
import pytest

from emorl import InputError
from emorl.inference.generator import Candidate
from emorl.inference.goal import Controls, Goal
from emorl.inference.selection import Selector
from emorl.styles import Style

HIGH = Style("joy", 1.0)
QUALITY = {"happily": 0.95, "gladly": 0.6, "merrily": 0.4}


class Scorer:
    """Joy is an adverb, and each exclamation mark makes it stronger."""

    classes = ("joy",)

    def on_target(self, texts, _):
        hits = np.array(["ly" in text for text in texts])
        return SimpleNamespace(
            hit=hits, probability=hits * 1.0, intensity=np.array([0.3 + 0.12 * t.count("!") for t in texts])
        )


class Editor:
    emotions = ("joy",)

    def __call__(self, _, texts, __):
        return np.array([max([QUALITY.get(word, 0.1) for word in re.findall(r"\w+", text)]) for text in texts])


def select(candidates, goals, best_of=3, several=False, overused=()):
    """`candidates` has the attempts for each source, or for each style."""
    asked = []

    def generate(requests):  # with the likelihood that leaves the editor's score as it is
        asked.extend(requests)
        return [Candidate((candidates.get(r.text) or candidates[r.style])[r.attempt or 0], -3.0) for r in requests]

    found = Selector(generate, lambda: (Scorer(), Editor()), overused)(goals, best_of, several)
    return [[choice.failure or choice.text for choice in choices] for choices in found], asked


def test_the_editor_ranks_what_is_in_the_emotion_and_no_lost_fact_gets_through():
    candidates = {
        "It is late.": ["It is happily late!!!!"],
        "We left.": ["We merrily left!!!!", "We gladly left!!!!", "We all left!!!!"],
        "Ask Zoltan.": ["Ask Zlotan happily.", "Ask Zoltan now.", "Ask Zoltan merrily."],
        "Pay 40.": ["Pay 4 happily."] * 3,
    }
    found, asked = select(candidates, [Goal(text, HIGH) for text in candidates])
    assert [choices[0] for choices in found] == [
        "It is happily late!!!!",
        "We gladly left!!!!",
        "Ask Zoltan merrily.",
        "the rewrite lost '40'",
    ]
    assert len(asked) == 1 + 2 + 3 + 3  # a good rewrite ends the search


def test_an_overused_word_loses_a_close_contest():
    candidates, goals = {"We left.": ["We gladly left!!!!!", "We merrily left!!!!!"]}, [Goal("We left.", HIGH)]
    chosen = [select(candidates, goals, 2, overused=words)[0][0][0] for words in (["left"], ["gladly"])]
    assert chosen == candidates["We left."]


def test_alternatives_are_distinct_and_start_with_the_usual_rewrite():
    candidates = {"We left.": ["We happily left!!!!", "We happily left!!!!!", "We happily left!!!!"]}
    assert select(candidates, [Goal("We left.", HIGH)], several=True)[0] == [candidates["We left."][:2]]


def test_turning_the_dial_up_never_gives_a_weaker_rewrite():
    candidates = {
        "joy-low": ["We happily left.", "We gladly left!", "We merrily left!!"],
        "joy-high": ["We happily left!!!!", "We gladly left!!!", "We merrily left!!!!!"],
    }
    found, _ = select(candidates, [Goal("We left.", Style("joy", step / 20)) for step in range(21)])
    marks = [choices[0].count("!") for choices in found]
    assert marks == sorted(marks) and marks[::5] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("controls", "greedy", "chosen"),
    [
        (Controls.of(keep="Mana  Potion"), "the rewrite lost 'Mana Potion'", "Buy two mana potions merrily."),
        (Controls.of(max_chars=26), "the rewrite was too long", "Buy two potions gladly."),
        (Controls.of(keep=["sword"]), "Buy two fine potions happily!!!!", "Buy two fine potions happily!!!!"),
    ],
)
def test_a_writers_controls_hold_even_for_greedy_decoding(controls, greedy, chosen):
    goal = Goal("Buy two mana potions.", HIGH, controls)
    candidates = {
        goal.text: ["Buy two fine potions happily!!!!", "Buy two potions gladly.", "Buy two mana potions merrily."]
    }
    assert [select(candidates, [goal], best_of)[0][0][0] for best_of in (1, 3)] == [greedy, chosen]


@pytest.mark.parametrize("controls", [{"keep": [" "]}, {"keep": [3]}, {"max_chars": 0}])
def test_bad_controls_are_refused(controls):
    with pytest.raises(InputError, match=next(iter(controls))):
        Controls.of(**controls)
