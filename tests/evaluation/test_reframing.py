import json

import bert_score
import numpy as np
import pytest
import sacrebleu
import tiny
from conftest import write_csv
from tokenizers.pre_tokenizers import ByteLevel
from transformers import AutoTokenizer

from emorl.cli.main import main
from emorl.evaluation import metrics
from emorl.evaluation.reframing import reference_figures
from emorl.models.bertscore import BertScore
from emorl.models.measures import LanguageModel

SOURCES = tiny.SENTENCES[:12]
REFERENCES = [f"{text[:-1]}, and that is good." for text in SOURCES]
OUTPUTS = [f"{text} But I'm sure it will be great." for text in SOURCES[:6]] + SOURCES[6:]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    roberta, gpt2 = (tiny.save_model(kind, tmp_path_factory.mktemp(kind)) for kind in ("roberta", "gpt2"))
    return {"bertscore": BertScore(roberta, 1), "language_model": LanguageModel(gpt2)}


def test_the_figures_lie_within_their_intervals_and_a_slogan_shows(models):
    figures = reference_figures(SOURCES, OUTPUTS, REFERENCES, **models)
    assert len(figures["intervals"]) == 8
    assert all(low < figures[name] < high for name, (low, high) in figures["intervals"].items())
    assert figures["bleu"] == pytest.approx(sacrebleu.corpus_bleu(OUTPUTS, [REFERENCES]).score)
    assert (figures["commonest_added_phrase"], figures["commonest_added_phrase_share"]) == ("but im sure it", 0.5)


def test_the_references_score_100_and_blanks_0(models):
    for outputs, score in ((REFERENCES, 100), ([" "] * 12, 0)):
        figures = reference_figures(SOURCES, outputs, REFERENCES, **models)
        for name in ("rouge1", "rouge2", "rougeL", "bleu", "bertscore"):
            assert figures[name] == pytest.approx(score, abs=1e-3)


def test_rouge_is_stemmed_and_textblob_is_output_minus_input():
    assert metrics.Rouge("rouge1").compute(predictions=["she walks"], references=["he walked"])["rouge1"] == 50
    assert metrics.DeltaTextBlob().compute(predictions=["good"], sources=["bad"])["delta_textblob"] == pytest.approx(
        1.4
    )


def test_bertscore_agrees_with_its_authors_package(models):
    ours = models["bertscore"]
    theirs = bert_score.BERTScorer(model_type=ours.name, num_layers=1)
    theirs._tokenizer = AutoTokenizer.from_pretrained(ours.name, cls_token="<s>", sep_token="</s>")
    theirs._tokenizer.backend_tokenizer.pre_tokenizer = ByteLevel(add_prefix_space=True)  # as under transformers 4
    assert ours(OUTPUTS, REFERENCES) == pytest.approx(theirs.score(OUTPUTS, REFERENCES)[2].numpy(), abs=1e-4)


@pytest.mark.parametrize(
    ("rows", "named"),
    [([["text", "rewrite"], ["a", "b"]], "reference"), ([["text", "rewrite", "reference"], ["a", "b", " "]], "line 2")],
)
def test_a_missing_reference_is_named(rows, named, tmp_path, capsys):
    assert main(["evaluate", "--input", write_csv(tmp_path / "out.csv", rows)]) == 2
    assert named in capsys.readouterr().err


def test_rouge_is_the_plain_mean_under_any_seed():
    found = []
    for seed in (0, 1):
        np.random.seed(seed)
        found.append(metrics.Rouge("rouge1").compute(predictions=["a b"] * 3, references=["a b", "a b c", "x"]))
    assert found[0] == found[1] and found[0]["rouge1"] == pytest.approx(60)


def test_bertscore_takes_blanks_and_long_texts_with_no_maximum_from_the_tokenizer(tmp_path):
    folder, file = tiny.save_model("roberta", tmp_path), tmp_path / "tokenizer_config.json"
    file.write_text(json.dumps({k: v for k, v in json.loads(file.read_text()).items() if k != "model_max_length"}))
    assert AutoTokenizer.from_pretrained(folder).model_max_length > 10**9
    *short, long = BertScore(folder, 1)(["", " ", "Good day", "late " * 600], ["Good day"] * 4)
    assert short == pytest.approx([0, 0, 1], abs=1e-5) and np.isfinite(long)
