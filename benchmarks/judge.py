"""The judge's accuracy on dev sentences that people labelled, for each wording of its hypotheses."""

from collections import defaultdict
from statistics import fmean

from emorl.data import catalog
from emorl.models.judge import Judge, entailed
from emorl.styles import EMOTIONS

SENTENCES_A_CLASS = 24
WORDINGS = {
    "This text expresses {}.": EMOTIONS,
    "Someone feels {}.": ("angry", "afraid", "happy", "sad"),
}

by_class = defaultdict(list)
for row in catalog.load("emotions")["dev"].shuffle(seed=0):
    by_class[row["emotion"]].append(row["text"])
texts, labels = zip(*((text, name) for name, own in by_class.items() for text in own[:SENTENCES_A_CLASS]), strict=True)

judge = Judge()
for template, words in WORDINGS.items():
    chances = judge.chances(texts, dict(zip(EMOTIONS, map(template.format, words), strict=True)))
    for threshold in (0.3, 0.5, 0.7, 0.9):
        found = entailed(chances, EMOTIONS, threshold)
        accuracy = fmean(own[0] == label for own, label in zip(found, labels, strict=True))
        print(f"{template!r}, neutral below {threshold}: {accuracy:.1%} of {len(texts)}", flush=True)
