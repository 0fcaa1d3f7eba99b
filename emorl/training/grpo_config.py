"""The RL trainer's settings, and those of TRL's that it cannot honour."""

from dataclasses import dataclass

from trl import GRPOConfig

from emorl.errors import InputError
from emorl.training.settings import HardwareDefaults

_CHANGES_SAMPLES = "the samples would not come from the policy that is trained"
_DECODER_ONLY = "it is for decoder-only models"
_UNSUPPORTED = {
    **dict.fromkeys(("top_p", "top_k", "min_p", "repetition_penalty", "generation_kwargs"), _CHANGES_SAMPLES),
    **dict.fromkeys(
        (
            "use_vllm",
            "use_transformers_paged",
            "use_transformers_continuous_batching",
            "use_liger_kernel",
            "cache_implementation",
            "cast_lm_head_to_fp32",
            "chat_template_kwargs",
        ),
        _DECODER_ONLY,
    ),
    **dict.fromkeys(("deepspeed", "fsdp", "parallelism_config"), "only data parallelism is supported"),
    "sync_ref_model": "the reference stays the model that training starts from",
}


def check_settings(config: GRPOConfig) -> None:
    for name, reason in _UNSUPPORTED.items():
        default, value = GRPOConfig.__dataclass_fields__[name].default, getattr(config, name)
        if (value or None) != (default or None):
            raise InputError(f"Seq2SeqGRPOTrainer cannot honour {name}={value!r}: {reason}")
    if config.temperature <= 0 or not config.max_completion_length:
        raise InputError("temperature and max_completion_length must be above 0")


@dataclass
class Seq2SeqGRPOConfig(HardwareDefaults, GRPOConfig):
    """TRL's settings, with defaults for short texts and small machines."""

    max_completion_length: int | None = 64
    activation_checkpointing: bool | None = False
    num_generations_eval: int | None = 1  # the held-out set is decoded greedily
    metric_for_best_model: str | None = "reward"
    greater_is_better: bool | None = True
    anchor_weight: float = 0.0  # of the cross-entropy on the policy's own greedy outputs, as in the emotion paper
    anchor_refresh_steps: int = 8000

    def __post_init__(self) -> None:
        check_settings(self)
        if self.anchor_weight < 0 or self.anchor_refresh_steps < 1:
            raise InputError("anchor_weight must be 0 or more, and anchor_refresh_steps 1 or more")
        super().__post_init__()
