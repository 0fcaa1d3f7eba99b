"""Data sets built from several corpora: what the scorer learns from, and what RL rewrites."""

import re
from collections import defaultdict
from itertools import zip_longest

from emorl.data.cleaning import clean_tweet, is_tagged
from emorl.data.corpora import READERS
from emorl.data.demos import read_grave, read_style_examples
from emorl.data.splits import Row, Splits, remove_overlaps, stable_hash, take, without
from emorl.styles import CLASSES, EMOTIONS

LABELLED_CORPORA = ("emotion-stimulus", "tales-full", "dailydialog")
SOURCE_CORPORA = (*LABELLED_CORPORA, "novels", "story-cloze", "ppf")

# Caps for each corpus and class, so that neither neutral text nor DailyDialog's polite "joy" swamps the rest.
_CLASS_CAP = {"train": 450, "dev": 40, "test": 80}
_NEUTRAL_CAP = {"train": 700, "dev": 60, "test": 160}
_SOURCES_A_CORPUS = {"train": 1500, "dev": 52, "test": 52}
_CLEAR_INTENSITY = 0.55


def intensity(handles: str = "name", keep_tagged: bool = False) -> Splits:
    """Tweets cleaned as in the paper. `keep_tagged` keeps, in train only, those that it drops.

    The published train set was scored apart from dev and test, so two thirds of dev join it.
    """
    splits: Splits = {"train": [], "dev": [], "test": []}
    for published, rows in READERS["semeval2018-ei-reg"]().items():
        for row in rows:
            tagged = is_tagged(row["text"])
            split = "train" if published == "dev" and (tagged or stable_hash(row["text"]) % 3) else published
            if not tagged or (keep_tagged and split == "train"):
                splits[split].append({**row, "text": clean_tweet(row["text"], handles)})
    return remove_overlaps(splits)


def clear_emotion(intensities: dict[str, float]) -> str | None:
    """A tweet's class: the one emotion that it was rated clearly for."""
    clear = [emotion for emotion, value in intensities.items() if value >= _CLEAR_INTENSITY]
    return clear[0] if len(clear) == 1 else None


def intensities_by_text(rows: list[Row]) -> dict[str, dict[str, float]]:
    ratings: dict[str, dict[str, float]] = defaultdict(dict)
    for row in rows:
        ratings[row["text"]][row["emotion"]] = row["intensity"]
    return ratings


def emotions(handles: str = "name") -> Splits:
    """Sentences that people labelled with one of the four emotions or none."""
    corpora = {name: READERS[name]() for name in LABELLED_CORPORA}
    corpora["semeval2018-ei-reg"] = {
        split: [{"text": text, "emotion": clear_emotion(rated)} for text, rated in intensities_by_text(rows).items()]
        for split, rows in intensity(handles).items()
    }
    splits: Splits = {split: [] for split in _CLASS_CAP}
    for split, chosen in splits.items():
        for name, corpus in corpora.items():
            for emotion in CLASSES:
                rows = [r for r in corpus[split] if r["emotion"] == emotion and 3 <= len(r["text"].split()) <= 40]
                cap = (_NEUTRAL_CAP if emotion == "neutral" else _CLASS_CAP)[split]
                chosen += [{**row, "corpus": name} for row in take(rows, cap)]
    return remove_overlaps(splits)


def sentiment() -> Splits:
    """TweetEval's dev and test tweets, with the SemEval tweets that its training set was drawn from."""
    splits = {**READERS["semeval2017-sentiment"](), **READERS["tweeteval-sentiment"]()}
    return {
        split: [
            {**row, "text": re.sub(r"https?://\S+", "", clean_tweet(row["text"], "remove")).strip()} for row in rows
        ]
        for split, rows in splits.items()
    }


def grave() -> Splits:
    """The model-written posts. Real complaints with no alarming word join train, to show what is everyday."""
    splits, alarming = (
        read_grave(),
        re.compile(r"di(?:e|ed|es)\b|dying|dea[dt]|kill|suic|funeral|cancer|\brip\b|li[fv]e", re.I),
    )
    harmless = [row for row in READERS["ppf"]()["train"] if not alarming.search(row["text"])]
    splits["train"] += [{"text": row["text"], "topic": "everyday"} for row in take(harmless, 500)]
    return splits


def surprise() -> Splits:
    """Sentences that people labelled as surprise or as something else, and model-written examples."""
    corpora = [READERS[name]() for name in LABELLED_CORPORA]
    splits: Splits = {}
    for split, cap in {"train": 200, "dev": 20, "test": 40}.items():
        splits[split] = []
        for corpus in corpora:
            rows = [row for row in corpus[split] if row["emotion"] and 4 <= len(row["text"].split()) <= 30]
            # The other emotions are named, so that the scorer cannot pass any strong feeling as surprise.
            for emotion, share in {"surprise": 1, "neutral": 1, **dict.fromkeys(EMOTIONS, 0.25)}.items():
                own = take([row for row in rows if row["emotion"] == emotion], round(cap * share))
                splits[split] += [{"text": row["text"], "emotion": emotion, "rewrite": None} for row in own]
    splits["train"] += read_style_examples("surprise")
    return remove_overlaps(splits)


def yelp_styles() -> Splits:
    """A sample of Yelp's negative and positive sentences, and model-written examples."""
    corpus, splits = READERS["yelp"](), {}
    # The corpus comes without its training split, so its dev sentences are trained on, and its test ones held out.
    for split, published, count in (("train", "dev", 4000), ("dev", "test", 400)):
        rows = take([row for row in corpus[published] if len(row["text"].split()) >= 5], count)
        splits[split] = [{"text": row["text"], "emotion": row["sentiment"], "rewrite": None} for row in rows]
    splits["train"] += read_style_examples("negative", "positive")
    return splits


def is_whole_sentence(text: str) -> bool:
    return (
        5 <= len(text.split()) <= 30
        and re.fullmatch(r"[\"“]?[A-Z][^#@*\[]*[.!?][\"”]?", text) is not None
        and text.count('"') % 2 == 0
        and text.count("“") == text.count("”")
    )


def _alternate(groups: list[list[Row]]) -> list[Row]:
    return [row for rows in zip_longest(*groups) for row in rows if row]


def sources() -> Splits:
    """Real sentences of six kinds, in turn, so that any first rows are a fair sample.

    Labelled corpora give each emotion and none in turn. Dev and test come from each corpus's own held-out part.
    """
    corpora = {name: READERS[name]() for name in SOURCE_CORPORA}
    trained_on = [row for corpus in corpora.values() for row in corpus["train"]]
    splits: Splits = {}
    for split, count in _SOURCES_A_CORPUS.items():
        usable = [
            {"text": row["text"], "source_emotion": row.get("emotion"), "corpus": name}
            for name, corpus in corpora.items()
            for row in corpus[split]
            if is_whole_sentence(row["text"]) and (name not in LABELLED_CORPORA or row["emotion"] in CLASSES)
        ]
        groups: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in take(usable if split == "train" else without(usable, trained_on), len(usable)):
            groups[row["corpus"]][row["source_emotion"]].append(row)
        splits[split] = _alternate([_alternate(list(groups[name].values()))[:count] for name in SOURCE_CORPORA])
    return remove_overlaps(splits)
