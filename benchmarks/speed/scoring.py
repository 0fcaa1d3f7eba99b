"""`emorl score` and `emorl evaluate`, with the models loaded."""

import json
from statistics import fmean

from common import BASE_ENCODER, GPT2, mixed_targets, result, sentences, timed, tokens

from emorl.styles import EMOTIONS

EIGHT_WAYS, DISTINCT = slice(128), slice(128, None)


def _score(folder, function, precision):
    function(sentences(folder, "dev")[:32])
    texts = sentences(folder)[:160]
    return result(len(texts), timed(lambda: function(texts))[1], **{precision: BASE_ENCODER * tokens(folder, texts)})


def score(folder):
    from emorl import Scorer

    return _score(folder, Scorer().score, "int8")


def score_stock(folder):
    """One classifier for all classes and a model for each intensity: five, where the paper has eight."""
    from stock_scores import roberta

    models = [roberta(column) for column in ("p_joy", *(f"intensity_{emotion}" for emotion in EMOTIONS))]
    return _score(folder, lambda texts: [model(texts) for model in models], "float32")


def _evaluate(folder, rows, function, precision):
    function(*[sentences(folder, "dev")[:32]] * 2)
    sources, rewrites = map(list, zip(*json.loads((folder / "rewrites.json").read_text())[rows], strict=True))
    (similarities, losses), seconds = timed(lambda: function(sources, rewrites))
    multiplies = BASE_ENCODER * tokens(folder, rewrites) + (BASE_ENCODER + GPT2) * tokens(folder, {*sources, *rewrites})
    note = f"similarity {fmean(similarities):.4f}, loss {fmean(losses):.3f}"
    return result(len(sources), seconds, note, **{precision: multiplies})


def _emorl():
    from emorl import Scorer
    from emorl.evaluation.emotion import measure
    from emorl.models.measures import LanguageModel, SentenceSimilarity

    models = Scorer(), SentenceSimilarity(), LanguageModel()

    def run(sources, rewrites):
        rows = measure(sources, rewrites, mixed_targets(len(sources)), *models)
        return [row.similarity for row in rows], [row.loss for row in rows]

    return run


def _stock():
    from stock_scores import mean_loss, roberta, similarity

    classifier, regressor, cosine, loss = roberta("p_joy"), roberta("intensity_joy"), similarity(), mean_loss()

    def run(sources, rewrites):
        classifier(rewrites), regressor(rewrites), loss(sources)
        return cosine(sources, rewrites).tolist(), loss(rewrites).tolist()

    return run


def evaluate(folder):
    return _evaluate(folder, EIGHT_WAYS, _emorl(), "int8")


def evaluate_stock(folder):
    return _evaluate(folder, EIGHT_WAYS, _stock(), "float32")


def evaluate_distinct(folder):
    return _evaluate(folder, DISTINCT, _emorl(), "int8")


def evaluate_distinct_stock(folder):
    return _evaluate(folder, DISTINCT, _stock(), "float32")
