"""The emotion paper's anchor: the policy as it stood at the last refresh, whose greedy outputs it must keep likely."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file

ANCHOR_FILE = "anchor.safetensors"


class Anchor:
    """The paper rewrites all its training data at each refresh. Keeping the weights gives the same texts on demand."""

    def __init__(self, model: Any, refresh_steps: int) -> None:
        self._weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        self._refresh_steps = refresh_steps
        self._kept: dict[str, Any] = {}

    @contextmanager
    def in_use(self, step: int) -> Iterator[None]:
        if step % self._refresh_steps == 0 or not self._kept:
            self._kept = {name: weight.detach().clone() for name, weight in self._weights.items()}
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        for name, weight in self._weights.items():
            weight.data, self._kept[name] = self._kept[name].to(weight.device), weight.data

    def save(self, path: Path) -> None:
        save_file(self._kept, path)

    def load(self, path: Path) -> None:
        self._kept = load_file(path) if path.is_file() else {}  # a run may resume with an anchor that it lacked
