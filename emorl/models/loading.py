"""Loading pretrained models: from safetensors only, quietly, and with an error that names the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from tokenizers import Tokenizer
from transformers import AutoTokenizer
from transformers.utils import logging

from emorl.errors import InputError
from emorl.models.saved import adapter_folder


@contextmanager
def loading(name: str | Path) -> Iterator[None]:
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    previous_hook = logging.set_tqdm_hook(lambda factory, args, options: factory(*args, **{**options, "disable": True}))
    try:
        with torch.random.fork_rng():  # a model that loads in the middle of a run must not move its random state
            yield
    except OSError as error:
        raise InputError(
            f"could not load the model {name}: {str(error).splitlines()[0]} "
            f"(a hub model needs the network once: `hf download {name}`)"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(previous_hook)


def load_model(auto_class: Any, name: str | Path, **options: Any) -> Any:
    with loading(name):
        return auto_class.from_pretrained(name, **{"dtype": "float32", **options, "use_safetensors": True})


def merge_adapter(model: Any, folder: Path) -> Any:
    with torch.random.fork_rng():  # a new adapter draws its first weights; a run's random state must not move
        return PeftModel.from_pretrained(model, adapter_folder(folder)).merge_and_unload()


def load_tokenizer(name: str | Path) -> Any:
    # Without the split, a literal `</s>` in a user's text is taken for the control token and vanishes.
    with loading(name):
        return AutoTokenizer.from_pretrained(name, split_special_tokens=True, clean_up_tokenization_spaces=False)


def plain_tokenizer(tokenizer: Any, max_tokens: int | None = None) -> Tokenizer:
    """A transformers tokenizer's core, which needs neither transformers nor torch to load again."""
    core = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    core.encode_special_tokens = tokenizer.split_special_tokens
    core.no_padding()
    core.no_truncation()
    if max_tokens:
        core.enable_truncation(max_tokens)
    return core
