import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
import transformers as hf
from peft import LoraConfig, get_peft_model

from emorl import InputError, Rewriter
from emorl.files import cache_folder
from emorl.models import float32
from emorl.models.batching import TextModel
from emorl.models.decoding import decode
from emorl.models.int8 import cache
from emorl.models.int8.graph import RUNTIME, Graph
from emorl.models.int8.quantize import quantize_weight
from emorl.models.int8.seq2seq import Int8Seq2Seq
from emorl.models.int8.session import Session
from emorl.models.int8.text import Losses, MeanHidden
from emorl.models.loading import load_tokenizer, plain_tokenizer
from emorl.models.measures import SentenceSimilarity
from emorl.models.saved import SavedRewriter
from emorl.models.seq2seq import decoder_prefix, greedy_generation_config, load_seq2seq, load_warm_model

TEXTS = [
    "",
    "I",
    *tiny.SENTENCES[:3],
    *tiny.SENTENCES[7::7],
    " ".join(tiny.SENTENCES),
]  # the last outruns the position biases


def loader(folder, auto_class):
    return lambda: TextModel(auto_class.from_pretrained(folder), plain_tokenizer(load_tokenizer(folder)))


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected - expected.mean(0))


@pytest.mark.parametrize("kind", ["roberta", "bert", "mpnet", "gpt2"])
def test_a_text_model_is_near_transformers_and_has_the_same_bits_in_any_batch(kind, tmp_path):
    auto_class = hf.AutoModelForCausalLM if kind == "gpt2" else hf.AutoModel
    fast, exact = (Losses, float32.losses) if kind == "gpt2" else (MeanHidden, float32.mean_hidden)
    load = loader(tiny.with_rough_weights(tiny.save_model(kind, tmp_path), auto_class), auto_class)
    model, expected = fast([tmp_path], load), float32.on_texts(exact, load(), "cpu")(TEXTS)
    found = model(TEXTS)
    assert (found == np.concatenate([model([text]) for text in TEXTS])).all()
    if kind == "gpt2":
        assert found == pytest.approx(expected, rel=0.005)
    else:
        assert error(found, expected) < 0.03


@pytest.mark.parametrize("kind", ["bart", "t5", "flan-t5"])
def test_logits_with_an_adapter_for_each_row_are_near_pefts(kind, tmp_path):
    base = tiny.with_rough_weights(tiny.save_model(kind, tmp_path / "base"), hf.AutoModelForSeq2SeqLM)
    references = {str(tmp_path / str(seed)): tiny.random_adapter(base, seed, 0.1).eval() for seed in range(2)}
    for folder, adapted in references.items():
        adapted.save_pretrained(folder)
    model = Int8Seq2Seq([base], loader(base, hf.AutoModelForSeq2SeqLM), list(references))
    references[None] = load_seq2seq(base)
    prompts = [model.tokenizer.encode(text).ids for text in tiny.SENTENCES[:3]]
    targets = [decoder_prefix(references[None].config) + prompt * 3 for prompt in prompts]
    steps = model.start(prompts, list(references), prompts)
    steps.step([[*target[:2], 5, 5] for target in targets], [0] * 3)  # a wrong draft, which the next step replaces
    found = steps.step([target[2:] for target in targets], [2] * 3)
    with torch.no_grad():
        expected = [
            reference(input_ids=torch.tensor([prompt]), decoder_input_ids=torch.tensor([target])).logits[0, 2:]
            for reference, prompt, target in zip(references.values(), prompts, targets, strict=True)
        ]
    assert error(torch.tensor(found).log_softmax(1).numpy(), torch.cat(expected).log_softmax(1).numpy()) < 0.08


@pytest.fixture
def warm(warm_start):
    """The int8 model, the prompts, and their sources."""
    model = Rewriter(warm_start).generator.model
    texts = tiny.SENTENCES[::3]
    sources = [model.tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
    return model, [model.tokenizer.encode(f"joy 10:\n{text}").ids for text in texts], sources


def test_greedy_text_is_nearly_always_generates(warm, warm_start):
    (model, prompts, sources), reference = warm, load_warm_model(SavedRewriter.open(warm_start))
    completions = decode(model.start(prompts, [None] * len(prompts), sources), [20] * len(prompts), sources=sources)
    settings, prefix = greedy_generation_config(reference.config, 21), decoder_prefix(reference.config)
    expected = [
        reference.generate(torch.tensor([prompt]), generation_config=settings)[0].tolist() for prompt in prompts
    ]
    assert np.mean([prefix + found.tokens == row for found, row in zip(completions, expected, strict=True)]) > 0.8


@pytest.mark.parametrize("sampled", [False, True])
def test_drafts_save_passes_and_change_nothing(warm, sampled):
    model, prompts, sources = warm
    limits, passes = [2, *[20] * (len(prompts) - 1)], []
    draws = np.random.default_rng(0).random((len(prompts), 20)).tolist() if sampled else None

    def run(drafts):
        steps = model.start(prompts, [None] * len(prompts), sources)
        step = steps.step
        passes.append(0)

        def counted(rows, starts):
            passes[-1] += len(rows)
            return step(rows, starts)

        steps.step = counted
        return decode(steps, limits, draws, sources=drafts)

    plain = run(None)
    assert run([completion.tokens for completion in plain]) == run(sources) == run(sources[::-1]) == plain
    assert passes[1] < passes[0] / 2


def test_with_a_shortlist_a_row_writes_only_those_tokens_and_its_own(warm_start, tmp_path):
    folder = shutil.copytree(warm_start, tmp_path / "run")
    (folder / "shortlist.json").write_text(json.dumps({"format_version": 1, "tokens": [5, 6]}))
    whole, short = (
        Rewriter(each).generator.model.start([[7, 2]] * 2, [None] * 2, [[7], [8, 5]]) for each in (warm_start, folder)
    )
    expected, found = (steps.step([[2], [2]], [0, 0]) for steps in (whole, short))
    assert short.vocabulary.tolist() == [2, 5, 6, 7, 8]
    expected[0, 8] = expected[1, 7] = -np.inf
    assert (found == expected[:, short.vocabulary]).all()


def test_the_largest_products_do_not_overflow_on_this_processor(tmp_path):
    weight, _ = quantize_weight(np.random.default_rng(0).choice([-1.0, 0.1, 1.0], (16, 64)))
    graph, one, x = Graph(), np.float32(1), np.full((2, 64), 255, np.uint8)
    graph.output("y", graph("MatMulIntegerToFloat", graph.input("x", np.uint8), weight, one, one, domain=RUNTIME))
    graph.save(tmp_path / "product.onnx")
    assert (Session(lambda: tmp_path / "product.onnx")({"x": x})[0] == x.astype(int) @ weight).all()


def test_what_int8_cannot_run_takes_the_float32_path(warm_start, base, tmp_path):
    similarity = [
        SentenceSimilarity(tiny.save_model("electra", tmp_path / "electra"), precision=p) for p in ("auto", "float32")
    ]
    assert similarity[0](["We left."], ["We won."]) == similarity[1](["We left."], ["We won."])
    saved = SavedRewriter.open(warm_start).derive(tmp_path / "run")
    get_peft_model(load_seq2seq(base), LoraConfig(use_dora=True, target_modules="all-linear")).save_pretrained(
        saved.folder
    )
    saved.styles["joy-high"] = "."
    saved.write()
    assert isinstance(Rewriter(saved.folder).generator.model, float32.TorchSeq2Seq)


def test_two_names_that_the_hub_cache_lacks_do_not_share_a_conversion(tmp_path):
    folders = {kind: tiny.save_model(kind, tmp_path / kind) for kind in ("bert", "roberta")}
    first, second = (
        MeanHidden([f"short-{kind}"], loader(folders[kind], hf.AutoModel))(["We left."]) for kind in folders
    )
    assert (first != second).any()


def test_the_cache_converts_again_only_what_changed_or_broke_and_stays_small(tmp_path, monkeypatch):
    monkeypatch.setenv("EMORL_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "KEPT_MODELS", 1)
    folder, loads = tiny.save_model("roberta", tmp_path / "model"), []

    def embed():
        return MeanHidden([folder], lambda: loads.append(1) or loader(folder, hf.AutoModel)())(["We left."]).tolist()

    first = embed()
    assert (embed(), len(loads)) == (first, 1)
    os.truncate(next(cache_folder("int8").glob("*/model.onnx")), 10)
    assert (embed(), len(loads)) == (first, 2)
    opened = MeanHidden([folder], loader(folder, hf.AutoModel))
    shutil.rmtree(cache_folder("int8"))
    assert opened(["We left."]).tolist() == first
    tiny.with_rough_weights(folder, hf.AutoModel)
    assert embed() != first and len(list(cache_folder("int8").iterdir())) == 1
    monkeypatch.setenv("EMORL_CACHE", str(Path(folder, "config.json")))
    with pytest.raises(InputError, match="set EMORL_CACHE"):
        embed()
