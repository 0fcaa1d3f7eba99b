"""Fine-tune encoder-decoder models against composite rewards, and rewrite text in an emotion."""

import importlib
import os
from typing import TYPE_CHECKING, Any

# TRL and ONNX Runtime report usage to their makers unless these are set before they load.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from emorl.errors import InputError
    from emorl.inference.reframer import Reframer
    from emorl.inference.rewriter import Rewriter
    from emorl.models.editor import Editor
    from emorl.models.scorer import Scorer
    from emorl.rewards.composite import CompositeReward
    from emorl.training.grpo import Seq2SeqGRPOTrainer
    from emorl.training.grpo_config import Seq2SeqGRPOConfig

__version__ = "0.5.0"
__all__ = [
    "CompositeReward",
    "Editor",
    "InputError",
    "Reframer",
    "Rewriter",
    "Scorer",
    "Seq2SeqGRPOConfig",
    "Seq2SeqGRPOTrainer",
]

# Imported on first use, so that `emorl --help` does not wait for torch.
_MODULE_OF = {
    "CompositeReward": "emorl.rewards.composite",
    "Editor": "emorl.models.editor",
    "InputError": "emorl.errors",
    "Reframer": "emorl.inference.reframer",
    "Rewriter": "emorl.inference.rewriter",
    "Scorer": "emorl.models.scorer",
    "Seq2SeqGRPOConfig": "emorl.training.grpo_config",
    "Seq2SeqGRPOTrainer": "emorl.training.grpo",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'emorl' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULE_OF[name]), name)
