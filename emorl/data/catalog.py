"""Every data set by name, as `datasets` objects."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emorl.data import mixtures
from emorl.data.corpora import READERS
from emorl.data.demos import read_corrections, read_demo_sources, read_demos, read_ratings, read_reframes
from emorl.data.manifest import pinned_files
from emorl.data.splits import Row, Splits, hold_out_a_tenth
from emorl.data.table_files import read_table
from emorl.data.tables import TABLE_SUFFIXES
from emorl.data.training_tables import training_rows
from emorl.errors import InputError, unknown_name

if TYPE_CHECKING:
    from datasets import DatasetDict

# Each built set with the corpora that it draws on.
BUILT: dict[str, tuple[Callable[..., Splits], tuple[str, ...]]] = {
    "demos": (read_demos, ()),
    "demo-sources": (read_demo_sources, ()),
    "plain-demos": (partial(read_demos, "plain_demos.jsonl"), ()),
    "cued-demos": (partial(read_demos, "cued_demos.jsonl"), ()),
    "ratings": (read_ratings, ()),
    "corrections": (read_corrections, ()),
    "cued-ratings": (partial(read_ratings, "cued_ratings.jsonl"), ()),
    "cued-corrections": (partial(read_corrections, "cued_ratings.jsonl"), ()),
    "later-ratings": (partial(read_ratings, "later_ratings.jsonl"), ()),
    "last-ratings": (partial(read_ratings, "last_ratings.jsonl"), ()),
    "reframe-demos": (read_reframes, ()),
    "surprise": (mixtures.surprise, mixtures.LABELLED_CORPORA),
    "yelp-styles": (mixtures.yelp_styles, ("yelp",)),
    "grave": (mixtures.grave, ("ppf",)),
    "emotions": (mixtures.emotions, (*mixtures.LABELLED_CORPORA, "semeval2018-ei-reg")),
    "intensity": (mixtures.intensity, ("semeval2018-ei-reg",)),
    "sentiment": (mixtures.sentiment, ("semeval2017-sentiment", "tweeteval-sentiment")),
    "sources": (mixtures.sources, mixtures.SOURCE_CORPORA),
}
NAMES = (*READERS, *BUILT)


def terms(name: str) -> list[str]:
    """The licence and credit of each corpus that a data set draws on."""
    if name not in NAMES:
        raise unknown_name("data set", name, NAMES)
    lines = []
    for corpus in BUILT[name][1] if name in BUILT else (name,):
        files = pinned_files(corpus)
        licences = "; ".join(dict.fromkeys(file.licence for file in files))
        credits = "; ".join(dict.fromkeys(file.credit for file in files))
        lines.append(f"{corpus}: {licences} ({credits})")
    return lines or [f"{name}: model-written or model-labelled for emorl; Apache-2.0"]


def load(name: str, **options: Any) -> DatasetDict:
    """A data set's splits, among `train`, `dev` and `test`. Downloads what the cache lacks."""
    if name not in NAMES:
        raise unknown_name("data set", name, NAMES)
    return as_datasets((BUILT[name][0] if name in BUILT else READERS[name])(**options))


def load_splits(name: str, columns: Sequence[str], **options: Any) -> DatasetDict:
    """What a stage trains on: a named data set, or a user's table split by sentence."""
    if Path(name).suffix.lower() not in TABLE_SUFFIXES:
        splits = load(name, **options)
        if missing := [column for column in columns if column not in next(iter(splits.column_names.values()))]:
            raise InputError(f"the data set {name} has no column {missing[0]!r}")
    else:
        splits = as_datasets(hold_out_a_tenth(training_rows(read_table(Path(name), columns[0]), columns)))
    if missing := [split for split in ("train", "dev") if split not in splits]:
        raise InputError(f"{name} has no {missing[0]} split; a table needs two or more different sentences")
    return splits


def load_labelled(name: str) -> Splits:
    """Rows of `text` and `emotion`, with an `intensity` or None, and a `rewrite` or None.

    In a row with a rewrite, the emotion and the intensity are the rewrite's.
    """
    optional = ("intensity", "rewrite")
    if Path(name).suffix.lower() not in TABLE_SUFFIXES:
        splits = load_splits(name, ["text", "emotion"])
        return {split: [dict.fromkeys(optional) | row for row in splits[split]] for split in ("train", "dev")}
    labelled = hold_out_a_tenth(training_rows(read_table(Path(name), "text"), ["text", "emotion"], optional))
    if not labelled["train"]:
        raise InputError(f"{name} needs two or more different sentences")
    return labelled


def graded_emotions(rows: list[Row]) -> set[str]:
    """Those that are labelled with two or more different intensities."""
    levels = Counter(emotion for emotion, level in {(r["emotion"], r["intensity"]) for r in rows} if level is not None)
    return {emotion for emotion, count in levels.items() if count > 1}


def as_datasets(splits: Splits) -> DatasetDict:
    from datasets import Dataset, DatasetDict

    return DatasetDict({name: Dataset.from_list(rows) for name, rows in splits.items() if rows})
