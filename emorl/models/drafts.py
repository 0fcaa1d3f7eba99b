"""Guessing a rewrite's next tokens from its source, which it mostly copies."""

from collections.abc import Sequence

_LOOK_AHEAD = 6
# The chance that the next token is the source's, measured on dev: after one edit, another is less likely.
_BEFORE_AN_EDIT, _WHILE_ADDING, _AFTER_AN_EDIT = 0.88, 0.1, 0.94
# What a pass costs, in tokens checked: for reading the weights, and for each row's attention.
_PASS_COST, _ROW_COST = 8, 0.15


class Draft:
    def __init__(self, source: Sequence[int]) -> None:
        self._source, self._next, self._chance = list(source), 0, _BEFORE_AN_EDIT

    def follow(self, token: int) -> None:
        """Moves on past `token` if the source has it soon; else the rewrite is adding words, and will come back."""
        ahead = self._source[self._next : self._next + _LOOK_AHEAD]
        if token not in ahead:
            self._chance = _WHILE_ADDING
            return
        self._next += ahead.index(token) + 1
        if self._chance == _WHILE_ADDING:
            self._chance = _AFTER_AN_EDIT

    def guess(self, rows: int) -> list[int]:
        """As many tokens as are worth checking in a batch of so many rows: a right one saves a pass."""
        saving, chance, count = _PASS_COST / rows + _ROW_COST, self._chance, 0
        while chance * saving > 1 - chance:
            chance, count = chance * max(self._chance, _BEFORE_AN_EDIT), count + 1
        return self._source[self._next : self._next + count]
