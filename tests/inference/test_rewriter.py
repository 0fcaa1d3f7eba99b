from concurrent.futures import ThreadPoolExecutor

import pytest
import tiny

from emorl import InputError, Rewriter
from emorl.inference.generator import Request, output_limit
from emorl.inference.selection import Choice

TARGETS = [("joy", "high"), ("anger", "high"), ("joy", "low")]  # the last has no adapter


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_each_target_gives_what_it_gives_alone_in_a_mixed_batch_and_across_threads(rewriter_folder, precision):
    texts = tiny.SENTENCES[::8]
    alone = [Rewriter(rewriter_folder, precision=precision).rewrite(texts, *target, best_of=1) for target in TARGETS]
    assert len(set(map(tuple, alone))) == 3
    shared = Rewriter.from_pretrained(rewriter_folder, precision=precision)
    rows = [(text, *target) for text in texts for target in TARGETS]
    mixed = shared.rewrite(*zip(*rows, strict=True), best_of=1)
    assert [mixed[start::3] for start in range(3)] == alone
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda target: shared.rewrite(texts, *target, best_of=1), TARGETS * 7)) == alone * 7


def test_a_sample_depends_on_its_own_request_alone(rewriter_folder):
    generate = Rewriter(rewriter_folder).generator
    requests = [Request(text, "joy-high", attempt) for text in tiny.SENTENCES[:3] for attempt in range(1, 5)]
    together = [candidate.text for candidate in generate(requests)]
    assert together == [generate([request])[0].text for request in requests]
    assert len(set(together)) > 3


def test_what_cannot_be_rewritten_comes_back_with_the_reason(rewriter_folder, monkeypatch):
    rewriter = Rewriter(rewriter_folder)
    texts = ["", " 12 ", "the " + "x" * 500]
    records = rewriter.rewrite_records(texts, "joy", best_of=1, scores=False)
    assert [record.rewrite for record in records] == texts
    assert ["no words" in records[0].status, "no words" in records[1].status, "tokens" in records[2].status] == [
        True
    ] * 3
    assert output_limit(60) > 60
    monkeypatch.setattr("emorl.inference.generator.output_limit", lambda _: 2)
    (record,) = rewriter.rewrite_records("The bus is late.", "joy", "low", best_of=1, scores=False)
    assert (record.rewrite, record.status) == ("The bus is late.", "unchanged: the rewrite was cut off")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a", "joi"), "did you mean 'joy'"),
        (("a", "joy", 1.5), "from 0 to 1"),
        (("a", "anger", "low"), "no anger-low"),
        ((["a", None], "joy"), "must be a string"),
        ((["a", "b"], ["joy"]), "1 values for 2 texts"),
        (("a" * 100_001, "joy"), "limit"),
        (("a", "joy", "high", 0), "best_of"),
    ],
)
def test_bad_input_is_refused_before_a_model_loads(rewriter_folder, arguments, message):
    rewriter = Rewriter(rewriter_folder)
    with pytest.raises(InputError, match=message):
        rewriter.rewrite(*arguments)
    assert "generator" not in vars(rewriter)


def test_a_dial_with_one_trained_end_gives_that_end(rewriter_folder):
    rewriter = Rewriter(rewriter_folder)
    assert (rewriter.style_for("anger", 0.6).intensity, rewriter.style_for("joy", 0.6).intensity) == (1, 0.6)


def test_the_units_of_a_long_text_share_its_room(rewriter_folder):
    rewriter, text = Rewriter(rewriter_folder), " ".join(tiny.SENTENCES[:12])
    assert len(rewriter.rewrite(text, "joy", "low", best_of=1)) > len(text) + 20
    assert len(rewriter.rewrite(text, "joy", "low", best_of=1, max_chars=len(text) + 20)) <= len(text) + 20


@pytest.mark.parametrize(
    ("opening", "expected"),
    [('"I am back," she said.', "Sadly, nothing had changed."), ("I told her so.", "I was sad nothing had changed.")],
)
def test_no_narrator_steps_into_a_document_that_has_none(opening, expected, monkeypatch):
    offered = {"Nothing had changed.": ["I was sad nothing had changed.", "Sadly, nothing had changed."]}

    def rank(self, rows, *_, **__):
        return {g: list(map(Choice, offered.get(g.text, [g.text]))) for row in rows for g in row.goals}

    monkeypatch.setattr(Rewriter, "_rank", rank)
    document, _ = Rewriter().rewrite_document(f"{opening}\n\nNothing had changed.", "sadness")
    assert document == f"{opening}\n\n{expected}"
