"""The stage that trains the editor from rated rewrites."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from emorl.data.catalog import load_splits
from emorl.evaluation.editor import evaluate_editor
from emorl.models.batching import number_distinct
from emorl.models.editor import Editor, editor_input
from emorl.models.saved import EDITOR_INDEX, adapter_folder, locate, read_index, write_index
from emorl.styles import Style
from emorl.training.comparing import leads
from emorl.training.trunk import TrunkConfig, report_dev_scores, train_trunk

# The chance that another reading keeps a rewrite with this rating. Soft, so that 2 still ranks below 3.
_KEPT = {1: 0.0, 2: 0.05, 3: 0.3, 4: 0.8, 5: 1.0}


@dataclass
class EditorConfig(TrunkConfig):
    dataset: str = "ratings"
    init_adapter: str | None = None  # an earlier editor to continue, with its base model and rank
    compare: bool = False  # also learn which is the better of two rewrites; the batch size then counts sources


def _loss(logits: torch.Tensor, kept: torch.Tensor, group: torch.Tensor) -> torch.Tensor:
    scores = logits[:, 0]
    misordered = (leads(kept, group) * torch.nn.functional.softplus(scores - scores[:, None])).sum() / len(scores)
    return torch.nn.functional.binary_cross_entropy_with_logits(scores, kept) + misordered


def train_editor(config: EditorConfig) -> None:
    splits = load_splits(config.dataset, ["text", "emotion", "intensity", "rewrite", "rating"])
    rows = splits["train"].to_list()
    emotions, initial = {row["emotion"] for row in rows}, None
    if config.init_adapter:
        earlier = locate(config.init_adapter, EDITOR_INDEX)
        index, initial = read_index(earlier / EDITOR_INDEX), adapter_folder(earlier)
        config.base_model, emotions = index["base_model"], emotions | set(index["emotions"])
    texts = [editor_input(row["text"], row["rewrite"], Style.of(row)) for row in rows]
    keys = ((row["text"], row["emotion"], row["intensity"]) if config.compare else n for n, row in enumerate(rows))
    _, numbers = number_distinct(keys)
    groups = defaultdict(list)
    for row, number in enumerate(numbers):
        groups[number].append(row)
    targets: dict[str, list[Any]] = {"kept": [_KEPT[row["rating"]] for row in rows], "group": numbers}
    if train_trunk(config, texts, targets, 1, _loss, list(groups.values()), initial, hidden_dropout_prob=0.0):
        folder = Path(str(config.output_dir))
        write_index(folder / EDITOR_INDEX, {"base_model": config.base_model, "emotions": sorted(emotions)})
        report_dev_scores(folder, evaluate_editor(Editor(folder, config.device), splits["dev"].to_list()))
