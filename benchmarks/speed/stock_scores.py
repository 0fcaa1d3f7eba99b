"""A float32 model for each score, on batches in the order given."""

import torch
from common import batches
from peft import PeftModel
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForCausalLM, AutoModelForTokenClassification, AutoTokenizer

from emorl import Scorer
from emorl.models.measures import LANGUAGE_MODEL, SIMILARITY_MODEL
from emorl.models.saved import SCORER_INDEX, read_index


def roberta(column):
    """The shipped scorer's weights as a model that gives one score, so that both sides give the same scores."""
    scorer = Scorer()
    base_model = read_index(scorer.folder / SCORER_INDEX)["base_model"]
    trunk = AutoModelForTokenClassification.from_pretrained(base_model, num_labels=len(scorer.columns))
    model = PeftModel.from_pretrained(trunk, scorer.folder).merge_and_unload().eval()
    tokenizer, index = AutoTokenizer.from_pretrained(base_model), scorer.columns.index(column)

    @torch.no_grad()
    def score(texts):
        inputs = tokenizer(texts, padding=True, return_tensors="pt")
        mask = inputs.attention_mask[..., None]
        logits = (model(**inputs).logits * mask).sum(1) / mask.sum(1)
        return (logits[:, : len(scorer.classes)].softmax(1) if column.startswith("p_") else logits.sigmoid())[:, index]

    return lambda texts: torch.cat([score(batch) for batch in batches(texts)])


def similarity():
    model = SentenceTransformer(SIMILARITY_MODEL)
    return lambda sources, rewrites: model.similarity_pairwise(model.encode(sources), model.encode(rewrites))


def mean_loss():
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(LANGUAGE_MODEL),
        AutoTokenizer.from_pretrained(LANGUAGE_MODEL),
    )
    tokenizer.pad_token = tokenizer.eos_token

    @torch.no_grad()
    def loss(texts):
        inputs = tokenizer([tokenizer.bos_token + text for text in texts], padding=True, return_tensors="pt")
        targets, mask = inputs.input_ids[:, 1:], inputs.attention_mask[:, 1:]
        logits = model(**inputs).logits[:, :-1].flatten(0, 1)
        losses = torch.nn.functional.cross_entropy(logits, targets.flatten(), reduction="none").view_as(targets)
        return (losses * mask).sum(1) / mask.sum(1).clamp(min=1)

    return lambda texts: torch.cat([loss(batch) for batch in batches(texts)])
