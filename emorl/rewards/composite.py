"""Several rewards as one TRL reward."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch

from emorl.errors import InputError, unknown_name
from emorl.models.editor import Editor
from emorl.models.measures import LANGUAGE_MODEL, SIMILARITY_MODEL, LanguageModel, SentenceSimilarity
from emorl.models.scorer import Scorer
from emorl.rewards import guards, paper
from emorl.rewards.batch import Batch, Part
from emorl.rewards.naturalness import Naturalness
from emorl.rewards.schedule import Schedule

RewardFunction = Callable[..., Sequence[float]]
DISCRIMINATOR_FILE = "naturalness.safetensors"


def _each_pair(guard: Callable[[str, str], float]) -> Part:
    return lambda batch: list(map(guard, batch.sources, batch.rewrites, strict=True))


def _edited(editor: Editor, batch: Batch) -> Any:
    return editor(batch.sources, batch.rewrites, batch.styles)


_BUILT_IN: dict[str, Callable[[CompositeReward], Part]] = {
    "similarity": lambda owner: partial(
        paper.similarity, SentenceSimilarity(owner.similarity_model, owner.device, owner.precision)
    ),
    "fluency": lambda owner: partial(paper.fluency, LanguageModel(owner.language_model, owner.device, owner.precision)),
    "emotion": lambda owner: partial(paper.emotion, owner.scorer),
    "intensity": lambda owner: partial(paper.intensity, owner.scorer),
    "naturalness": lambda owner: Naturalness(owner.scorer),
    "editor": lambda owner: partial(_edited, Editor(owner.editor_name, owner.device, owner.precision)),
    "facts": lambda owner: _each_pair(partial(guards.facts, may_negate=owner.may_negate)),
    "stutter": lambda _: _each_pair(guards.stutter),
    "padding": lambda _: _each_pair(guards.padding),
    "voice": lambda _: _each_pair(guards.voice),
    "tacked_on": lambda _: _each_pair(guards.tacked_on),
    "stock_phrase": lambda _: lambda batch: guards.stock_phrase(batch.sources, batch.rewrites, batch.styles),
}


def _users_part(function: RewardFunction) -> Part:
    """Gives the function those of TRL's keyword arguments that it asks for."""
    parameters = inspect.signature(function).parameters
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return lambda batch: function(**{k: v for k, v in batch.arguments.items() if takes_all or k in parameters})


def checked_rewards(name: str, values: Any, count: int) -> torch.Tensor:
    """One finite number a completion. TRL would drop a NaN silently."""
    try:
        rewards = torch.as_tensor(values, dtype=torch.float32, device="cpu")
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"the reward {name!r} must return a list of numbers: {error}") from error
    if rewards.shape != (count,):
        raise InputError(f"the reward {name!r} returned shape {tuple(rewards.shape)} for {count} completions")
    if not rewards.isfinite().all():
        raise InputError(f"the reward {name!r} returned NaN or infinity")
    return rewards


def call_reward(name: str, call: Callable[[], Any], count: int) -> torch.Tensor:
    try:
        returned = call()
    except Exception as error:
        error.add_note(f"raised by the reward {name!r}")
        raise
    return checked_rewards(name, returned, count)


class CompositeReward:
    """Weighted parts, combined as a sum or a product, as one plain TRL reward.

    `parts` maps a built-in part's name, or a function, to a weight or a schedule; a list gives each the weight 1.
    In a product, the parts lie in [0, 1] and the weights are exponents.

    >>> def brief(completions): return [1 / len(text) for text in completions]
    >>> CompositeReward({"stutter": 1, brief: 2})(completions=["no no"], text=["no"])  # 0.05 + 2 * 0.2
    [0.45]
    """

    def __init__(
        self,
        parts: Mapping[Any, Any] | Sequence[str | RewardFunction],
        combine: str = "sum",
        *,
        scorer: str | Path | None = None,
        editor: str | Path | None = None,
        may_negate: bool = False,
        similarity_model: str = SIMILARITY_MODEL,
        language_model: str = LANGUAGE_MODEL,
        device: str | torch.device | None = None,
        precision: str = "auto",
    ) -> None:
        self.__name__ = "composite"
        self.combine, self.scorer_name = combine, scorer
        self.editor_name: str | Path | None = editor
        self.may_negate: bool = may_negate
        self.device: str | torch.device | None = device
        self.precision: str = precision
        self.similarity_model: str = similarity_model
        self.language_model: str = language_model
        self._given = self.parse_parts(parts, combine)
        self.weights = {name: weight for name, (_, weight) in self._given.items()}

    @staticmethod
    def parse_parts(parts: Mapping[Any, Any] | Sequence[Any], combine: str) -> dict[str, tuple[Any, Schedule]]:
        """Each part and its schedule, by name. Checks them without loading anything."""
        if combine not in ("sum", "product"):
            raise unknown_name("way to combine rewards", combine, ("sum", "product"))
        if not parts:
            raise InputError("a composite reward needs at least one part")
        parsed = {}
        for part, weight in (parts if isinstance(parts, Mapping) else dict.fromkeys(parts, 1.0)).items():
            if not callable(part) and part not in _BUILT_IN:
                raise unknown_name("reward", part, _BUILT_IN)
            name = part if isinstance(part, str) else getattr(part, "__name__", type(part).__name__)
            if name in parsed:
                raise InputError(f"two parts of the reward are named {name!r}")
            schedule = Schedule.parse(name, weight)
            if combine == "product" and min(schedule.start, schedule.end) < 0:
                raise InputError(f"the weight of {name!r} is an exponent, and cannot be negative")
            parsed[name] = (part, schedule)
        return parsed

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.scorer_name, self.device, self.precision)

    @cached_property
    def parts(self) -> dict[str, Part]:
        return {
            name: _users_part(part) if callable(part) else _BUILT_IN[part](self)
            for name, (part, _) in self._given.items()
        }

    @property
    def discriminator(self) -> Naturalness | None:
        return next((part for part in self.parts.values() if isinstance(part, Naturalness)), None)

    def __call__(self, *, completions: Sequence[str], **arguments: Any) -> list[float]:
        batch = Batch({"completions": completions, **arguments}, bounded=self.combine == "product")
        log_metric = arguments.get("log_metric") or (lambda name, value: None)
        total = torch.full((len(completions),), float(batch.bounded), dtype=torch.float64)
        for name, weight in self._weights_now(arguments).items():
            values = self._run(name, batch)
            log_metric(f"rewards/{name}/mean", values.mean().item())
            total = total * values**weight if batch.bounded else total + weight * values
        return total.tolist()

    def _weights_now(self, arguments: dict[str, Any]) -> dict[str, float]:
        state = arguments.get("trainer_state")
        if state is None or any(arguments.get("held_out", ())):
            # Checkpoints are compared by one fixed yardstick: the final weights, and no part that is still learning.
            return {
                name: weight.end
                for name, weight in self.weights.items()
                if state is None or self.parts[name] is not self.discriminator
            }
        return {name: weight.at(state.global_step, state.max_steps) for name, weight in self.weights.items()}

    def _run(self, name: str, batch: Batch) -> torch.Tensor:
        values = call_reward(name, partial(self.parts[name], batch), len(batch.rewrites))
        if batch.bounded and (values.min() < 0 or values.max() > 1):
            raise InputError(f"the reward {name!r} returned a value outside [0, 1], which a product cannot use")
        return values
