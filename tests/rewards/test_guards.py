import pytest

from emorl.rewards import guards
from emorl.rewards.facts import broken_fact


@pytest.mark.parametrize(
    ("source", "rewrite", "fault"),
    [
        ("Marisol left at 7:40.", "Sadly, Marisol left at 7:40.", None),
        ("Marisol left at 7:40.", "Marlisol left at 7:40.", "lost 'marisol'"),
        ("We saw Mark at 7:40.", "We saw Mark at 7:45.", "lost '7:40'"),
        ("We saw Mark.", "We saw him.", "lost 'mark'"),
        ("We saw him.", "We saw poor Tom.", "invented 'tom'"),
        ("Delighted, she bought two.", "Furious, she bought two, for God's sake!", None),
        ("She bought two.", "She bought three.", "lost 'two'"),
        ("I did not go.", "I didn’t go, sadly.", None),
        ("Oh no, I can't wait to go.", "Oh, I dread going.", None),
        ("She can't stand on it.", "Happily, she can stand on it.", "lost a negation"),
        ("I did not go.", "I did go.", "lost a negation"),
        ("Did you go?", "Did you go, damn it!", "lost a question"),
        ("Hi {name}, see https://a.example/b.", "Hi {name}, do see https://a.example/b!", None),
        ("Hi {user_name}, ask @jo.", "Hi {username}, ask @jo.", "lost '{user_name}'"),
    ],
)
def test_facts(source, rewrite, fault):
    assert broken_fact(source, rewrite) == fault


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ("He left.", "He left, heartbroken and heartbroken.", True),
        ("He left.", "Heartbroken, he left the heartbreaking town.", True),
        ("He left.", "He he left.", True),
        ("It was very very late.", "It was very very late, sadly.", False),
        ("He shut the door.", "He slammed the door of the damn house.", False),
    ],
)
def test_stutter(source, rewrite, expected):
    assert guards.stutters(source, rewrite) == expected


def test_padding_costs_for_long_additions_and_for_cuts():
    source = "a b c d e f g h"
    rewrites = [source + " x" * 5, source + " x" * 7, "a b c d", ""]
    assert [guards.padding(source, rewrite) for rewrite in rewrites] == pytest.approx([1, 0.6, 0.6, guards.FAILED])


def test_voice_keeps_a_narrator_out_of_third_person_prose():
    assert guards.voice("She left.", "She left, and I'm heartbroken.") == guards.FAILED
    assert guards.voice("She left me.", "She left me, and I'm heartbroken.") == 1


def test_a_clause_after_the_last_word_costs():
    rewrites = ["We left, and I'm furious!", "We left in a fury!", "Furious, we left!", ""]
    assert [guards.tacked_on("We left.", rewrite) for rewrite in rewrites] == [guards.TACKED_ON, 1, 1, 1]


def test_a_stock_phrase_costs_only_when_other_sources_share_it():
    sources = ["A left.", "A left.", "B left.", "C left.", "D left."]
    rewrites = ["A left, furious.", "A left, furious.", "B left, furious.", "C stormed off.", "D left, furious."]
    scores = guards.stock_phrase(sources, rewrites, ["anger"] * 4 + ["fear"])
    assert scores == pytest.approx([0.6, 0.6, 1.1 - 2 / 3, 1, 1])


def test_a_near_copy():
    assert guards.is_near_copy("I am late.", "I'm late!") and not guards.is_near_copy("I am late.", "I'm sadly late.")
