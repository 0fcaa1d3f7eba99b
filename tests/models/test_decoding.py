import math

import pytest
import tiny
import torch

from emorl import InputError
from emorl.models.decoding import decode
from emorl.models.float32 import TorchSteps
from emorl.models.loading import load_tokenizer
from emorl.models.saved import ADAPTER_WEIGHTS, SavedRewriter, adapter_folder
from emorl.models.seq2seq import decoder_prefix, greedy_generation_config, load_warm_model


@pytest.fixture
def model_and_prompts(warm_start, base):
    prompts = load_tokenizer(base)([f"joy 10:\n{text}" for text in tiny.SENTENCES[::5]]).input_ids
    return load_warm_model(SavedRewriter.open(warm_start)).eval(), prompts


def test_a_greedy_batch_equals_generate_row_by_row(model_and_prompts):
    model, prompts = model_and_prompts
    completions = decode(TorchSteps(model, prompts), [20] * len(prompts))
    assert len({len(completion.tokens) for completion in completions}) > 1  # so rows did leave the batch early
    for prompt, completion in zip(prompts, completions, strict=True):
        expected = model.generate(torch.tensor([prompt]), generation_config=greedy_generation_config(model.config, 21))
        assert completion.finished and decoder_prefix(model.config) + completion.tokens == expected[0].tolist()


def test_an_unfinished_row_stops_at_its_own_limit(model_and_prompts):
    model, prompts = model_and_prompts
    short, whole = decode(TorchSteps(model, prompts[:1] * 2), [2, 20])
    assert (short.tokens, short.finished, whole.finished) == (whole.tokens[:2], False, True)


def test_even_draws_give_the_models_distribution(model_and_prompts):
    model, prompts = model_and_prompts
    samples = decode(TorchSteps(model, prompts[:1] * 500), [1] * 500, [[n / 500] for n in range(500)], temperature=2.0)
    commonest = max(samples, key=lambda sample: sample.log_probabilities[0])
    share = sum(sample.tokens == commonest.tokens for sample in samples) / 500
    assert share == pytest.approx(math.exp(commonest.log_probabilities[0]), abs=0.005)


def test_a_control_token_in_a_text_stays_text(base):
    tokenizer = load_tokenizer(base)
    assert tokenizer.decode(tokenizer("a </s> b").input_ids, skip_special_tokens=True) == "a </s> b"


def test_pickled_weights_and_newer_formats_are_refused(tmp_path):
    (tmp_path / "adapter_model.bin").touch()
    with pytest.raises(InputError, match=ADAPTER_WEIGHTS):
        adapter_folder(tmp_path)
    (tmp_path / "emorl.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="newer emorl"):
        SavedRewriter.open(tmp_path)
