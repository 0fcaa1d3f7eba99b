"""Teaching an encoder-decoder from rated rewrites: to write the best, and to find the better of two the likelier."""

from collections import defaultdict
from typing import Any

import torch
from datasets import Dataset

from emorl.training.examples import ExampleTrainer

_MARGIN = 1.0  # nats for each point of rating


def leads(values: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
    """By how much each row's value is above each other's of its group, or 0."""
    return (values[:, None] - values).clamp(min=0) * (groups[:, None] == groups)


class ComparingTrainer(ExampleTrainer):
    """A batch holds whole groups: the rewrites of one source for one target, each with its `rating`."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.train_dataset: Dataset = _grouped(self.train_dataset)
        self.eval_dataset: Dataset = _grouped(self.eval_dataset)

    def collate(self, rows: list[dict[str, Any]]) -> Any:
        flat = [{**row, "group": number} for number, group in enumerate(rows) for row in group["rows"]]
        # A correction is far less likely than the model's own rewrites, and would push all of them down.
        groups = [-1 - n if row.get("corrected") else row["group"] for n, row in enumerate(flat)]
        ratings = [row["rating"] for row in flat]
        return {**super().collate(flat), "groups": torch.tensor(groups), "ratings": torch.tensor(ratings)}

    def loss(self, by_token: torch.Tensor, inputs: Any) -> torch.Tensor:
        totals, ratings, groups = by_token.sum(1), inputs["ratings"], inputs["groups"]
        lead = leads(ratings, groups)
        shortfall = (_MARGIN * lead - (totals[:, None] - totals)).clamp(min=0) * (lead > 0)
        compared = shortfall.sum(0) / (lead > 0).sum(0).clamp(min=1)  # each rewrite against those that beat it
        return (compared.sum() - totals[ratings == 5].sum()) / (inputs["labels"] >= 0).sum()


def _grouped(rows: Dataset) -> Dataset:
    groups = defaultdict(list)
    for row in rows:
        groups[row["text"], row["emotion"], row["intensity"]].append(row)
    return Dataset.from_list([{"rows": own, "length": own[0]["length"]} for own in groups.values()])
