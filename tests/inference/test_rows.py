from unicodedata import normalize

import pytest

from emorl.data.documents import unit_spans
from emorl.data.emoji import without_emoji
from emorl.inference.goal import Controls, Goal
from emorl.inference.rows import Row
from emorl.inference.selection import Choice
from emorl.inference.variety import Variety
from emorl.styles import PAIRS


def row(text):
    return Row(text, unit_spans(text, 40), PAIRS[0], Controls())


@pytest.mark.parametrize(
    "text",
    [
        "Le train est parti sans nous.",
        "Ich habe den Zug verpasst.",
        "No tengo tiempo para esto.",
        "電車が遅れています。",
        "Поезд ушёл.",
    ],
)
def test_text_that_is_plainly_not_english_comes_back_flagged(text):
    record = row(text).record({})
    assert (record.rewrite, record.status) == (text, "unchanged: it is not English")


@pytest.mark.parametrize("text", ["Hello.", "OK", "Zoë ordered a café au lait.", "Buy {item}!", "Xavier left Oaxaca."])
def test_short_or_accented_english_is_rewritten(text):
    assert row(text).goals


def test_accents_reach_the_model_composed_and_come_back_as_typed():
    own = row(normalize("NFD", "Zoë left the café."))
    (goal,) = own.goals
    assert goal.text == "Zoë left the café."
    assert own.record({goal: [Choice("Zoë fled the café.")]}).rewrite == normalize("NFD", "Zoë fled the café.")


@pytest.mark.parametrize(
    ("mark", "spoilt"),
    [
        ("{a} {a}", "{a}"),
        ("%1$s", "%1"),
        ("$NAME", "$Name"),
        ("[docs](a.md)", "[docs](b.md)"),
        ("</s>", ""),
        ("👩\u200d💻", "👩💻"),
        ("naïve", "naive"),
        ("_really_", "really"),
        (r"a\nb", "a b"),
    ],
)
def test_what_must_stay_as_typed_holds_even_for_greedy_decoding(mark, spoilt):
    goal = Goal(f"See {mark} now.", PAIRS[0])
    assert goal.unmet_by(f"Sadly, see {spoilt} now.") and not goal.unmet_by(f"Sadly, see {mark} now.")


@pytest.mark.parametrize(
    ("text", "rewrite", "expected"),
    [
        ("🎉 🎂 We won.", "Sadly, we won.", "🎉 🎂 Sadly, we won."),
        (
            "We won 👩\u200d💻 It was fun! ⭐⭐",
            "We sadly won It was dull.",
            "We sadly won 👩\u200d💻 It was dull. ⭐⭐",
        ),
        ("Yes, 🙂 I love my cat🐱.", "Yes, I dread my poor cat!", "Yes, 🙂 I dread my poor cat🐱!"),
    ],
)
def test_emoji_are_kept_from_the_model_and_put_back_in_their_places(text, rewrite, expected):
    own = row(text)
    (goal,) = own.goals
    assert goal.text.isascii() and goal.text == " ".join(goal.text.split())
    assert own.record({goal: [Choice(rewrite)]}).rewrite == expected


@pytest.mark.parametrize("text", ["I ❤️ this place.", "So tired 😴need sleep.", "We played it in B♭."])
def test_a_symbol_that_may_be_a_word_reaches_the_model(text):
    assert row(text).goals[0].text == text


def test_a_very_long_run_of_emoji_within_a_clause_stays():
    text = f"So {'😀' * 200_000} tired."
    assert without_emoji(text) == text


def test_a_page_takes_a_fresh_wording_if_it_is_nearly_as_good():
    ranked = [
        Choice(f"We left {words}.", merit=merit)
        for words, merit in (("in a panic", 0.95), ("panicking", 0.94), ("in terror", 0.9), ("scaredly", 0.3))
    ]
    vary = Variety()
    assert [vary("We left.", ranked) for _ in range(3)] == [ranked[0], ranked[2], ranked[0]]
