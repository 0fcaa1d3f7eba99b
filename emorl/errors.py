"""Errors that a user can fix."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input or settings. The command line prints the message and exits with 2."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest right one and, when few, all the choices."""
    choices = list(known)
    message = f"unknown {kind} {name!r}"
    if nearest := difflib.get_close_matches(str(name), choices, n=1):
        message += f"; did you mean {nearest[0]!r}?"
    if len(choices) <= 16:
        message += f" (choices: {', '.join(choices)})"
    return InputError(message)
