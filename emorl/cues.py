"""Cues: words that a rewriter is asked to use, so that its greedy rewrites of one text differ.

A cue is written with its forms, as in "uneasy uneasily unease". The model is told the first, and may use any.
"""

import random
from collections.abc import Sequence

from emorl.errors import InputError
from emorl.styles import Style

Cues = dict[str, list[str]]  # for each style
_UNCUED_SHARE = 0.2  # of training rows, since `--best-of 1` and an export's plain prompt give no cue


def checked_cues(cues: Cues) -> Cues:
    if not all(cue.strip() for own in cues.values() for cue in own):
        raise InputError("a cue must not be blank")
    return {Style.parse(style).name: [cue.lower() for cue in own] for style, own in cues.items()}


def shuffled(cues: Sequence[str], text: str, seed: int = 0) -> list[str]:
    """Each text has an order of its own, so that no wording runs down a page."""
    return random.Random(f"{seed} {text}").sample(cues, len(cues))


def training_cue(cues: Sequence[str], text: str) -> str | None:
    chance = random.Random(f"{cues} {text}")
    return chance.choice(cues) if cues and chance.random() >= _UNCUED_SHARE else None


def cues_among(cues: Sequence[str], words: set[str]) -> list[str]:
    return [cue for cue in cues if not words.isdisjoint(cue.split())]


def with_cue(prompt: str, cue: str | None) -> str:
    """After a space, the cue has the tokens that it has in the rewrite."""
    return f" {cue.split()[0]}\n{prompt}" if cue else prompt
