import csv
import json

import pytest
from conftest import write_csv

from emorl.cli.main import main
from emorl.evaluation.ratings import agreement

HEADER = ["text", "emotion", "intensity", "rewrite"]


@pytest.fixture
def systems(tmp_path):
    def rows(mark):
        return [[f"=Line {n}", "joy", end, f"{n} {mark} {len(end)}"] for n in range(12) for end in ("low", "high")]

    return [write_csv(tmp_path / f"{name}.csv", [HEADER, *rows(mark)]) for name, mark in (("ours", "a"), ("old", "b"))]


def test_a_blind_sheet_comes_back_as_table_8(systems, tmp_path, capsys):
    assert main(["rate", "sheet", *systems, "--sources", "8"]) == 0
    printed = capsys.readouterr().out
    header, *rows = csv.reader(printed.splitlines())
    assert len(rows) == 8 * 4 and not any(hint in printed for hint in ("ours", "old", "low", "high", ",=Line"))
    assert len({row[3][-3:] for row in rows[::4]}) > 1  # no system or end always comes first

    def filled(name, shift):
        answers = [[*row[:4], 4 if " a " in row[3] else 2, 5, "", int(row[3][-1]) * 20 + shift] for row in rows]
        return write_csv(tmp_path / name, [header, *sorted(answers)])

    assert main(["rate", "results", *systems, "--sheets", filled("1.csv", 0), filled("2.csv", 10), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    ours, old = figures["systems"].values()
    assert ours["joy-high"] == {"rated": 8, "meaning": 4, "grammar": 5, "transfer": None, "intensity": 85}
    assert (old["joy-low"]["meaning"], old["joy-low"]["intensity"]) == (2, 65)
    assert figures["agreement"]["meaning"] == 1 > figures["agreement"]["intensity"] > 0

    assert main(["rate", "results", *systems, "--sheets", filled("3.csv", 50)]) == 2
    assert "intensity must be a number from 0 to 100" in capsys.readouterr().err


def test_agreement_is_krippendorffs_interval_alpha():
    # Differences within items: 0, 1 and 0, so the observed disagreement is 2/6.
    raters = [{item: {"meaning": n} for item, n in zip("abcd", own, strict=False)} for own in ([1, 2, 4, 5], [1, 3, 4])]
    values = [1, 2, 4, 1, 3, 4]
    expected = sum((a - b) ** 2 for a in values for b in values) / 30
    assert agreement(raters, "meaning") == pytest.approx(1 - (2 / 6) / expected)
