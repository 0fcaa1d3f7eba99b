"""The editor: a reward model for how likely an editor is to keep a rewrite as it stands."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import numpy as np

from emorl.models.backend import Backend
from emorl.models.saved import EDITOR_INDEX, SHIPPED, locate, read_index
from emorl.models.trunk import Trunk
from emorl.styles import Style

_WORD = re.compile(r"\w+(?:['’]\w+)?")


def editor_input(source: str, rewrite: str, style: Style) -> str:
    """The source is given as its differences from the rewrite, which are shorter and show where to look."""
    before, after = _WORD.findall(source), _WORD.findall(rewrite)
    matcher = SequenceMatcher(None, [word.lower() for word in before], [word.lower() for word in after], autojunk=False)
    changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    removed = ", ".join(" ".join(before[start:end]) for _, start, end, _, _ in changes if end > start)
    added = ", ".join(" ".join(after[start:end]) for _, _, _, start, end in changes if end > start)
    return f"{style.strength} {style.emotion}: {rewrite} + {added}" + (f" - {removed}" if removed else "")


class Editor:
    """Opens a folder or a hub id; by default, the shipped editor. The model loads on first use."""

    def __init__(self, name: str | Path | None = None, device: Any = None, precision: str = "auto") -> None:
        folder = locate(SHIPPED / "editor" if name is None else name, EDITOR_INDEX)
        index = read_index(folder / EDITOR_INDEX)
        self.emotions: list[str] = index["emotions"]  # those of the rewrites that it learnt from
        self._trunk = Trunk(index["base_model"], folder, Backend(device, precision))

    def __call__(self, sources: Sequence[str], rewrites: Sequence[str], styles: Sequence[Style]) -> np.ndarray:
        """From 0 to 1. A blank rewrite scores 0."""
        logits, _ = self._trunk(list(map(editor_input, sources, rewrites, styles, strict=True)))
        return np.array([bool(text.strip()) for text in rewrites]) / (1 + np.exp(-logits[:, 0]))
