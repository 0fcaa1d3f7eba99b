"""The emotion paper's distant supervision: the sentences of a corpus in which the scorer is sure of an emotion."""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from accelerate import PartialState

from emorl.data.catalog import load_splits
from emorl.data.mixtures import is_whole_sentence
from emorl.data.splits import take
from emorl.errors import InputError
from emorl.files import write_json_lines
from emorl.models.saved import DISTANT_INDEX, write_index
from emorl.models.scorer import Scorer


@dataclass
class DistantConfig:
    output_dir: str
    corpus: str = "novels"
    scorer: str | None = None
    least_probability: float = 0.9
    max_rows: int | None = None  # a fixed sample of each split


def label_distantly(config: DistantConfig) -> None:
    if not PartialState().is_main_process:
        return
    scorer, folder, counts = Scorer(config.scorer), Path(config.output_dir), {}
    for split, rows in load_splits(config.corpus, ["text"]).items():
        whole = [row for row in rows.to_list() if is_whole_sentence(row["text"])]
        texts = [row["text"] for row in take(whole, config.max_rows or len(whole))]
        kept = [
            {"text": text, "emotion": emotion}
            for text, scores in zip(texts, scorer.score(texts), strict=True)
            for emotion in scorer.classes
            if emotion != "neutral" and scores[f"p_{emotion}"] >= config.least_probability
        ]
        if split == "train" and not kept:
            raise InputError(f"no sentence of {config.corpus} has an emotion at {config.least_probability} or more")
        write_json_lines(folder / f"{split}.jsonl", kept)
        counts[split] = Counter(row["emotion"] for row in kept)
        print(f"{split}: kept {len(kept):,} of {len(texts):,}", file=sys.stderr)
    write_index(folder / DISTANT_INDEX, {"counts": counts})
