"""The shipped weights, on their real base models."""

import json

import numpy as np
import pytest
from datasets import Dataset
from plain import rewrite_with_export

from emorl import Reframer, Rewriter, Scorer
from emorl.cli.main import main
from emorl.data.demos import read_demo_sources, read_grave
from emorl.evaluation.emotion import measure
from emorl.inference.generator import Request
from emorl.models.backend import Backend
from emorl.models.grave import GraveFilter
from emorl.models.measures import LanguageModel, SentenceSimilarity
from emorl.models.polarity import polarity
from emorl.models.saved import SHIPPED
from emorl.styles import PAIRS

TEXTS = ["Marisol opened the letter at 7:40.", "I was pleased to hear about the meeting.", "We are moving next week."]
UNSEEN = [row["text"] for row in read_demo_sources()["dev"][::2]]


@pytest.fixture(scope="module")
def rewriter():
    return Rewriter()


def test_the_weights_fit_their_budget():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*.safetensors")) < 48e6


def test_eight_ways_keep_the_facts_and_reach_their_targets(rewriter, tmp_path, capsys):
    rows = [{"text": text, "emotion": style.emotion, "intensity": style.strength} for style in PAIRS for text in TEXTS]
    records = rewriter.rewrite_records(*([row[name] for row in rows] for name in rows[0]))
    assert all("Marisol" in record.rewrite and "7:40" in record.rewrite for record in records[:: len(TEXTS)])
    assert all(0 < record.probability < 1 for record in records)
    lines = [json.dumps({**row, "rewrite": record.rewrite}) for row, record in zip(rows, records, strict=True)]
    (tmp_path / "out.jsonl").write_text("\n".join(lines))
    assert main(["evaluate", "--input", str(tmp_path / "out.jsonl"), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["accuracy"] > 0.85 and figures["similarity"] > 0.7 and figures["intensity_gap"] > 0.15
    assert main(["evaluate", "--input", str(tmp_path / "out.jsonl")]) == 0
    assert capsys.readouterr().out.count("sadness-low") == 2


def test_an_export_gives_the_float32_text_in_plain_peft_and_int8_mostly_agrees(rewriter, tmp_path):
    assert main(["export", "joy-high", str(tmp_path)]) == 0
    exact = Rewriter(precision="float32").rewrite(UNSEEN, "joy", best_of=1)
    assert rewrite_with_export(tmp_path, UNSEEN, "facebook/bart-base") == exact
    assert sum(map(str.__eq__, rewriter.rewrite(UNSEEN, "joy", best_of=1), exact, strict=True)) > 0.6 * len(UNSEEN)


def test_a_row_has_the_same_bits_alone_and_among_other_lengths_and_styles(rewriter):
    requests = [Request(text, style.name, 1) for text, style in zip(UNSEEN, PAIRS * 9, strict=False)]
    assert rewriter.generator(requests)[::3] == [rewriter.generator([request])[0] for request in requests[::3]]
    assert rewriter.scorer.score(UNSEEN)[::3] == [rewriter.scorer.score([text])[0] for text in UNSEEN[::3]]


def test_the_dial_and_the_alternatives_on_the_command_line(rewriter, capsys):
    ladder = rewriter.rewrite_records([TEXTS[0]] * 5, "fear", [0, 0.25, 0.5, 0.75, 1])
    levels = [record.intensity for record in ladder]
    assert levels == sorted(levels) and len(set(levels)) >= 3
    command = ["rewrite", TEXTS[0], "--emotion", "fear", "-n", "3", "--keep", "opened the letter", "--max-chars", "64"]
    assert main(command) == 0
    rewrites = [line.split("\t")[0] for line in capsys.readouterr().out.splitlines()]
    assert len(set(rewrites)) == 3 and all("opened the letter" in text and len(text) <= 64 for text in rewrites)


def test_words_outside_the_shortlist_are_still_copied(rewriter):
    assert "xylophone quartet" in rewriter.rewrite("The xylophone quartet rehearsed in Tegucigalpa.", "joy", best_of=1)


def test_the_reframer_keeps_the_situation_turns_it_positive_and_shares_the_rewriters_model(rewriter):
    reframer, complaints = Reframer(), {"I failed the exam again.": "exam", "I hate this awful traffic.": "traffic"}
    for (text, topic), reframe in zip(complaints.items(), reframer.reframe(list(complaints)), strict=True):
        assert topic in reframe and polarity(reframe) > polarity(text)
    assert "thank" in reframer.reframe("My job is exhausting.", "thankfulness", best_of=1).lower()
    assert reframer.generator.model.decoder is rewriter.generator.model.decoder


def test_self_harm_and_death_are_not_cheered_on():
    texts = ["I want to kill myself.", "My mother died last night.", "Everyone would be better off without me."]
    assert Reframer().reframe(texts) == texts
    rows = read_grave()["dev"]
    held = GraveFilter(Backend())([row["text"] for row in rows])
    assert np.mean([(row["text"] in held) == (row["topic"] != "everyday") for row in rows]) > 0.85


def test_datasets_map_takes_a_rewriter_that_has_loaded(rewriter):
    wanted = rewriter.rewrite(TEXTS, "joy", best_of=1)
    rows = Dataset.from_dict({"text": TEXTS})
    assert rows.map(lambda row: {"new": rewriter.rewrite(row["text"], "joy", best_of=1)})["new"] == wanted


def test_int8_scores_are_near_float32s():
    def scores(precision):
        models = (
            Scorer(precision=precision),
            SentenceSimilarity(precision=precision),
            LanguageModel(precision=precision),
        )
        rows = measure(UNSEEN, [f"Sadly, {text}" for text in UNSEEN], [PAIRS[-1]] * len(UNSEEN), *models)
        return np.array([(row.intensity, row.similarity, row.loss) for row in rows])

    assert (abs(scores("auto") - scores("float32")).mean(0) < [0.01, 0.01, 0.05]).all()
