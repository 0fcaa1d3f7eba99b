"""Loading pretrained models: from safetensors only, quietly, and with an error that names the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer
from transformers.utils import logging

from emorl.errors import InputError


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


def load_tokenizer(name: str | Path) -> Any:
    # Without the split, a literal `</s>` in a user's text is taken for the control token and vanishes.
    with loading(name):
        return AutoTokenizer.from_pretrained(name, split_special_tokens=True, clean_up_tokenization_spaces=False)
