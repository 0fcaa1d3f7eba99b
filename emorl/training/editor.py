"""The stage that trains the editor from rated rewrites."""

from dataclasses import dataclass
from pathlib import Path

import torch

from emorl.data.catalog import load_splits
from emorl.evaluation.editor import evaluate_editor
from emorl.models.editor import Editor, editor_input
from emorl.models.saved import EDITOR_INDEX, write_index
from emorl.styles import Style
from emorl.training.trunk import TrunkConfig, report_dev_scores, train_trunk

# The chance that another reading keeps a rewrite with this rating. Soft, so that 2 still ranks below 3.
_KEPT = {1: 0.0, 2: 0.05, 3: 0.3, 4: 0.8, 5: 1.0}


@dataclass
class EditorConfig(TrunkConfig):
    dataset: str = "ratings"


def _loss(logits: torch.Tensor, kept: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.binary_cross_entropy_with_logits(logits[:, 0], kept)


def train_editor(config: EditorConfig) -> None:
    splits = load_splits(config.dataset, ["text", "emotion", "intensity", "rewrite", "rating"])
    rows = splits["train"].to_list()
    texts = [editor_input(row["text"], row["rewrite"], Style(row["emotion"], row["intensity"])) for row in rows]
    if train_trunk(config, texts, {"kept": [_KEPT[row["rating"]] for row in rows]}, 1, _loss, hidden_dropout_prob=0.0):
        folder, emotions = Path(str(config.output_dir)), sorted({row["emotion"] for row in rows})
        write_index(folder / EDITOR_INDEX, {"base_model": config.base_model, "emotions": emotions})
        report_dev_scores(folder, evaluate_editor(Editor(folder, config.device), splits["dev"].to_list()))
