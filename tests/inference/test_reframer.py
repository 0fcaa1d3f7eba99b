import csv
import pickle

import pytest
import tiny
from conftest import write_csv

from emorl import InputError, Reframer, Rewriter
from emorl.cli.main import main
from emorl.data.documents import passage_spans
from emorl.inference.consensus import ranked
from emorl.inference.generator import Candidate

ENDINGS = {"growth": " happy!", "self_affirmation": " furious!"}


@pytest.fixture(scope="module")
def folder(warm_start, train, tmp_path_factory):
    rows = [[text, text[:-1] + end, name] for text in tiny.SENTENCES for name, end in ENDINGS.items()]
    table = write_csv(tmp_path_factory.mktemp("ppf") / "pairs.csv", [["text", "reference", "strategies"], *rows])
    settings = {"stage": "reframer", "rewriter": str(warm_start), "dataset": table, "strategies": True, "lora_rank": 8}
    return train({**settings, "shortlist": True, "max_steps": 200, "learning_rate": 1e-2, "bf16": False})


@pytest.fixture
def reframer(folder, monkeypatch):
    monkeypatch.setattr(Reframer, "_grave_filter", staticmethod(lambda texts: {t for t in texts if "died" in t}))
    monkeypatch.setattr("emorl.inference.consensus._fault", lambda *_: None)  # a tiny model writes badly
    return Reframer.from_pretrained(folder)


def test_a_strategy_steers_it_however_it_is_spelt(reframer):
    found = reframer.reframe(["The bus is late."] * 2, ["growth", "Self-Affirmation"], best_of=1)
    assert [text.split()[-1] for text in found] == ["happy!", "furious!"]
    with pytest.raises(InputError, match="did you mean 'growth'"):
        reframer.reframe("The bus is late.", "grwoth")


def test_it_shares_the_rewriters_model_in_memory_and_can_be_pickled(reframer, warm_start):
    rewriter, first = Rewriter(warm_start), reframer.reframe("The bus is late.", best_of=4)
    assert rewriter.generator.model.decoder is reframer.generator.model.decoder
    assert pickle.loads(pickle.dumps(reframer)).reframe("The bus is late.", best_of=4) == first


def test_a_table_keeps_its_rows_and_one_grave_passage_holds_back_its_whole_cell(reframer, folder, tmp_path):
    long = "The bus is late. " * 20 + "The old dog died."
    rows = [["Text", "Strategy"], ["The bus is late.", "self affirmation"], ["The bus is late.", ""], [long, ""]]
    files = ["--input", write_csv(tmp_path / "in.csv", rows), "--output", str(tmp_path / "out.csv")]
    assert main(["reframe", *files, "--model", str(folder), "--strategy", "growth", "--best-of", "1"]) == 0
    own, default, held = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert own["rewrite"].endswith("furious!") and default["rewrite"].endswith("happy!") and own["status"] == "ok"
    assert held["rewrite"] == long and "a death" in held["status"]


def test_a_document_is_reframed_by_paragraph(reframer):
    document = "# Monday\n\nThe bus is late. The cook left early.\n\n```\nIt is code.\n```\n\nWe left. My dog died\n"
    result, records = reframer.reframe_document(document, "growth", best_of=1, markdown=True)
    assert [record.text for record in records] == ["The bus is late. The cook left early.", "We left. My dog died"]
    assert result == document.replace(records[0].text, records[0].rewrite) != document


def test_a_rewriter_is_refused_as_a_reframer(warm_start):
    with pytest.raises(InputError, match="is not a reframer"):
        Reframer(warm_start).reframe("The bus is late.")


def test_a_long_text_is_cut_into_passages_that_fit_and_end_with_their_paragraph():
    text = "We left early. " * 3 + "\n\nIt rained."
    assert [text[a:b] for a, b in passage_spans(text, 7)] == [
        "We left early. We left early.",
        "We left early.",
        "It rained.",
    ]


def test_the_choice_is_the_one_that_the_others_agree_with_unless_it_is_faulty():
    texts = [
        "Purple monkeys will see {item} one day.",
        "I lost {item}, but I can find it soon.",
        "I lost {item}, but I can find it in 40 days.",
        "I lost it, but I can find it soon.",
        "I lost {item}!",
    ]
    choices = ranked("I lost {item}.", list(map(Candidate, texts)))
    assert [choice.text for choice in choices[:2]] == [texts[1], texts[0]]
    assert {choice.failure for choice in choices[2:]} == {
        "the rewrite invented '40'",
        "the rewrite lost '{item}'",
        "the model changed nothing",
    }


def test_a_reframe_may_be_glad_of_something_else_but_not_of_the_complaint():
    texts = ["I'm so glad that my check bounced.", "My check bounced, but I'm glad I noticed."]
    choices = ranked("My check bounced again.", list(map(Candidate, texts)))
    assert [choice.text for choice in choices if not choice.failure] == texts[1:]
