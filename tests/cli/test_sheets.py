"""Workbooks, and going on with a table that is partly filled."""

import csv
import datetime
import json

import openpyxl
import pytest
from conftest import write_csv

from emorl import Rewriter
from emorl.cli import columns, streams
from emorl.cli.main import main
from emorl.data.table_files import read_table
from emorl.inference.rows import Rewrite

TEXTS = ["We left.", "=1+1 is all that I know.", "It rained.", "They won.", "She sang."]


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The texts given to a rewriter that shouts, and that is interrupted at the first `Stop`."""
    texts_seen = []

    def shout(self, texts, *_, **__):
        stops = "Stop." in texts and "Stop." not in texts_seen
        texts_seen.extend(texts)
        if stops:
            raise KeyboardInterrupt
        return [Rewrite(text, text.upper(), "ok", "joy-high") for text in texts]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Rewriter, "rewrite_records", shout)
    monkeypatch.setattr(streams, "ROWS_A_CORE", 2)
    for module in (streams, columns):
        monkeypatch.setattr(module, "core_count", lambda: 1)
    return texts_seen


def rewrite(source, output, *more):
    return main(["rewrite", "--emotion", "joy", "--input", source, "--output", output, *more])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_a_workbook_keeps_its_sheets_titles_types_and_formulas(asked, tmp_path):
    day = datetime.datetime(2020, 2, 1)
    lines = [["Act one"], [], ["Id", " TEXT", "When", "Sum"], ["007", "We left.", day, "=1+1"], [], ["NA", 42]]
    workbook("in.XLSX", notes=[["Keep me"]], lines=lines)
    assert rewrite("in.XLSX", "out.xlsx") == 0
    book = openpyxl.load_workbook("out.xlsx")
    rows = [list(row) for row in book["lines"].values]
    assert book["notes"]["A1"].value == "Keep me" and rows[0][0] == "Act one" and rows[2][4:] == ["rewrite", "status"]
    assert rows[3] == ["007", "We left.", day, "=1+1", "WE LEFT.", "ok"] and rows[5][:2] == ["NA", 42]
    assert rewrite("in.XLSX", "out.jsonl") == 0
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["When"] == "2020-02-01"


def test_text_never_becomes_a_formula(asked, tmp_path):
    row = {"text": TEXTS[1], "note": "@me\x01", "change": "-5", "error": "#N/A"}
    (tmp_path / "in.jsonl").write_text(json.dumps(row))
    assert rewrite("in.jsonl", "out.xlsx") == rewrite("in.jsonl", "out.csv") == 0
    assert {cell.data_type for cell in openpyxl.load_workbook("out.xlsx").active[2]} == {"s"}
    assert list(read_table(tmp_path / "out.xlsx", "text").rows[0].values())[:5] == [*row.values(), TEXTS[1].upper()]
    (_, cells) = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert cells[:5] == [f"'{TEXTS[1]}", "'@me\x01", "-5", "#N/A", f"'{TEXTS[1].upper()}"]


@pytest.mark.parametrize("output", ["out.csv", "out.jsonl", "out.xlsx"])
def test_an_interrupted_run_goes_on_and_ends_as_an_unbroken_one(asked, tmp_path, output):
    texts = [*TEXTS, "Stop.", "Go on."]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"id": f"0{n}", "text": t}) for n, t in enumerate(texts)))
    assert rewrite("in.jsonl", output) == 130
    assert rewrite("in.jsonl", output, "--resume") == 0
    assert asked[6:] == texts[4:]
    assert rewrite("in.jsonl", f"whole-{output}") == 0
    assert read_table(tmp_path / output, "text").rows == read_table(tmp_path / f"whole-{output}", "text").rows


def test_only_the_empty_cells_of_an_edited_sheet_are_filled_even_if_it_is_interrupted(asked, tmp_path):
    rows = [["text", "Rewrite", "note"], ["We left.", "Mine", "a"], *([t, " ", "b"] for t in [*TEXTS[2:], "Stop."])]
    sheet = write_csv(tmp_path / "edited.csv", rows)
    for code, expected in ((130, ["Mine", "IT RAINED.", "THEY WON.", " ", " "]), (0, None)):
        assert rewrite(sheet, sheet, "--resume") == code
        found = read_table(tmp_path / "edited.csv", "text").read("rewrite", str)
        assert found == (expected or ["Mine", "IT RAINED.", "THEY WON.", "SHE SANG.", "STOP."])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["two.xlsx", "out.csv"], "in the sheets a, b; choose with --sheet"),
        (["two.xlsx", "out.csv", "--sheet", "b"], "line 3"),
        (["fake.xlsx", "out.csv"], "not an .xlsx workbook"),
        (["long.csv", "out.csv"], "line 2: longer than the limit"),
        (["wide.csv", "out.xlsx"], ".xlsx holds 32,767"),
        (["wide.csv", "other.csv", "--resume"], "line 2: the text is not that of wide.csv"),
        (["other.csv", "out.csv"], "add --resume"),
    ],
)
def test_a_bad_file_is_refused_before_any_work(asked, tmp_path, capsys, arguments, message):
    workbook("two.xlsx", a=[["text"], ["Hi."]], b=[["text", "emotion"], ["Hi.", "joy"], ["Ho.", "rage"]])
    (tmp_path / "fake.xlsx").write_text("text\nHi.")
    (tmp_path / "long.csv").write_text("text\n" + "a" * 2_000_000)
    (tmp_path / "wide.csv").write_text("text,note\nHi.," + "a" * 200_000)
    (tmp_path / "other.csv").write_text("text,rewrite\nHo.,")
    assert rewrite(*arguments) == 2
    assert message in capsys.readouterr().err and not asked and not list(tmp_path.glob("out.*"))


def test_resuming_spares_a_users_own_status_column_and_redoes_a_row_that_was_cut_short(asked, tmp_path, capsys):
    tickets = write_csv(tmp_path / "tickets.csv", [["text", "status"], ["We left.", "open"]])
    assert rewrite(tickets, tickets, "--resume") == 2 and "rename or remove it\n" in capsys.readouterr().err
    (tmp_path / "in.csv").write_text("text\nWe left.\n")
    (tmp_path / "out.csv").write_text("text,rewrite,status\nWe left.,WE LE")
    assert rewrite("in.csv", "out.csv", "--resume") == 0
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "We left.,WE LEFT.,ok"
    (tmp_path / "out.csv").write_text("text,rewrite,status\nWe left.,Mine\n")
    assert rewrite("in.csv", "out.csv", "--resume") == 0 and "Mine" in (tmp_path / "out.csv").read_text()


def test_a_merged_row_is_passed_and_a_target_with_no_value_yet_is_refused(asked, capsys):
    workbook("in.xlsx", lines=[["text"], ["Act two"], ["We left."]], formula=[["text", "emotion"], ["Hi.", "=A9"]])
    book = openpyxl.load_workbook("in.xlsx")
    book["lines"].merge_cells("A2:C2")
    book.save("in.xlsx")
    assert rewrite("in.xlsx", "out.xlsx", "--sheet", "lines") == 0
    assert openpyxl.load_workbook("out.xlsx")["lines"]["D3"].value == "WE LEFT."
    assert rewrite("in.xlsx", "out.csv", "--sheet", "formula") == 2
    assert "line 2: emotion is a formula with no value" in capsys.readouterr().err
