"""The stage that trains the emotion scorer."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from emorl.data.catalog import graded_emotions, load_labelled, load_splits
from emorl.data.mixtures import intensities_by_text
from emorl.errors import InputError
from emorl.evaluation.scorer import evaluate_scorer
from emorl.models.saved import SCORER_INDEX, write_index
from emorl.models.scorer import Scorer
from emorl.training.trunk import TrunkConfig, report_dev_scores, train_trunk

_UNLABELLED = -100


@dataclass
class ScorerConfig(TrunkConfig):
    dataset: str | None = None  # one table of labels, with or without intensities, in place of the next two
    class_dataset: str = "emotions"
    class_options: dict[str, Any] = field(default_factory=dict)
    intensity_dataset: str = "intensity"
    intensity_options: dict[str, Any] = field(default_factory=dict)
    intensity_repeats: int = 1  # how often an epoch shows each rated text
    intensity_weight: float = 30.0  # of the squared error, beside the cross-entropy


def _labels_and_ratings(config: ScorerConfig) -> tuple[Any, Any]:
    if config.dataset is None:
        return (
            load_splits(config.class_dataset, ["text", "emotion"], **config.class_options),
            load_splits(config.intensity_dataset, ["text", "emotion", "intensity"], **config.intensity_options),
        )
    labelled = {
        split: [{**row, "text": row["rewrite"] or row["text"]} for row in rows]
        for split, rows in load_labelled(config.dataset).items()
    }
    graded = graded_emotions(labelled["train"])
    return labelled, {
        split: [row for row in rows if row["emotion"] in graded and row["intensity"] is not None]
        for split, rows in labelled.items()
    }


def train_scorer(config: ScorerConfig) -> None:
    labelled, rated = _labels_and_ratings(config)
    classes, emotions = (sorted({row["emotion"] for row in rows["train"]}) for rows in (labelled, rated))
    if len(classes) < 2:
        raise InputError(f"a scorer needs sentences of two or more labels, such as {classes[0]} and neutral")
    classes = [*emotions, *(name for name in classes if name not in emotions)]

    # A text with a class and several ratings is one row, so that one pass serves all its labels.
    class_of = {row["text"]: classes.index(row["emotion"]) for row in labelled["train"]}
    by_text = intensities_by_text(rated["train"])
    texts = [text for text in class_of if text not in by_text] + list(by_text) * config.intensity_repeats
    targets: dict[str, list[Any]] = {
        "classes": [class_of.get(text, _UNLABELLED) for text in texts],
        "ratings": [[by_text.get(text, {}).get(emotion, math.nan) for emotion in emotions] for text in texts],
    }

    def loss(logits: torch.Tensor, classes: torch.Tensor, ratings: torch.Tensor) -> torch.Tensor:
        of_classes, intensities = logits.tensor_split([logits.shape[1] - len(emotions)], 1)
        class_loss = torch.nn.functional.cross_entropy(of_classes, classes, reduction="sum", label_smoothing=0.03)
        errors = (intensities.sigmoid() - ratings.nan_to_num()) * ratings.isfinite()
        return (class_loss + config.intensity_weight * errors.square().sum()) / len(classes)

    if train_trunk(config, texts, targets, len(classes) + len(emotions), loss):
        folder = Path(str(config.output_dir))
        write_index(folder / SCORER_INDEX, {"base_model": config.base_model, "classes": classes, "emotions": emotions})
        report_dev_scores(folder, evaluate_scorer(Scorer(folder, config.device), rated["dev"], labelled["dev"]))
