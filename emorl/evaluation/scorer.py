"""The scorer against people's labels: the paper's Tables 2 and 3."""

from statistics import correlation, fmean
from typing import Any

from sklearn.metrics import f1_score

from emorl.models.scorer import Scorer


def evaluate_scorer(scorer: Scorer, intensities: Any, labels: Any) -> dict[str, Any]:
    """Pearson r on `intensities`, and one-against-rest macro-F1 on `labels`, for each emotion and on average."""
    rated = scorer.on_target(list(intensities["text"]), list(intensities["emotion"])).intensity.tolist()
    predicted = [scorer.classes[i] for i in scorer(list(labels["text"])).probabilities.argmax(1)]
    pearson, macro_f1 = {}, {}
    for emotion in scorer.emotions:
        pairs = [(r, row["intensity"]) for r, row in zip(rated, intensities, strict=True) if row["emotion"] == emotion]
        pearson[emotion] = correlation(*zip(*pairs, strict=True))
        truth = [label == emotion for label in labels["emotion"]]
        macro_f1[emotion] = float(f1_score(truth, [label == emotion for label in predicted], average="macro"))
    return {
        "pearson": {**pearson, "mean": fmean(pearson.values())},
        "macro_f1": {**macro_f1, "mean": fmean(macro_f1.values())},
        "accuracy": fmean(guess == label for guess, label in zip(predicted, labels["emotion"], strict=True)),
        "rows": {"intensity": len(intensities), "emotion": len(labels)},
    }
