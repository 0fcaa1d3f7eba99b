"""The readers, on small files of our own in the corpora's formats."""

import io
import zipfile
from types import SimpleNamespace

import pytest

from emorl.data import catalog, corpora
from emorl.data.cleaning import clean_tweet, detokenize, is_tagged
from emorl.data.splits import fingerprint


@pytest.fixture
def files(monkeypatch):
    contents = {}

    def pinned_files(dataset):
        return [
            SimpleNamespace(name=name, repo="owner/book", read=lambda c=content: c, read_text=lambda c=content: c)
            for name, content in contents[dataset].items()
        ]

    monkeypatch.setattr(corpora, "pinned_files", pinned_files)
    return contents


def texts(name, **options):
    return {split: list(rows["text"]) for split, rows in catalog.load(name, **options).items()}


@pytest.mark.parametrize(
    ("handles", "expected"),
    [("token", "[NAME] tea & cake now"), ("remove", "tea & cake now"), ("name", "tea & cake now")],
)
def test_the_three_treatments_of_handles(handles, expected):
    cleaned = clean_tweet("@x_99 tea &amp; #cake\\nnow", handles)
    if handles == "name":
        name, cleaned = cleaned.split(" ", 1)
        assert name.istitle() and name.isalpha()
    assert cleaned == expected


def test_tweets_with_emoji_or_a_closing_hashtag_are_tagged():
    assert [is_tagged(t) for t in ("so #cross!", "late 😡 again", "a #cold day", "plain")] == [True, True, False, False]


def test_detokenize():
    assert detokenize("` I do n't know , ' he said . I ’ ll pay $ 5 . ") == "\"I don't know,\" he said. I'll pay $5."


def test_intensity_drops_mystery_rows_tagged_tweets_and_overlaps(files):
    header = "ID\tTweet\tAffect Dimension\tIntensity Score\n"
    files["semeval2018-ei-reg"] = {
        "anger-train.txt": header + '1\t"so late\tanger\t0.5\n2\tlate #cross\tanger\t0.7\n3\tNo tea!\tanger\t0.4\n',
        "anger-test-gold.txt": header + "4\tno tea\tanger\t0.4\n5-mystery\tx\tanger\t0.000\n6\tgrr 😡\tanger\t0.9\n",
    }
    assert texts("intensity") == {"train": ['"so late'], "test": ["no tea"]}
    assert texts("intensity", keep_tagged=True) == {"train": ['"so late', "late cross"], "test": ["no tea"]}


def test_dailydialog_skips_a_mislabelled_dialogue_and_removes_test_turns_from_train(files):
    def archive(split, dialogues, labels):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as zipped:
            zipped.writestr(f"{split}/dialogues_{split}.txt", dialogues)
            zipped.writestr(f"{split}/dialogues_emotion_{split}.txt", labels)
        return content.getvalue()

    files["dailydialog"] = {
        "train.zip": archive("train", "Hi ! __eou__ I ’ m cross . __eou__\nA __eou__ B __eou__\n", "4 1 \n0 \n"),
        "test.zip": archive("test", "hi . __eou__\n", "0 \n"),
    }
    assert catalog.load("dailydialog")["train"].to_list() == [{"text": "I'm cross.", "emotion": "anger"}]


def test_a_tale_needs_agreement_and_lands_in_one_split_in_both_corpora(files):
    files["tales-full"] = {
        "a.txt": "0:0\tSa:Sa\tS:S\tThe mill burned.\n1:1\tN:N\tN:S\tIt rained.\n2:2\tA:F\tN:N\tRun.\n"
    }
    files["tales-high-agreement"] = {"b.txt": "mill.agree\n0@6@The mill burned.\n"}
    full = corpora.tales_full()
    assert {row["text"]: row["emotion"] for rows in full.values() for row in rows if row["emotion"]} == {
        "The mill burned.": "sadness"
    }
    ((split, rows),) = catalog.load("tales-high-agreement").items()
    assert rows[0] in full[split]


def test_novels_lose_their_front_matter_and_wrapping(files):
    prose = "It was cold, and Mr. Vane\nwas _late_, as ever. He ran."
    files["novels"] = {
        "1.txt": f"Terms.\n***START OF X\n\nCONTENTS\n\n{prose}\n\nEnd of Project Gutenberg\n*** END OF X"
    }
    assert texts("novels") == {"train": ["It was cold, and Mr. Vane was late, as ever.", "He ran."]}


def test_overlaps_across_corpora_are_removed(files):
    files["yelp"] = {"sentiment.dev.0": "bad soup .\ncold tea .\nslow .\n", "sentiment.test.0": "slow .\n"}
    files["yelp-references"] = {"reference.0": "bad soup .\tGood soup.\n"}
    assert texts("yelp") == {"dev": ["cold tea ."], "test": ["slow ."]}
    files["tweeteval-sentiment"] = {
        "val_text.txt": "@user well\\u002c fine\n",
        "val_labels.txt": "1\n",
        "test_text.txt": "other\n",
        "test_labels.txt": "0\n",
    }
    files["semeval2017-sentiment"] = {"a.tsv": "1\tneutral\t@bob Well, fine http://a.example\n2\tpositive\tYay\t\n"}
    assert texts("semeval2017-sentiment") == {"train": ["Yay"]}


def test_yelp_styles_never_train_on_the_corpus_test_sentences(files):
    lines = {"dev.0": "the soup was very cold .", "dev.1": "the tea was very good .", "test.0": "it was all so slow ."}
    files["yelp"] = {f"sentiment.{name}": f"{line}\nok .\n" for name, line in lines.items()}
    files["yelp-references"] = {}
    splits = catalog.load("yelp-styles")
    labelled = {row["text"]: row["emotion"] for row in splits["train"] if not row["rewrite"]}
    assert labelled == {lines["dev.0"]: "negative", lines["dev.1"]: "positive"}
    assert list(splits["dev"]["text"]) == [lines["test.0"]]


def test_demonstrations_are_split_by_source():
    demos = texts("demos")
    assert len(demos["train"]) + len(demos["dev"]) == 15_336
    assert not set(map(fingerprint, demos["train"])) & set(map(fingerprint, demos["dev"]))
