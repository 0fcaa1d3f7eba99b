"""The reframing paper's eight metrics, as `evaluate` modules that need no network once their models are cached."""

from typing import Any

import datasets
import evaluate
import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import BLEU
from scipy.stats import bootstrap

from emorl.models.bertscore import BertScore
from emorl.models.loading import load_tokenizer
from emorl.models.measures import LANGUAGE_MODEL, LanguageModel
from emorl.models.polarity import polarity

RESAMPLES = 1000


class _RowMetric(evaluate.Metric):
    """A figure that is a function of the sums of its rows' statistics, so that rows can be resampled cheaply."""

    key: str
    columns: tuple[str, ...] = ("predictions", "references")

    def __init__(self) -> None:
        super().__init__(keep_in_memory=True)

    def _info(self) -> Any:
        features = datasets.Features(dict.fromkeys(self.columns, datasets.Value("string")))
        return evaluate.MetricInfo(description=self.__doc__ or "", citation="", features=features)

    def _statistics(self, *columns: list[str]) -> Any:
        """For each row, the figure's numerator and denominator, unless `_figure` says otherwise."""
        raise NotImplementedError

    def _figure(self, totals: np.ndarray) -> float:
        return totals[0] / totals[1] if totals[1] else 0.0

    def _compute(self, **inputs: list[str]) -> dict[str, Any]:
        rows = np.array(self._statistics(*(list(inputs[name]) for name in self.columns)), dtype=float)

        def figure(chosen: np.ndarray) -> float:
            return float(self._figure(rows[chosen].sum(0)))

        everyone = np.arange(len(rows))
        interval = None
        if len(rows) > 1:
            resampled = bootstrap([everyone], figure, n_resamples=RESAMPLES, batch=50, method="percentile", rng=0)
            interval = list(map(float, resampled.confidence_interval))
        return {self.key: figure(everyone), "interval": interval}


class Rouge(_RowMetric):
    """The mean stemmed F of `rouge1`, `rouge2` or `rougeL`, from 0 to 100."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.key = kind

    def _statistics(self, *columns: list[str]) -> Any:
        scorer = RougeScorer([self.key], use_stemmer=True)
        return [(100 * scorer.score(wanted, text)[self.key].fmeasure, 1) for text, wanted in zip(*columns, strict=True)]


class Bleu(_RowMetric):
    """Corpus sacreBLEU, from 0 to 100."""

    key = "bleu"

    def _statistics(self, *columns: list[str]) -> Any:
        bleu = BLEU(effective_order=True)  # it changes no count, and spares a warning
        scores = [bleu.sentence_score(text, [wanted]) for text, wanted in zip(*columns, strict=True)]
        return [[*score.counts, *score.totals, score.sys_len, score.ref_len] for score in scores]

    def _figure(self, totals: np.ndarray) -> float:
        counts = totals.astype(int).tolist()
        return BLEU.compute_bleu(counts[:4], counts[4:8], counts[8], counts[9], smooth_method="exp").score


class BertScoreF1(_RowMetric):
    """The mean BERTScore F1 by roberta-large, not rescaled, from 0 to 100."""

    key = "bertscore"

    def __init__(self, model: BertScore | None = None) -> None:
        super().__init__()
        self._model = model or BertScore()

    def _statistics(self, *columns: list[str]) -> Any:
        return [(100 * score, 1) for score in self._model(*columns)]


class DeltaTextBlob(_RowMetric):
    """The mean of each output's TextBlob polarity minus its source's. A blank gains nothing."""

    key, columns = "delta_textblob", ("predictions", "sources")

    def _statistics(self, *columns: list[str]) -> Any:
        pairs = zip(*columns, strict=True)
        return [(polarity(text) - polarity(source) if text.strip() else 0, 1) for text, source in pairs]


class Length(_RowMetric):
    """The mean number of subword tokens, which are the same for GPT-2 and BART."""

    key, columns = "length", ("predictions",)

    def __init__(self, tokenizer: str = LANGUAGE_MODEL) -> None:
        super().__init__()
        self._tokenizer = tokenizer

    def _statistics(self, *columns: list[str]) -> Any:
        rows = load_tokenizer(self._tokenizer)(columns[0], add_special_tokens=False, verbose=False).input_ids
        return [(len(row), 1) for row in rows]


class Perplexity(_RowMetric):
    """The mean of the outputs' GPT-2 perplexities. A blank has none."""

    key, columns = "perplexity", ("predictions",)

    def __init__(self, model: LanguageModel | None = None) -> None:
        super().__init__()
        self._model = model or LanguageModel()

    def _statistics(self, *columns: list[str]) -> Any:
        written = np.array([bool(text.strip()) for text in columns[0]])
        return np.stack([np.exp(self._model.loss(columns[0])) * written, written], 1)
