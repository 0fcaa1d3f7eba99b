import math

import pytest
import tiny
import torch
from datasets import Dataset
from safetensors.torch import load_file
from transformers import AutoConfig
from trl import GRPOConfig

from emorl import CompositeReward, InputError, Seq2SeqGRPOConfig, Seq2SeqGRPOTrainer
from emorl.models.seq2seq import lora_config

PROMPTS = Dataset.from_dict({"prompt": tiny.SENTENCES, "text": tiny.SENTENCES})


def share_of_e(completions, **_):
    return [text.count("e") / max(len(text), 1) for text in completions]


def make(model, folder, reward=share_of_e, lora=False, prompts=PROMPTS, held_out=None, **settings):
    defaults = {"per_device_train_batch_size": 16, "num_generations": 4, "max_completion_length": 6, "max_steps": 3}
    config = Seq2SeqGRPOConfig(
        str(folder), **{**defaults, "learning_rate": 1e-2, "logging_steps": 1, "bf16": False, **settings}
    )
    peft_config = lora_config(AutoConfig.from_pretrained(model), 4, None) if lora else None
    return Seq2SeqGRPOTrainer(model, reward, config, prompts, held_out, peft_config=peft_config)


def logged(trainer, name):
    return [entry[name] for entry in trainer.state.log_history if name in entry]


def trainer_log_probabilities(trainer, batch, model=None, **options):
    ids = torch.cat([batch["prompt_ids"], batch["completion_ids"]], 1)
    mask = torch.cat([batch["prompt_mask"], batch["completion_mask"]], 1)
    kept = batch["completion_ids"].shape[1]
    return trainer._get_per_token_logps_and_entropies(model or trainer.model, ids, mask, kept, **options)[0]


def sample(trainer, prompts):
    trainer.model.train()
    return trainer._generate_and_score_completions([{"prompt": text} for text in prompts for _ in range(4)])


@pytest.mark.parametrize("lora", [True, False], ids=["lora", "full"])
def test_reward_rises_on_a_toy_task(base, tmp_path, lora):
    trainer = make(base, tmp_path, lora=lora, max_steps=60, beta=0.001)
    before = {name: weight.clone() for name, weight in trainer.model.named_parameters()}
    trainer.train()
    rewards = logged(trainer, "reward")
    assert sum(rewards[-5:]) > 1.5 * sum(rewards[:5])
    moved = [name for name, weight in trainer.model.named_parameters() if not torch.equal(weight, before[name])]
    assert all("lora_" in name for name in moved) == lora


@pytest.mark.parametrize("checkpointing", [False, True])
def test_sampler_and_trainer_agree_despite_saved_generation_settings(base, tmp_path, checkpointing):
    trainer = make(tiny.random_adapter(base, 0), tmp_path, temperature=0.8, activation_checkpointing=checkpointing)
    if checkpointing:
        trainer.model.activation_checkpointing_enable()
    batch = sample(trainer, ["I lost.", " ".join(tiny.SENTENCES[:6]), "The bus is late."])
    mask = batch["completion_mask"].bool()
    for size in (None, 5):
        scored = trainer_log_probabilities(trainer, batch, batch_size=size)
        assert scored.shape == batch["completion_ids"].shape
        torch.testing.assert_close(scored[mask], batch["sampling_per_token_logps"][mask], atol=1e-4, rtol=0)
    assert len(batch["completion_ids"][:, 0].unique()) > 5  # top_k=5 was not obeyed
    assert trainer.model.generation_config.num_beams == 4  # and the model's settings are left alone


def test_a_score_does_not_depend_on_a_longer_neighbour(base, tmp_path):
    trainer = make(base, tmp_path)
    batch = sample(trainer, ["I lost.", " ".join(tiny.SENTENCES[:8])])
    length = int(batch["prompt_mask"][0].sum())
    alone = {name: value[:1] for name, value in batch.items() if value.dim() == 2}
    alone |= {name: alone[name][:, -length:] for name in ("prompt_ids", "prompt_mask")}
    together = trainer_log_probabilities(trainer, batch)[:1]
    torch.testing.assert_close(trainer_log_probabilities(trainer, alone), together, atol=1e-5, rtol=0)


@pytest.mark.parametrize("merged", [False, True], ids=["adapter", "merged in memory"])
def test_kl_reference_is_the_supervised_model_and_stays_put(base, tmp_path, merged):
    model = tiny.random_adapter(base, 0, scale=0.2)
    trainer = make(model.merge_and_unload().requires_grad_(True) if merged else model, tmp_path, beta=0.1)
    torch.manual_seed(0)
    before = sample(trainer, ["The bus is late."])
    trainer.train()
    assert logged(trainer, "kl")[0] == pytest.approx(0, abs=1e-6)
    assert logged(trainer, "kl")[-1] > 1e-5
    assert all(map(math.isfinite, logged(trainer, "loss")))
    if not merged:
        trainer.model.set_adapter("ref")
    after = trainer_log_probabilities(trainer, before, trainer.ref_model)
    torch.testing.assert_close(after, before["ref_per_token_logps"])


@pytest.mark.parametrize("lora", [True, False], ids=["lora", "full"])
def test_the_best_checkpoint_is_kept(base, tmp_path, lora):
    def best_at_step_two(completions, held_out, trainer_state):
        return [float(trainer_state.global_step == 2)] * len(completions) if held_out[0] else share_of_e(completions)

    saving = {"eval_strategy": "steps", "eval_steps": 1, "save_steps": 1, "save_total_limit": 1, "max_steps": 4}
    reward = CompositeReward([best_at_step_two])
    trainer = make(base, tmp_path, reward, lora, held_out=PROMPTS.take(3), load_best_model_at_end=True, **saving)
    trainer.train()
    trainer.save_model()
    assert logged(trainer, "eval_reward") == [0, 1, 0, 0]
    name = "adapter_model.safetensors" if lora else "model.safetensors"
    torch.testing.assert_close(load_file(tmp_path / name), load_file(tmp_path / "checkpoint-2" / name), atol=0, rtol=0)


def test_collapse_is_logged_and_warned_of(base, tmp_path, capsys):
    trainer = make(base, tmp_path, max_steps=1, per_device_train_batch_size=32)
    trainer.rollout_func = lambda prompts, _: {
        "prompt_ids": trainer.processing_class(prompts).input_ids,
        "completion_ids": trainer.processing_class(["I am happy"] * len(prompts)).input_ids,
        "logprobs": None,
    }
    trainer.train()
    assert logged(trainer, "completions/distinct_ratio") == [1 / 8]
    printed = capsys.readouterr()
    assert "collapsed" in printed.err and "-> I am happy" in printed.err and not printed.out


@pytest.mark.parametrize(
    "setting", [{"top_p": 0.9}, {"top_k": 5}, {"repetition_penalty": 1.2}, {"use_vllm": True}, {"sync_ref_model": True}]
)
def test_a_setting_that_cannot_be_honoured_is_an_error(tmp_path, setting):
    config = GRPOConfig(str(tmp_path), use_cpu=True, bf16=False, **setting)
    with pytest.raises(InputError, match=next(iter(setting))):
        Seq2SeqGRPOTrainer("never-loaded", share_of_e, config, PROMPTS)


def test_runs_that_would_train_on_nothing_or_nonsense_are_refused(base, tmp_path):
    with pytest.raises(InputError, match="needs 4 prompts"):
        make(base, tmp_path, prompts=PROMPTS.take(3))
    with pytest.raises(InputError, match="gpt2"):
        make(tiny.save_model("gpt2", tmp_path / "gpt2"), tmp_path)

    def broken(completions, **_):
        return [math.nan] + [1.0] * (len(completions) - 1)

    with pytest.raises(InputError, match=r"'broken'.*NaN"):
        make(base, tmp_path, broken).train()


def test_copying_is_warned_of(base, tmp_path, capsys):
    trainer = make(base, tmp_path, max_steps=1, max_completion_length=30)
    trainer.rollout_func = lambda prompts, _: {
        **dict.fromkeys(("prompt_ids", "completion_ids"), trainer.processing_class(prompts).input_ids),
        "logprobs": None,
    }
    trainer.train()
    assert "is copying" in capsys.readouterr().err


@pytest.mark.parametrize(
    "fault", [lambda n: [1.0], lambda n: [math.nan] * n, lambda n: 1 / 0], ids=["one", "nan", "raises"]
)
def test_a_faulty_reward_stops_the_run_by_name_and_leaves_a_whole_checkpoint(base, tmp_path, fault):
    def moody(completions, trainer_state, **_):
        return fault(len(completions)) if trainer_state.global_step == 2 else share_of_e(completions)

    with pytest.raises((InputError, ZeroDivisionError), match="'moody'"):
        make(base, tmp_path, moody, save_steps=1).train()
    assert make(base, tmp_path).train(resume_from_checkpoint=str(tmp_path / "checkpoint-2")).global_step == 3
