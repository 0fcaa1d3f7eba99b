"""A reader for each public corpus in the manifest."""

import csv
import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterable

from emorl.data.cleaning import decode_escapes, detokenize
from emorl.data.manifest import PinnedFile, pinned_files
from emorl.data.sentences import split_sentences
from emorl.data.splits import Row, Splits, distinct, remove_overlaps, split_by_text, without
from emorl.styles import SENTIMENTS, STRATEGIES

_HELD_OUT_NOVELS = {"980.txt": "dev", "434.txt": "dev", "64317-0.txt": "test", "1874.txt": "test"}


def _lines(text: str) -> list[str]:
    # str.splitlines would also split at the odd separators inside some tweets.
    return text.removesuffix("\n").split("\n")


def _tab_rows(file: PinnedFile) -> list[list[str]]:
    return [line.split("\t") for line in _lines(file.read_text())]


def _csv_rows(text: str) -> Iterable[Row]:
    return csv.DictReader(io.StringIO(text))


def _split_of(file: PinnedFile) -> str:
    return "train" if "train" in file.name else "dev" if re.search("dev|val", file.name) else "test"


def _by_file(
    dataset: str, read: Callable[[PinnedFile], Iterable[Row]], split_of: Callable[[PinnedFile], str] = _split_of
) -> Splits:
    splits: Splits = {}
    for file in pinned_files(dataset):
        splits.setdefault(split_of(file), []).extend(read(file))
    return splits


def _all_rows(dataset: str, read: Callable[[PinnedFile], Iterable[Row]]) -> list[Row]:
    return [row for file in pinned_files(dataset) for row in read(file)]


def semeval2018_ei_reg() -> Splits:
    def read(file: PinnedFile) -> Iterable[Row]:
        for identifier, tweet, emotion, score in _tab_rows(file)[1:]:
            if "mystery" not in identifier:  # these have a dummy score
                yield {"text": tweet, "emotion": emotion, "intensity": float(score)}

    return remove_overlaps(_by_file("semeval2018-ei-reg", read))


def emotion_stimulus() -> Splits:
    names = {"happy": "joy", "sad": "sadness"}

    def read(file: PinnedFile) -> Iterable[Row]:
        for row in _csv_rows(file.read_text()):
            yield {"text": detokenize(row["Text"]), "emotion": names.get(row["Emotion"], row["Emotion"])}

    return split_by_text(_all_rows("emotion-stimulus", read))


def tales_high_agreement() -> Splits:
    names = {"2": "anger-or-disgust", "3": "fear", "4": "joy", "6": "sadness", "7": "surprise"}

    def read(file: PinnedFile) -> Iterable[Row]:
        for code, text in re.findall(r"^\d+@(\d)@(.+)$", file.read_text(), re.MULTILINE):
            yield {"text": text.strip(), "emotion": names[code]}

    return split_by_text(_all_rows("tales-high-agreement", read))


def tales_full() -> Splits:
    """`emotion` is None where the two annotators disagree, or where they find a mood but no emotion."""
    names = {"A": "anger", "D": "disgust", "F": "fear", "H": "joy", "Sa": "sadness", "Su": "surprise", "N": "neutral"}

    def read(file: PinnedFile) -> Iterable[Row]:
        for _, emotions, moods, text in _tab_rows(file):
            first, second = emotions.split(":")
            agreed = first == second and (first != "N" or moods == "N:N")
            yield {"text": text.strip(), "emotion": names[first.rstrip("+-")] if agreed else None}

    return split_by_text(_all_rows("tales-full", read))


def dailydialog() -> Splits:
    names = ("neutral", "anger", "disgust", "fear", "joy", "sadness", "surprise")

    def read(file: PinnedFile) -> Iterable[Row]:
        split = file.name.removesuffix(".zip")
        with zipfile.ZipFile(io.BytesIO(file.read())) as archive:
            dialogues = _lines(archive.read(f"{split}/dialogues_{split}.txt").decode())
            labels = _lines(archive.read(f"{split}/dialogues_emotion_{split}.txt").decode())
        for dialogue, codes in zip(dialogues, map(str.split, labels), strict=True):
            turns = dialogue.split("__eou__")[:-1]
            if len(turns) == len(codes):  # one training dialogue lacks a label
                for turn, code in zip(turns, codes, strict=True):
                    yield {"text": detokenize(turn), "emotion": names[int(code)]}

    return remove_overlaps(_by_file("dailydialog", read))


def novels() -> Splits:
    """Sentences, split by book."""

    def read(file: PinnedFile) -> Iterable[Row]:
        book = re.split(r"\*\*\* ?START OF.*", file.read_text(), maxsplit=1)[1]
        book = re.split(r"\*\*\* ?END OF|\nEnd of (?:the )?Project Gutenberg", book, maxsplit=1)[0]
        paragraphs = [" ".join(paragraph.replace("_", "").split()) for paragraph in re.split(r"\n\s*\n", book)]
        # The front matter ends at the first long paragraph of prose.
        start = next(i for i, text in enumerate(paragraphs) if len(re.findall(r"\b[a-z]+, [a-z]", text)) > 1)
        for paragraph in paragraphs[start:]:
            for sentence in split_sentences(paragraph):
                yield {"text": sentence, "book": file.repo.partition("/")[2]}

    return remove_overlaps(_by_file("novels", read, lambda file: _HELD_OUT_NOVELS.get(file.name, "train")))


def story_cloze() -> Splits:
    """The sentences of each story with its right ending, split by sentence."""

    def read(file: PinnedFile) -> Iterable[Row]:
        for row in _csv_rows(file.read_text()):
            ending = f"RandomFifthSentenceQuiz{row['AnswerRightEnding']}"
            for column in (*(f"InputSentence{n}" for n in range(1, 5)), ending):
                yield {"text": row[column]}

    return split_by_text(_all_rows("story-cloze", read))


def ppf() -> Splits:
    def read(file: PinnedFile) -> Iterable[Row]:
        for row in _csv_rows(file.read_text()):
            strategies = [name for name in STRATEGIES if f"'{name}'" in row["strategy"]]
            yield {"text": row["original_text"], "reference": row["reframed_text"], "strategies": strategies}

    return remove_overlaps(_by_file("ppf", read))


def paranmt_sample() -> Splits:
    sides = {file.name.split("-")[1]: _lines(file.read_text()) for file in pinned_files("paranmt-sample")}
    pairs = zip(sides["ref"], sides["para"], strict=True)
    return split_by_text({"text": detokenize(text), "reference": detokenize(other)} for text, other in pairs)


def paraphrase_pairs(dataset: str) -> Splits:
    def read(file: PinnedFile) -> Iterable[Row]:
        for row in _csv_rows(gzip.decompress(file.read()).decode()):
            yield {"text": row["source"], "reference": row["target"]}

    return remove_overlaps(_by_file(dataset, read))


def pseudo_pairs(dataset: str) -> Splits:
    def read(file: PinnedFile) -> Iterable[Row]:
        for row in _csv_rows(file.read_text()):
            yield {"text": row["input"], "reference": row["reference"]}

    return remove_overlaps(remove_overlaps(_by_file(dataset, read)), ("reference",))


def _yelp_sentiment(file: PinnedFile) -> str:
    return "positive" if file.name.endswith("1") else "negative"


def yelp_references() -> Splits:
    def read(file: PinnedFile) -> Iterable[Row]:
        for text, *_, reference in _tab_rows(file):
            yield {"text": text, "reference": reference, "sentiment": _yelp_sentiment(file)}

    return {"test": _all_rows("yelp-references", read)}


def yelp() -> Splits:
    def read(file: PinnedFile) -> Iterable[Row]:
        return ({"text": line, "sentiment": _yelp_sentiment(file)} for line in _lines(file.read_text()))

    references = yelp_references()["test"]
    return {name: without(rows, references) for name, rows in remove_overlaps(_by_file("yelp", read)).items()}


def stsb() -> Splits:
    def read(file: PinnedFile) -> Iterable[Row]:
        for text, other, score in csv.reader(io.StringIO(file.read_text())):
            yield {"text": text, "other": other, "similarity": float(score)}

    return remove_overlaps(_by_file("stsb", read), ("text", "other"))


def tweeteval_sentiment() -> Splits:
    files = {file.name: _lines(file.read_text()) for file in pinned_files("tweeteval-sentiment")}
    return {
        split: [
            {"text": decode_escapes(text), "sentiment": SENTIMENTS[int(label)]}
            for text, label in zip(files[f"{stem}_text.txt"], files[f"{stem}_labels.txt"], strict=True)
        ]
        for split, stem in (("dev", "val"), ("test", "test"))
    }


def semeval2017_sentiment() -> Splits:
    """Training tweets for TweetEval, whose own dev and test tweets are left out."""

    def read(file: PinnedFile) -> Iterable[Row]:
        return ({"text": decode_escapes(row[2]), "sentiment": row[1]} for row in _tab_rows(file))

    held_out = [row for rows in tweeteval_sentiment().values() for row in rows]
    return {"train": without(distinct(_all_rows("semeval2017-sentiment", read)), held_out)}


def cola() -> Splits:
    def read(file: PinnedFile) -> Iterable[Row]:
        return ({"text": text, "acceptable": label == "1"} for _, label, _, text in _tab_rows(file))

    return remove_overlaps(_by_file("cola", read))


READERS: dict[str, Callable[[], Splits]] = {
    "cola": cola,
    "dailydialog": dailydialog,
    "emotion-stimulus": emotion_stimulus,
    "mscoco-pairs": lambda: paraphrase_pairs("mscoco-pairs"),
    "novels": novels,
    "parabank2": lambda: paraphrase_pairs("parabank2"),
    "paranmt-sample": paranmt_sample,
    "ppf": ppf,
    "pseudo-mscoco": lambda: pseudo_pairs("pseudo-mscoco"),
    "pseudo-yelp": lambda: pseudo_pairs("pseudo-yelp"),
    "semeval2017-sentiment": semeval2017_sentiment,
    "semeval2018-ei-reg": semeval2018_ei_reg,
    "story-cloze": story_cloze,
    "stsb": stsb,
    "tales-full": tales_full,
    "tales-high-agreement": tales_high_agreement,
    "tweeteval-sentiment": tweeteval_sentiment,
    "yelp": yelp,
    "yelp-references": yelp_references,
}
