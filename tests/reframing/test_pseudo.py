import json

import numpy as np
import pytest
import tiny
from conftest import write_csv

from emorl.cli.main import main
from emorl.data.corpora import READERS
from emorl.reframing.pseudo import nearest_pairs, sampled_pairs

ENDINGS = {"negative": " furious.", "neutral": ".", "positive": " happy."}
REVIEWS = [
    {"text": text[:-1] + ENDINGS[side], "sentiment": side}
    for text in tiny.SENTENCES[:20]
    for side in ("negative", "positive")
]


@pytest.fixture(scope="module")
def filters(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("filters")
    settings = {
        "stage": "filter",
        "base_model": tiny.save_model("bert", folder / "bert"),
        "lora_rank": 4,
        "bf16": False,
    }
    settings |= {"max_steps": 300, "learning_rate": 1e-2, "train_sampling_strategy": "random"}
    labelled = [[text[:-1] + ending, side] for text in tiny.SENTENCES for side, ending in ENDINGS.items()]
    # Only the second text tells the score, so a filter that read the first alone would fail.
    rated = [[a, b, 5 * ("door" in b)] for a in tiny.SENTENCES[:20] for b in (row["text"] for row in REVIEWS[1::2])]
    tables = {"sentiment": [["text", "sentiment"], *labelled], "similarity": [["text", "other", "similarity"], *rated]}
    return {
        label: train({**settings, "label": label, "dataset": write_csv(folder / f"{label}.csv", rows)})
        for label, rows in tables.items()
    }


def build(name, filter, folder, *options):
    assert main(["data", "build", name, "--filter", str(filter), "--output", str(folder / "out"), *options]) == 0
    return [json.loads(line) for line in (folder / "out" / "train.jsonl").read_text().splitlines()]


def test_paraphrases_are_kept_only_if_they_rise_one_step(filters, tmp_path, monkeypatch):
    ends = list(ENDINGS.values())
    rows = [{"text": f"The bus is late{a}", "reference": f"The bus is late{b}"} for a in ends for b in ends]
    monkeypatch.setitem(READERS, "mscoco-pairs", lambda: {"dev": rows})
    assert json.loads((filters["sentiment"] / "dev_scores.json").read_text())["accuracy"] == 1
    assert build("built-mscoco", filters["sentiment"], tmp_path) == [rows[1], rows[5]]


def test_sampled_reviews_are_kept_only_if_they_are_similar(filters, tmp_path, monkeypatch):
    monkeypatch.setitem(READERS, "yelp", lambda: {"dev": REVIEWS})
    sampled = list(sampled_pairs(REVIEWS, 0.25))
    assert len(set(sampled)) == 20 * 5 and all("furious" in a and "happy" in b for a, b in sampled)
    built = build("built-yelp", filters["similarity"], tmp_path, "--sample", "0.25")
    kept, similar = {(row["text"], row["reference"]) for row in built}, {pair for pair in sampled if "door" in pair[1]}
    assert len(kept ^ similar) < len(similar) / 4 and all(row["similarity"] > 3 for row in built)


def test_the_shortlist_has_the_nearest_opposites():
    angles = {"cold soup": 0.0, "rude staff": 1.0, "no parking": 3.0, "hot soup": 0.2, "kind staff": 1.1}
    reviews = [{"text": text, "sentiment": "negative" if n < 3 else "positive"} for n, text in enumerate(angles)]

    def embed(texts):
        return np.array([[np.cos(angles[text]), np.sin(angles[text])] for text in texts])

    assert nearest_pairs(reviews, embed, 2) == [("rude staff", "kind staff"), ("cold soup", "hot soup")]


def test_the_wrong_filter_is_refused(filters, tmp_path, capsys):
    assert main(["data", "build", "built-yelp", "--filter", str(filters["sentiment"]), "--output", str(tmp_path)]) == 2
    assert "similarity_filter" in capsys.readouterr().err
