"""The paper's fifth reward: a discriminator that learns, alongside the policy, to tell sources from rewrites."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import softplus

from emorl.models.scorer import Scorer
from emorl.rewards.batch import Batch
from emorl.rewards.paper import surprise_of_failure


class Naturalness:
    """A linear head on the scorer's frozen trunk, whose pass over the rewrites it shares."""

    def __init__(self, scorer: Scorer, learning_rate: float = 2e-3) -> None:
        self.scorer = scorer
        self.head = torch.zeros(scorer([""]).features.shape[1] + 1, requires_grad=True)
        self.optimizer = torch.optim.Adam([self.head], lr=learning_rate)

    def _logits(self, texts: Sequence[str]) -> torch.Tensor:
        return torch.from_numpy(self.scorer(texts).features) @ self.head[:-1] + self.head[-1]

    @torch.no_grad()
    def __call__(self, batch: Batch) -> np.ndarray:
        probability = self._logits(batch.rewrites).sigmoid().float().numpy()
        return probability if batch.bounded else surprise_of_failure(probability)

    @torch.enable_grad()
    def learn(self, batch: Batch) -> float:
        """One step of binary cross-entropy, with the sources as natural and the rewrites as not."""
        loss = (softplus(self._logits(batch.rewrites)).mean() + softplus(-self._logits(batch.sources)).mean()) / 2
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.item()

    def save(self, path: Path) -> None:
        save_file({"head": self.head.detach(), **self.optimizer.state.get(self.head, {})}, path)

    def load(self, path: Path) -> None:
        state = load_file(path)
        self.head.data.copy_(state.pop("head"))
        self.optimizer.state[self.head] = {name: value.clone() for name, value in state.items()}
