"""Outputs against references, as in the reframing paper's Table 2."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from emorl.errors import InputError
from emorl.evaluation import metrics
from emorl.models.bertscore import BertScore
from emorl.models.measures import LanguageModel
from emorl.rewards.words import added_phrases


def reference_figures(
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[str],
    *,
    bertscore: BertScore | None = None,
    language_model: LanguageModel | None = None,
) -> dict[str, Any]:
    """The eight metrics, their 95% bootstrap `intervals`, and the phrase that is added most often."""
    if not sources:
        raise InputError("there are no rows to evaluate")
    language_model = language_model or LanguageModel()
    modules = [
        *map(metrics.Rouge, ("rouge1", "rouge2", "rougeL")),
        metrics.Bleu(),
        metrics.BertScoreF1(bertscore),
        metrics.DeltaTextBlob(),
        metrics.Length(language_model.name),
        metrics.Perplexity(language_model),
    ]
    columns = {"predictions": outputs, "references": references, "sources": sources}
    results = {module.key: module.compute(**{name: columns[name] for name in module.columns}) for module in modules}
    phrases = Counter(phrase for own in map(added_phrases, sources, outputs, strict=True) for phrase in sorted(own))
    phrase, count = phrases.most_common(1)[0] if phrases else (None, 0)
    return {
        "rows": len(sources),
        **{key: result[key] for key, result in results.items()},
        "intervals": {key: result["interval"] for key, result in results.items()},
        "commonest_added_phrase": phrase,
        "commonest_added_phrase_share": count / len(sources),
    }
