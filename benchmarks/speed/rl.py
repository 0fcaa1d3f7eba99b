"""RL for joy-high from the shipped warm start, on the paper's five rewards. Loading is not timed.

Both sides have the same sentences, number of samples, reward models and KL penalty. As in the paper's first 200
steps, the discriminator learns but has no weight. One yardstick then scores each side's greedy rewrites.
"""

import copy
import json
import random
import tempfile
from pathlib import Path
from statistics import fmean

import torch
from common import BART_SOURCE, BART_TARGET, BASE_ENCODER, GPT2, result, sentences, timed, tokens

from emorl import CompositeReward, Rewriter
from emorl.models.saved import SavedRewriter
from emorl.models.seq2seq import greedy_generation_config, load_warm_model
from emorl.rewards.paper import FLUENCY_TOLERANCE
from emorl.styles import Style

STYLE, STEPS, PROMPTS, SAMPLES = Style("joy", 1.0), 12, 8, 4
TEMPERATURE, BETA, MAX_TOKENS, MAX_WORDS = 0.9, 0.08, 56, 18
WEIGHTS = {"similarity": 1, "fluency": 1, "emotion": 1, "intensity": 1}
LORA_RATE, PAPER_RATE = 4e-4, 1e-5


def _sources(folder, split, count):
    return random.Random(0).sample([text for text in sentences(folder, split) if len(text.split()) <= MAX_WORDS], count)


def _result(folder, run, seconds):
    held_out, reward = _sources(folder, "test", 96), CompositeReward(WEIGHTS)
    start = Rewriter()
    start.saved.styles = dict.fromkeys(start.styles)
    target = {"text": held_out, "emotion": [STYLE.emotion] * 96, "intensity": [STYLE.intensity] * 96}
    rewrites = [rewriter.rewrite(held_out, STYLE.emotion, best_of=1) for rewriter in (start, Rewriter(run))]
    before, after = (fmean(reward(completions=texts, **target)) for texts in rewrites)

    # Sampling, the reference, and a forward and a backward pass; a source is read once for its samples.
    samples = STEPS * PROMPTS * SAMPLES
    source, written = (tokens(folder, texts) / 96 * samples for texts in (map(STYLE.prompt, held_out), rewrites[0]))
    policy = 4 * (BART_SOURCE * source / SAMPLES + BART_TARGET * written)
    rewards = (2 * BASE_ENCODER + GPT2) * written * (1 + 1 / SAMPLES)
    return result(samples, seconds, f"held-out reward {before:.2f} to {after:.2f}", float32=policy, int8=rewards)


def rl(folder):
    from emorl.training.stages import run_recipe

    with tempfile.TemporaryDirectory() as run:
        texts = _sources(folder, "train", STEPS * PROMPTS * 10 // 9 + 4)  # a tenth are held out
        (folder / "sources.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        stage = {"stage": "rl", "styles": [STYLE.name], "dataset": str(folder / "sources.jsonl"), "output_dir": run}
        stage |= {"rewards": {**WEIGHTS, "naturalness": 0}, "combine": "sum", "beta": BETA, "scale_rewards": "group"}
        stage |= {"num_generations": SAMPLES, "per_device_train_batch_size": PROMPTS * SAMPLES, "max_steps": STEPS}
        stage |= {"temperature": TEMPERATURE, "max_completion_length": MAX_TOKENS, "save_strategy": "no"}
        run_recipe(
            [{**stage, "learning_rate": LORA_RATE, "lr_scheduler_type": "constant", "lora_rank": 16, "lora_alpha": 32}],
            {},
        )
        log = json.loads(Path(run, "trainer_state.json").read_text())["log_history"]
        return _result(folder, run, log[-1]["train_runtime"])


def _stock_reward():
    import stock_scores
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    classifier, regressor = stock_scores.roberta("p_joy"), stock_scores.roberta("intensity_joy")
    similarity, loss = stock_scores.similarity(), stock_scores.mean_loss()
    discriminator = AutoModelForSequenceClassification.from_pretrained("FacebookAI/roberta-base")
    tokenizer = AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    optimizer = torch.optim.AdamW(discriminator.parameters(), PAPER_RATE, fused=True)

    def reward(sources, rewrites):
        # The pass that trains the discriminator would give its reward too, so it needs no other.
        texts = [*sources[::SAMPLES], *rewrites]
        natural = (torch.arange(len(texts)) < PROMPTS).long()
        discriminator(**tokenizer(texts, padding=True, return_tensors="pt"), labels=natural).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        fluency = (1 - (loss(rewrites) - loss(sources)) / FLUENCY_TOLERANCE).clamp(0, 1)
        surprise = sum(-(1 - model(rewrites)).clamp(min=1e-6).log() for model in (classifier, regressor))
        return similarity(sources, rewrites) + fluency + surprise

    return reward


def rl_stock(folder):
    from transformers import AutoTokenizer

    policy, reward = load_warm_model(SavedRewriter.open()).eval().requires_grad_(True), _stock_reward()
    reference, tokenizer = copy.deepcopy(policy), AutoTokenizer.from_pretrained("facebook/bart-base")
    optimizer = torch.optim.AdamW(policy.parameters(), PAPER_RATE, fused=True)
    sampling = greedy_generation_config(policy.config, MAX_TOKENS)
    sampling.update(do_sample=True, temperature=TEMPERATURE, top_k=0)

    def log_probabilities(model, inputs, output):
        logits = model(**inputs, decoder_input_ids=output[:, :-1]).logits[:, 1:] / TEMPERATURE
        return logits.log_softmax(2).gather(2, output[:, 2:, None])[..., 0]

    def step(prompts):
        sources = [text for text in prompts for _ in range(SAMPLES)]
        inputs = tokenizer(list(map(STYLE.prompt, sources)), padding=True, return_tensors="pt")
        output = policy.generate(**inputs, generation_config=sampling)
        rewards = reward(sources, tokenizer.batch_decode(output, skip_special_tokens=True)).view(-1, SAMPLES)
        advantages = (rewards - rewards.mean(1, keepdim=True)) / (rewards.std(1, keepdim=True) + 1e-4)
        with torch.no_grad():
            fixed = log_probabilities(reference, inputs, output)
        current, real = log_probabilities(policy, inputs, output), output[:, 2:] != tokenizer.pad_token_id
        kl = (fixed - current).exp() - (fixed - current) - 1
        (BETA * kl - advantages.view(-1, 1) * current)[real].mean().backward()
        torch.nn.utils.clip_grad_norm_(policy.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    torch.manual_seed(0)
    texts = _sources(folder, "train", STEPS * PROMPTS)
    _, seconds = timed(lambda: [step(texts[start : start + PROMPTS]) for start in range(0, len(texts), PROMPTS)])
    with tempfile.TemporaryDirectory() as run:
        policy.save_pretrained(run)
        tokenizer.save_pretrained(run)
        SavedRewriter(".", {STYLE.name: None}, folder=Path(run)).write()
        return _result(folder, run, seconds)
