import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emorl import InputError
from emorl.data.table_files import TableFile, read_table
from emorl.data.tables import table_of_lines
from emorl.data.training_tables import training_rows


def table_from(tmp_path, content, name="in.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / name, "text")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv", 'id,text\n007,"Yes, we left."\nNA,No.\n'),
        ("in.csv", '\ufeffid,text\r\n007,"Yes, we left."\r\n\r\n,\r\nNA,No.'),
        ("in.csv", "ID; Text \n007;Yes, we left.\nNA;No.\n"),
        ("IN.CSV", 'My "lines, March\n\nid,"text"\n007,"Yes, we left."\nNA,No.,\n'),
        ("in.tsv", "id\ttext\n007\tYes, we left.\nNA\tNo.\n"),
        ("in.jsonl", '{"id": "007", "text": "Yes, we left."}\n\n{"Text": "No.", "id": "NA"}\n'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    table = table_from(tmp_path, content, name)
    assert table.read("text", str) == ["Yes, we left.", "No."]
    assert table.read("id", str) == ["007", "NA"]


def test_chunks_keep_their_line_numbers_and_know_a_column_that_comes_late(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "a"}\n\n{"text": "b"}\n{"text": "c", "emotion": "joy"}\n')
    chunks = [
        (chunk.line_numbers, chunk.read("emotion", str)) for chunk in TableFile(tmp_path / "in.jsonl", "text").chunks(2)
    ]
    assert chunks == [([1, 3], ["", ""]), ([4], ["joy"])]


def test_quotation_marks_in_an_unquoted_tsv_are_text(tmp_path):
    assert table_from(tmp_path, 'text\n"Go," she said.\n', "in.tsv").read("text", str) == ['"Go," she said.']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", "id,text\n1,Yes, we left.\n", "line 2: 3 cells"),
        ("in.csv", 'title\nid,text\n1,"never closed\n2,b\n', "line 3"),
        ("in.csv", "id,body\n1,a\n", "no column 'text'"),
        ("in.csv", "text,Text\na,b\n", "more than one column"),
        ("in.csv", "text\ncafé\n".encode("cp1252"), "not UTF-8"),
        ("in.csv", "\n", "empty"),
        ("in.jsonl", '{"text": "a"}\n{"text": \n', "line 2: not valid JSON"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        table_from(tmp_path, content, name).read("text", str)


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), max_size=4))
def test_given_cells_stay_as_typed_and_generated_ones_never_become_formulas(cells):
    table = replace(table_of_lines("in.csv", cells, "text"), delimiter=",")
    rendered = table.render(".csv", {"rewrite": [f"={cell}" for cell in cells]})
    assert list(csv.reader(io.StringIO(rendered, newline="")))[1:] == [[cell, f"'={cell}"] for cell in cells]


def test_training_rows_do_not_depend_on_how_a_text_or_a_label_was_typed(tmp_path):
    (tmp_path / "in.csv").write_text("text,emotion\nJosé left.,awe\nJose\u0301\xa0left. ,Ａｗｅ.\n", encoding="utf-8")
    rows = training_rows(read_table(tmp_path / "in.csv", "text"), ["text", "emotion"])
    assert rows == [{"text": "José left.", "emotion": "awe"}] * 2


@pytest.mark.parametrize(("row", "message"), [("We left.,joy,", "rewrite is blank"), ("We left.,.,Yay.", "emotion is")])
def test_a_blank_cell_beside_a_text_is_not_trained_on(tmp_path, row, message):
    with pytest.raises(InputError, match=f"line 3: the {message}"):
        training_rows(table_from(tmp_path, f"text,emotion,rewrite\n,joy,\n{row}"), ["text", "emotion", "rewrite"])


def test_half_an_emoji_in_json_is_named_by_its_line(tmp_path):
    with pytest.raises(InputError, match=r"line 2: .* not valid Unicode"):
        table_from(tmp_path, '{"text": "\\ud83d\\ude00"}\n{"text": "Hi.", "note": "\\ud83d"}', "in.jsonl")
