"""The frozen models behind similarity and fluency. Each loads on first use."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from tokenizers.processors import TemplateProcessing

from emorl.models.backend import Backend
from emorl.models.batching import OnTexts, TextModel, number_distinct
from emorl.models.int8 import Unsupported
from emorl.models.int8.text import Losses, MeanHidden

SIMILARITY_MODEL = "sentence-transformers/all-mpnet-base-v2"
SMALL_SIMILARITY_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "openai-community/gpt2"


class SentenceSimilarity:
    def __init__(self, name: str = SIMILARITY_MODEL, device: Any = None, precision: str = "auto") -> None:
        self.name, self._backend = name, Backend(device, precision)

    def __call__(self, sources: Sequence[str], rewrites: Sequence[str]) -> np.ndarray:
        """The cosine between each pair's embeddings. A blank rewrite scores 0."""
        before, after = np.split(self.embed([*sources, *rewrites]), 2)
        return (before * after).sum(1) * np.array([bool(text.strip()) for text in rewrites])

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A vector of length 1 for each text."""
        vectors = self._embed([text.strip() for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    @cached_property
    def _embed(self) -> OnTexts:
        return self._backend.open(lambda: MeanHidden([self.name], self._load_trunk), self._in_float32)

    def _load(self, device: str) -> Any:
        from sentence_transformers import SentenceTransformer

        from emorl.models.loading import loading

        with loading(self.name):
            return SentenceTransformer(
                self.name, device=device, model_kwargs={"use_safetensors": True, "dtype": "float32"}
            )

    def _load_trunk(self) -> TextModel:
        from emorl.models.loading import plain_tokenizer

        model = self._load("cpu")
        trunk, *after = model
        steps = [getattr(module, "pooling_mode", type(module).__name__) for module in after]
        if steps not in (["mean"], ["mean", "Normalize"]) or model.default_prompt_name or model.truncate_dim:
            raise Unsupported
        return TextModel(trunk.auto_model, plain_tokenizer(model.tokenizer, model.max_seq_length))

    def _in_float32(self, device: str) -> OnTexts:
        model = self._load(device)

        def embed(texts: Sequence[str]) -> np.ndarray:
            distinct, inverse = number_distinct(texts)
            return model.encode(distinct, show_progress_bar=False)[inverse]

        return embed


class LanguageModel:
    def __init__(self, name: str = LANGUAGE_MODEL, device: Any = None, precision: str = "auto") -> None:
        self.name, self._backend = name, Backend(device, precision)

    def loss(self, texts: Sequence[str], total: bool = False) -> np.ndarray:
        """Each text's loss in nats, the first token included: its mean a token, or its `total`. A blank has loss 0."""
        totals, counts = self._losses(texts).T
        return totals if total else totals / np.maximum(counts, 1)

    @cached_property
    def _losses(self) -> OnTexts:
        return self._backend.open(lambda: Losses([self.name], self._load), self._in_float32)

    def _load(self) -> TextModel:
        from transformers import AutoModelForCausalLM

        from emorl.models.loading import load_model, load_tokenizer, plain_tokenizer

        model, loaded = load_model(AutoModelForCausalLM, self.name), load_tokenizer(self.name)
        tokenizer = plain_tokenizer(loaded, model.config.max_position_embeddings)
        tokenizer.post_processor = TemplateProcessing("start $A", special_tokens=[("start", loaded.bos_token_id)])
        return TextModel(model, tokenizer)

    def _in_float32(self, device: str) -> OnTexts:
        from emorl.models import float32

        return float32.on_texts(float32.losses, self._load(), device)
