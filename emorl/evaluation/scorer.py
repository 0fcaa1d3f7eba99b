"""The scorer against people's labels: the paper's Tables 2 and 3."""

from statistics import correlation, fmean
from typing import Any

from sklearn.metrics import f1_score

from emorl.models.scorer import Scorer


def evaluate_scorer(scorer: Scorer, intensities: Any, labels: Any) -> dict[str, Any]:
    """Pearson r on `intensities`, and one-against-rest macro-F1 on `labels`, for each emotion and on average."""
    predicted = [scorer.classes[i] for i in scorer([row["text"] for row in labels]).probabilities.argmax(1)]
    given, pearson, macro_f1 = [row["emotion"] for row in labels], {}, {}
    for emotion in scorer.emotions or scorer.classes:
        truth, guesses = ([label == emotion for label in side] for side in (given, predicted))
        macro_f1[emotion] = float(f1_score(truth, guesses, average="macro"))
        own = [row for row in intensities if row["emotion"] == emotion]
        if len({row["intensity"] for row in own}) > 1:
            found = scorer.on_target([row["text"] for row in own], [emotion] * len(own)).intensity.tolist()
            pearson[emotion] = correlation(found, [row["intensity"] for row in own])
    return {
        "pearson": {**pearson, "mean": fmean(pearson.values()) if pearson else None},
        "macro_f1": {**macro_f1, "mean": fmean(macro_f1.values())},
        "accuracy": fmean(guess == label for guess, label in zip(predicted, given, strict=True)),
        "rows": {"intensity": len(intensities), "emotion": len(labels)},
    }
