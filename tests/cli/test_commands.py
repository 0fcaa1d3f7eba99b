import csv
import io
import json
import os
import subprocess
import sys

import pytest
import tiny

from emorl import Rewriter
from emorl.cli import streams
from emorl.cli.main import main

pytestmark = pytest.mark.parametrize("base", ["bart"], indirect=True)
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from emorl.cli.main import main; sys.exit(main())"


@pytest.fixture
def rewrite(rewriter_folder, tmp_path, monkeypatch):
    """The start of a command, to be run in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return ["rewrite", "--model", str(rewriter_folder), "--best-of", "1"]


def test_a_table_keeps_its_rows_and_columns_and_sets_the_target_by_row(rewrite, rewriter_folder, tmp_path):
    (tmp_path / "in.csv").write_text(
        "id;Line;Emotion;intensity\n007;The bus is late.;Anger;\nNA;;;\n3;Our team left early.;;0,2\n"
    )
    assert main([*rewrite, "--input", "in.csv", "--output", "out.csv", "--column", "line", "--emotion", "joy"]) == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines(), delimiter=";"))
    assert list(rows[0]) == ["id", "Line", "Emotion", "intensity", "rewrite", "status"]
    assert [row["id"] for row in rows] == ["007", "NA", "3"]
    texts = ["The bus is late.", "", "Our team left early."]
    expected = Rewriter(rewriter_folder).rewrite(texts, ["anger", "joy", "joy"], [1, 1, 0], best_of=1)
    assert [row["rewrite"] for row in rows] == expected
    assert [row["status"] for row in rows[1:]] == ["unchanged: no words to rewrite", "ok"]


def test_lines_documents_and_all_styles(rewrite, rewriter_folder, tmp_path, capsys, monkeypatch):
    expected = Rewriter(rewriter_folder).rewrite("The bus is late.", "joy", "low", best_of=1)
    target = ["--emotion", "joy", "--intensity", "low"]
    capsys.readouterr()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"The bus is late.\r\n\nThe bus is late.")))
    assert main([*rewrite, "--input", "-", *target]) == 0
    assert tuple(capsys.readouterr()) == (f"{expected}\n\n{expected}\n", "")
    (tmp_path / "in.md").write_bytes(b"# Notes\r\n\r\n- The bus is late.\r\n")
    assert main([*rewrite, "--input", "in.md", "--output", "out.md", *target]) == 0
    assert (tmp_path / "out.md").read_bytes().decode() == f"# Notes\r\n\r\n- {expected}\r\n"
    assert main([*rewrite, "The bus is late.", "--all"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split(maxsplit=2) == ["joy", "low", expected]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Hi there."], "no emotion is given"),
        (["Hi there.", "--emotion", "joy", "--intensity", "loud"], "'loud'"),
        (["--input", "in.csv"], "in.csv, line 3: unknown emotion 'rage'"),
        (["--input", "in.csv", "--output", "in.csv"], "in.csv exists"),
        (["--input", "in.csv", "--output", "nowhere/out.csv"], "cannot write"),
        (["--input", "missing.csv"], "cannot read missing.csv"),
    ],
)
def test_bad_input_exits_with_2_and_one_line_before_torch_is_imported(rewrite, tmp_path, arguments, message):
    (tmp_path / "in.csv").write_text("text,emotion\nHi.,joy\nHo.,rage\n")
    result = subprocess.run([sys.executable, "-c", WITHOUT_TORCH, *rewrite, *arguments], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_a_converted_model_rewrites_without_torch_and_answers_each_line_as_it_comes(rewrite, rewriter_folder, tmp_path):
    expected = Rewriter(rewriter_folder).rewrite(tiny.SENTENCES[:3], "joy", best_of=1)
    command = [sys.executable, "-c", WITHOUT_TORCH, *rewrite, "--input", "-", "--emotion", "joy"]
    # ONNX Runtime would keep an identifier for its usage reports under this home.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, env={**environment, "HOME": str(tmp_path)}) as process:
        for text, rewritten in zip(tiny.SENTENCES, expected, strict=False):
            print(text, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{rewritten}\n"
    assert process.returncode == 0 and not list(tmp_path.iterdir())


@pytest.mark.parametrize("output", ["out.csv", "in.csv"])
def test_an_interrupted_run_keeps_its_finished_rows_or_the_file_that_it_would_replace(
    rewrite, tmp_path, monkeypatch, output
):
    content = "\n".join(["text", *tiny.SENTENCES[:5]])
    (tmp_path / "in.csv").write_text(content)
    monkeypatch.setattr(streams, "ROWS_A_CORE", 2)
    monkeypatch.setattr(streams, "core_count", lambda: 1)
    command, real = (
        [*rewrite, "--input", "in.csv", "--emotion", "joy", "--overwrite", "--output"],
        Rewriter.rewrite_records,
    )
    assert main([*command, "whole.csv"]) == 0
    whole = (tmp_path / "whole.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in whole] == content.splitlines()

    def stopped_at_the_last_row(self, texts, *arguments, **options):
        if tiny.SENTENCES[4] in texts:
            raise KeyboardInterrupt
        return real(self, texts, *arguments, **options)

    monkeypatch.setattr(Rewriter, "rewrite_records", stopped_at_the_last_row)
    assert main([*command, output]) == 130
    assert (tmp_path / output).read_text().splitlines() == (whole[:5] if output == "out.csv" else content.splitlines())


def test_a_bad_last_row_is_refused_before_anything_is_written(rewrite, tmp_path, capsys):
    (tmp_path / "in.csv").write_text("text,emotion\n" + "Hi.,joy\n" * 9999 + "Ho.,rage\n")
    assert main([*rewrite, "--input", "in.csv", "--output", "out.csv"]) == 2
    assert "line 10001" in capsys.readouterr().err and not (tmp_path / "out.csv").exists()


def test_score_adds_its_columns(base, reward_models, tmp_path, capsys):
    (tmp_path / "in.jsonl").write_text('{"n": 1, "text": "We left happy."}\n{"text": ""}\n')
    capsys.readouterr()
    assert main(["score", "--input", str(tmp_path / "in.jsonl"), "--scorer", reward_models["scorer"]]) == 0
    scored, blank = map(json.loads, capsys.readouterr().out.splitlines())
    assert list(scored) == ["n", "text", "p_anger", "p_joy", "p_neutral", "intensity_anger", "intensity_joy"]
    assert scored["p_joy"] > 0.5 and blank["p_joy"] == 0


def test_data_shows_licences_and_writes_splits(base, tmp_path, capsys):
    assert main(["data", "list"]) == 0
    assert "do not redistribute" in capsys.readouterr().out
    assert main(["data", "get", "demo-sources", "--output", str(tmp_path)]) == 0
    assert "model-written" in capsys.readouterr().out
    assert len((tmp_path / "dev.jsonl").read_text().splitlines()) == 47
