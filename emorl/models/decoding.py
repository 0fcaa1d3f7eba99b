"""The one decoder, for RL's samples and for serving."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from emorl.models.batching import Rows
from emorl.models.drafts import Draft


class Steps(Protocol):
    """A batch of encoded prompts, with the decoder's cache."""

    prefix: list[int]  # given to the decoder, never sampled
    end: int
    takes_drafts: bool  # whether rows may be given different numbers of tokens
    arrays: Any  # numpy or torch
    vocabulary: Any  # the token of each column of the logits, or None if they have every token

    def step(self, rows: Rows, starts: Sequence[int]) -> Any:
        """The logits after every token, row after row. A row's tokens replace any from its start on."""

    def keep(self, rows: Sequence[int]) -> None:
        """Drops the other rows. A row stays in its place, or takes that of a dropped one."""


@dataclass
class Completion:
    tokens: list[int] = field(default_factory=list)  # with the end token, without the decoder's prefix
    log_probabilities: list[float] = field(default_factory=list)
    finished: bool = False


def _pick(arrays: Any, logits: Any, draws: list[float] | None, temperature: float) -> tuple[list[int], list[float]]:
    """Each row's token and its log-probability."""
    weights = arrays.exp((logits - arrays.amax(logits, 1)[:, None]) / temperature)
    cumulative = weights.cumsum(1)
    if draws is None:
        tokens = logits.argmax(1).tolist()
    else:
        points = (1 - arrays.asarray(draws, dtype=logits.dtype, device=logits.device)) * cumulative[:, -1]
        tokens = (cumulative < points[:, None]).sum(1).tolist()
    return tokens, arrays.log(weights[range(len(tokens)), tokens] / cumulative[:, -1]).tolist()


def _compacted(going: list[int]) -> list[int]:
    """The rows that go on, in the order that moves fewest."""
    staying, late = set(going), list(going)
    return [place if place in staying else late.pop() for place in range(len(going))]


def decode(
    steps: Steps,
    limits: Sequence[int],
    draws: Sequence[Sequence[float]] | None = None,
    temperature: float = 1.0,
    sources: Rows | None = None,
) -> list[Completion]:
    """Completes each row, in at most its limit of tokens. A finished row leaves the batch.

    `draws` holds a uniform number for each row and position, which picks the token: a row's sample depends on its own
    draws alone. Without them, decoding is greedy. `sources` are what the rows will mostly copy. They only save time:
    a pass checks a run of their tokens, and keeps those that the model would have chosen one by one.
    """
    completions = [Completion() for _ in limits]
    drafts = [Draft(source) for source in (sources if sources and steps.takes_drafts else [[]] * len(limits))]
    rows = list(range(len(limits)))
    while rows:
        done = [len(completions[row].tokens) for row in rows]
        guesses = [drafts[row].guess(len(rows))[: limits[row] - n - 1] for row, n in zip(rows, done, strict=True)]
        fed = [(completions[row].tokens[-1:] or steps.prefix) + guess for row, guess in zip(rows, guesses, strict=True)]
        logits = steps.step(fed, [len(steps.prefix) + n - 1 if n else 0 for n in done])

        # For each token fed, its row and the position of the token that follows; below 0 within the prefix.
        places = [
            (row, position)
            for row, n, guess, tokens in zip(rows, done, guesses, fed, strict=True)
            for position in range(n + len(guess) + 1 - len(tokens), n + len(guess) + 1)
        ]
        points = None if draws is None else [draws[row][position] for row, position in places]
        chosen, log_probabilities = _pick(steps.arrays, logits, points, temperature)
        if steps.vocabulary is not None:
            chosen = steps.vocabulary[chosen].tolist()

        last = 0
        for row, guess, tokens in zip(rows, guesses, fed, strict=True):
            completion, last = completions[row], last + len(tokens)
            for index, guessed in enumerate([*guess, None], last - len(guess) - 1):
                completion.tokens.append(chosen[index])
                completion.log_probabilities.append(log_probabilities[index])
                completion.finished = chosen[index] == steps.end
                drafts[row].follow(chosen[index])
                if completion.finished or chosen[index] != guessed:
                    break

        going = [
            i
            for i, row in enumerate(rows)
            if not completions[row].finished and len(completions[row].tokens) < limits[row]
        ]
        order = _compacted(going)
        if order and len(order) < len(rows):
            steps.keep(order)
        rows = [rows[place] for place in order]
    return completions
