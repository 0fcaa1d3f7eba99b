"""The stage that trains a filter: the class of a text, or the similarity of two."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from scipy.stats import pearsonr
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from emorl.data.catalog import load_splits
from emorl.data.splits import Row, take
from emorl.models.batching import Text
from emorl.models.filter import MAX_SIMILARITY, Filter
from emorl.models.saved import FILTER_INDEX, write_index
from emorl.training.trunk import TrunkConfig, report_dev_scores, train_trunk


@dataclass
class FilterConfig(TrunkConfig):
    base_model: str = "google-bert/bert-base-uncased"
    label: str = "sentiment"  # a column of classes, or `similarity`: of `text` and `other`, from 0 to 5
    dataset: str = "sentiment"
    max_rows: int | None = None  # a fixed sample of the training rows


def _texts(rows: list[Row], label: str) -> list[Text]:
    return [(row["text"], row["other"]) if label == "similarity" else row["text"] for row in rows]


def _loss(logits: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    if wanted.is_floating_point():
        return torch.nn.functional.mse_loss(logits[:, 0], wanted)
    return torch.nn.functional.cross_entropy(logits, wanted)


def train_filter(config: FilterConfig) -> None:
    is_similarity = config.label == "similarity"
    splits = load_splits(config.dataset, ["text", config.label, *["other"] * is_similarity])
    rows, dev = splits["train"].to_list(), splits["dev"].to_list()
    rows = take(rows, config.max_rows) if config.max_rows else rows
    labels = [row[config.label] for row in rows]
    classes = [] if is_similarity else sorted(set(labels))
    wanted: list[Any] = [label / MAX_SIMILARITY if is_similarity else classes.index(label) for label in labels]
    if train_trunk(config, _texts(rows, config.label), {"wanted": wanted}, len(classes) or 1, _loss):
        folder = Path(str(config.output_dir))
        write_index(folder / FILTER_INDEX, {"base_model": config.base_model, "classes": classes})
        given, found = [row[config.label] for row in dev], Filter(folder, config.device)(_texts(dev, config.label))
        if is_similarity:
            scores = {"pearson": pearsonr(given, found).statistic if len(dev) > 1 else None}
        else:
            scores = {"accuracy": accuracy_score(given, found), "macro_recall": balanced_accuracy_score(given, found)}
        report_dev_scores(folder, scores)
