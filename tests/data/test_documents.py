from hypothesis import given
from hypothesis import strategies as st

from emorl.data.documents import as_model_input, document_spans, replace_spans, typed_like, unit_spans

NOTES = """---
title: Not this one.
---
# Notes on it.

Mr. Vane came home. He
sat down.

- First of all.
> It was quoted and
> wrapped too.

```
code is left.
```

| a cell here. |
| --- |
"""


def rewritten(text, spans, change):
    return replace_spans(text, spans, [typed_like(text[a:b], change(as_model_input(text[a:b]))) for a, b in spans])


def test_only_markdown_prose_is_rewritten():
    expected = NOTES
    for prose in ("Mr. Vane came home. He\nsat down.", "First of all.", "It was quoted and\n> wrapped too."):
        expected = expected.replace(prose, prose.upper())
    assert rewritten(NOTES, document_spans(NOTES, markdown=True), str.upper) == expected


def test_a_novel_keeps_its_headings_and_line_endings():
    text = "CHAPTER I.\r\nThe Mill\r\n\r\n"
    text += "  When the long winter was over at last, the miller sent for\r\nMary. She came.\r\n"
    sentences = [as_model_input(text[a:b]) for a, b in document_spans(text, markdown=False)]
    assert sentences == ["When the long winter was over at last, the miller sent for Mary.", "She came."]


def test_prose_with_no_break_spaces_is_found():
    text = "Maya came home. She sat down."
    assert document_spans(text.replace(" ", "\xa0"), markdown=False) == [(0, 15), (16, 29)]


def test_a_unit_is_split_only_when_long():
    assert unit_spans(" We left. It rained. ", 4) == [(1, 20)]
    text = 'We left. "It rained hard. We ran."'
    assert [text[a:b] for a, b in unit_spans(text, 4)] == ["We left.", "It rained hard.", "We ran."]


@given(
    st.lists(st.sampled_from(["A b", "é😀", ".", "? ", " ", "\n", "\r\n", "\r", "> ", "- ", "# ", '"', "\t", "\xa0"])),
    st.booleans(),
)
def test_an_echo_gives_the_text_back_byte_for_byte(pieces, markdown):
    text = "".join(pieces)
    assert rewritten(text, document_spans(text, markdown), str) == text
    assert rewritten(text, unit_spans(text, 3), str) == text
