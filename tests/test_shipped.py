"""The shipped weights, on their real base models."""

import json
from pathlib import Path

import pytest
from plain import rewrite_with_export

from emorl import Rewriter
from emorl.cli.main import main
from emorl.models.saved import SHIPPED
from emorl.styles import PAIRS

TEXTS = ["Marisol opened the letter at 7:40.", "I was pleased to hear about the meeting.", "We are moving next week."]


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


def test_an_export_gives_the_same_text_in_plain_peft(rewriter, tmp_path):
    assert main(["export", "joy-high", str(tmp_path)]) == 0
    assert rewrite_with_export(tmp_path, TEXTS, "facebook/bart-base") == rewriter.rewrite(TEXTS, "joy", best_of=1)


def test_the_quickstart_trains_and_its_folder_opens(tmp_path, capsys):
    recipe = Path(__file__).parents[1] / "recipes/quickstart/train.yaml"
    small = ["--max_steps=2", "--save_steps=2", "--per_device_train_batch_size=8", "--eval_rows=2", "--bf16=false"]
    assert main(["train", str(recipe), "--output_dir", str(tmp_path), *small]) == 0
    assert "at step 2" in capsys.readouterr().out
    assert (tmp_path / "checkpoint-2/adapter_model.safetensors").is_file()
    assert Rewriter.from_pretrained(tmp_path).rewrite(TEXTS[2], "joy", best_of=1) != TEXTS[2]
