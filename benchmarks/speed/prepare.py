"""Downloads and conversions, which are not timed."""

import json

from common import STYLE, mixed_targets, sentences
from ctranslate2.converters import TransformersConverter

from emorl import Rewriter
from emorl.data import catalog
from emorl.evaluation.emotion import measure
from emorl.inference.export import export


def prepare(folder):
    if not (folder / "sentences.json").exists():
        export(STYLE.name, folder / "adapter")
        export(STYLE.name, folder / "merged", merged=True)
        TransformersConverter(str(folder / "merged")).convert(str(folder / "ctranslate2"), quantization="int8")
        splits = {name: list(rows["text"]) for name, rows in catalog.load("sources").items()}
        (folder / "sentences.json").write_text(json.dumps(splits))
    # Sixteen sentences eight ways, and then as many with one rewrite each.
    texts = [text for text in sentences(folder)[:16] for _ in range(8)] + sentences(folder)[16:144]
    styles = mixed_targets(len(texts))
    rewrites = Rewriter().rewrite(texts, [s.emotion for s in styles], [s.intensity for s in styles], best_of=1)
    (folder / "rewrites.json").write_text(json.dumps(list(zip(texts, rewrites, strict=True))))
    measure(texts[:1], rewrites[:1], styles[:1])
    return {}
