"""TRL's GRPO trainer for BART and T5.

TRL joins prompt and completion into one causal sequence. Two seams split them again: `rollout_func` samples with
the encoder-decoder, and the log-probability hook scores the decoder's tokens.
"""

import copy
import inspect
import warnings
from functools import partial
from itertools import starmap
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate.utils import gather_object
from datasets import Dataset
from peft import PeftModel
from transformers import PrinterCallback, ProgressCallback
from trl import GRPOConfig, GRPOTrainer
from trl.models.utils import disable_gradient_checkpointing

from emorl.errors import InputError
from emorl.models.batching import Rows, number_distinct
from emorl.models.decoding import Completion, decode
from emorl.models.float32 import TorchSteps, pad_right
from emorl.models.loading import load_tokenizer
from emorl.models.seq2seq import check_supported, decoder_prefix, load_seq2seq, remove_dropout
from emorl.rewards.batch import Batch
from emorl.rewards.composite import DISCRIMINATOR_FILE, CompositeReward, call_reward, checked_rewards
from emorl.rewards.guards import is_near_copy
from emorl.rewards.naturalness import Naturalness
from emorl.training.anchor import ANCHOR_FILE, Anchor
from emorl.training.cpu import ReorderedWeights, reuse_freed_memory, suit_bfloat16
from emorl.training.grpo_config import Seq2SeqGRPOConfig, check_settings
from emorl.training.packing import packed, use_one_gpu_a_process
from emorl.training.progress import RewardProgress
from emorl.training.settings import StopsAtTheEnd


class Seq2SeqGRPOTrainer(StopsAtTheEnd, GRPOTrainer):
    """Takes `GRPOTrainer`'s arguments. Dropout is removed, so that sampler and trainer see the same policy."""

    args: GRPOConfig

    def __init__(
        self,
        model: Any,
        reward_funcs: Any = None,
        args: GRPOConfig | None = None,
        train_dataset: Any = None,
        eval_dataset: Any = None,
        processing_class: Any = None,
        **options: Any,
    ) -> None:
        args = copy.copy(args) if args else Seq2SeqGRPOConfig(output_dir="runs/grpo")
        check_settings(args)
        use_one_gpu_a_process(args)
        _check_arguments(args, train_dataset, options)
        if isinstance(model, str | Path):
            model = load_seq2seq(model, **dict(args.model_init_kwargs or {}))
            args.model_init_kwargs = None
        _check_model(model, args)
        remove_dropout(model)

        # TRL would reload the reference by name, which misses changes made in memory and picks a headless BART.
        beta, reference = args.beta, None
        if beta and not isinstance(model, PeftModel) and options.get("peft_config") is None:
            args.beta, reference = 0.0, copy.deepcopy(model).requires_grad_(False).eval()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*rollout_func.*")
            tokenizer = processing_class or load_tokenizer(model.config.name_or_path)
            super().__init__(
                model, reward_funcs, args, train_dataset, eval_dataset, tokenizer, rollout_func=_rollout, **options
            )
        if reference is not None:
            self.beta = self.args.beta = beta
            self.ref_model = self.accelerator.prepare_model(reference, evaluation_mode=True)

        self.reward_funcs: list[Any] = list(
            map(_named_in_errors, self.reward_func_names, self.reward_funcs, strict=True)
        )
        reuse_freed_memory()
        suit_bfloat16(model, args)
        self.anchor = Anchor(self.model, args.anchor_refresh_steps) if getattr(args, "anchor_weight", 0) else None
        self.reordered = ReorderedWeights()
        self.samples: list[tuple[str, str]] = []  # the latest sources with their completions
        self.remove_callback(PrinterCallback)
        self.remove_callback(ProgressCallback)
        self.add_callback(RewardProgress(lambda: self.samples))

    def _get_per_token_logps_and_entropies(
        self,
        model: Any,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        logits_to_keep: int,
        batch_size: int | None = None,
        compute_entropy: bool = False,
        **_: Any,
    ) -> tuple[torch.Tensor, torch.Tensor | None, None]:
        unwrapped = self.accelerator.unwrap_model(model)
        chosen, entropies = [], []
        size = batch_size or len(input_ids)
        for ids, mask in zip(input_ids.split(size), attention_mask.split(size), strict=True):
            (source, target), (mask, target_mask) = (both.tensor_split([-logits_to_keep], 1) for both in (ids, mask))
            # TRL pads prompts on the left, and BART's positions are absolute: move the padding to the right.
            order = mask.argsort(dim=1, descending=True, stable=True)
            source, mask = source.gather(1, order), mask.gather(1, order)
            prefix = decoder_prefix(unwrapped.config)
            given = torch.cat([target.new_tensor([prefix] * len(target)), target[:, :-1]], 1)
            lengths = (target_mask.sum(1).clamp(min=1) + len(prefix) - 1).tolist()
            with self.accelerator.autocast(), packed(unwrapped, source, mask, given, lengths) as distinct:
                logits = model(input_ids=source, attention_mask=mask, decoder_input_ids=given, use_cache=False).logits
            log_probabilities = logits.float().div_(self.temperature).log_softmax(1)
            rows = distinct.of[:, -logits_to_keep:]
            places = rows * log_probabilities.shape[1] + target
            chosen.append(log_probabilities.flatten().index_select(0, places.flatten()).view_as(target))
            if compute_entropy and not self._entropy_bonus_enabled and self.top_entropy_quantile == 1:
                entropies.append(-chosen[-1].detach())  # it is only logged, and the samples estimate it for nothing
            elif compute_entropy:
                with torch.set_grad_enabled(torch.is_grad_enabled() and self._entropy_bonus_enabled):
                    entropies.append(-torch.linalg.vecdot(log_probabilities.exp(), log_probabilities)[rows])
        return torch.cat(chosen), torch.cat(entropies) if compute_entropy else None, None

    def _compute_loss(self, model: Any, inputs: dict[str, Any]) -> torch.Tensor:
        if self.anchor is None or not self.model.training:
            return super()._compute_loss(model, inputs)
        rows = zip(inputs["prompt_ids"], inputs["prompt_mask"].bool(), strict=True)
        prompts, _ = number_distinct(tuple(ids[mask].tolist()) for ids, mask in rows)
        with self.anchor.in_use(self.state.global_step):
            targets = [completion.tokens for completion in _complete(self, prompts, None)]
        device, pad = self.accelerator.device, self.processing_class.pad_token_id
        (source, mask), (target, real) = (pad_right(side, pad, device) for side in (prompts, targets))
        both = torch.cat([source, target], 1), torch.cat([mask, real], 1)
        # Not through the distributed wrapper, which expects one forward pass for each backward pass.
        unwrapped = self.accelerator.unwrap_model(model)
        log_probabilities, *_ = self._get_per_token_logps_and_entropies(unwrapped, *both, target.shape[1])
        # Scaled as the dr_grpo loss is, so that the weight means what it does beside the rewards in the paper.
        anchored = -(log_probabilities * real).sum() / (len(prompts) * self.max_completion_length)
        self._metrics["train"]["anchor"].append(anchored.item())
        weight = self.args.anchor_weight / self.current_gradient_accumulation_steps
        return super()._compute_loss(model, inputs) + weight * anchored

    def _calculate_rewards(self, inputs: Any, prompts: Any, completions: Any, completion_ids_list: Any) -> torch.Tensor:
        held_out = not self.model.training
        inputs = [{**row, "held_out": held_out} for row in inputs]
        rewards = super()._calculate_rewards(inputs, prompts, completions, completion_ids_list)
        for name, column in zip(self.reward_func_names, rewards.T, strict=True):
            checked_rewards(name, column, len(column))

        # Gathered from every process, so that each discriminator takes the same step.
        sources = gather_object([row.get("text", row["prompt"]) for row in inputs])
        completions = gather_object(completions)
        self.samples = list(zip(sources, completions, strict=True))
        self._log_metric("completions/distinct_ratio", _distinct_ratio(self.samples))
        self._log_metric("completions/copy_ratio", fmean(starmap(is_near_copy, self.samples)))
        if not held_out:
            for discriminator in self._discriminators().values():
                loss = discriminator.learn(Batch({"text": sources, "completions": completions}, bounded=False))
                self._log_metric("rewards/naturalness/loss", loss)
        return rewards

    def _discriminators(self) -> dict[str, Naturalness]:
        """By the name of its file in a checkpoint."""
        return {
            f"reward-{number}-{DISCRIMINATOR_FILE}": reward.discriminator
            for number, reward in enumerate(self.reward_funcs)
            if isinstance(reward, CompositeReward) and reward.discriminator
        }

    def _companions(self) -> dict[str, Naturalness | Anchor]:
        """What a checkpoint holds beside Trainer's own state, by the name of its file."""
        return {**self._discriminators(), **({ANCHOR_FILE: self.anchor} if self.anchor else {})}

    def _save_optimizer_and_scheduler(self, output_dir: str) -> None:
        super()._save_optimizer_and_scheduler(output_dir)
        if self.args.should_save:
            for name, companion in self._companions().items():
                companion.save(Path(output_dir, name))

    def _load_optimizer_and_scheduler(self, checkpoint: str | None) -> None:
        super()._load_optimizer_and_scheduler(checkpoint)
        if checkpoint is not None:
            for name, companion in self._companions().items():
                companion.load(Path(checkpoint, name))


def _named_in_errors(name: str, reward: Any) -> Any:
    """TRL would give one score to every completion, and names no reward when it fails."""
    if isinstance(reward, CompositeReward | torch.nn.Module) or inspect.iscoroutinefunction(reward):
        return reward
    return lambda **arguments: call_reward(name, partial(reward, **arguments), len(arguments["completions"])).tolist()


def _complete(trainer: Any, prompts: Rows, draws: list[list[float]] | None) -> list[Completion]:
    model, limit = trainer.accelerator.unwrap_model(trainer.model), trainer.max_completion_length
    checkpointing = trainer.args.activation_checkpointing_kwargs
    with (
        trainer.accelerator.autocast(),
        disable_gradient_checkpointing(model, checkpointing),
        trainer.reordered.in_use(model),
    ):
        return decode(TorchSteps(model, prompts), [limit] * len(prompts), draws, trainer.temperature)


def _rollout(prompts: list[str], trainer: Any) -> dict[str, Any]:
    """Samples for training; greedy completions for the held-out set."""
    model, limit = trainer.accelerator.unwrap_model(trainer.model), trainer.max_completion_length
    prompt_ids = trainer.processing_class(prompts, split_special_tokens=True, verbose=False).input_ids
    positions = getattr(model.config, "max_position_embeddings", None)
    for prompt, ids in zip(prompts, prompt_ids, strict=True):
        if positions and len(ids) > positions:
            raise InputError(f"the prompt {prompt[:40]!r}... has {len(ids)} tokens, and the model takes {positions}")
    is_greedy = not model.training and trainer.num_generations_eval == 1
    draws = None if is_greedy else torch.rand(len(prompts), limit).tolist()
    completions = _complete(trainer, prompt_ids, draws)
    return {
        "prompt_ids": prompt_ids,
        "completion_ids": [completion.tokens for completion in completions],
        "logprobs": [completion.log_probabilities for completion in completions],
    }


def _distinct_ratio(samples: list[tuple[str, str]]) -> float:
    """Distinct completions for each distinct source, taking one sample of each: near 0 when the policy collapses."""
    by_source = dict(samples)
    return len(set(by_source.values())) / len(by_source)


def _check_arguments(args: GRPOConfig, train_dataset: Any, options: dict[str, Any]) -> None:
    for name in ("tools", "rollout_func", "environment_factory", "quantization_config"):
        if options.pop(name, None) is not None:
            raise InputError(f"Seq2SeqGRPOTrainer cannot honour {name}")
    if isinstance(train_dataset, Dataset):
        needed = int(args.generation_batch_size or 0) // args.num_generations
        if len(train_dataset) < needed:
            raise InputError(f"one step needs {needed} prompts, and the data set has {len(train_dataset)}")
        if not isinstance(train_dataset[0].get("prompt"), str):
            raise InputError("the data set needs a column 'prompt' of plain strings")


def _check_model(model: Any, args: GRPOConfig) -> None:
    check_supported(model.config)
    if isinstance(model, PeftModel) and model.active_adapters != ["default"]:
        raise InputError("train the adapter under the name 'default': TRL finds the KL reference by that name")
    positions = getattr(model.config, "max_position_embeddings", None)
    if positions and int(args.max_completion_length or 0) + len(decoder_prefix(model.config)) > positions:
        raise InputError(f"max_completion_length is {args.max_completion_length}, and the model takes {positions}")
