"""The frozen models behind similarity and fluency. Each loads on first use."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from emorl.models.batching import default_device, map_distinct
from emorl.models.loading import load_model, load_tokenizer, loading

SIMILARITY_MODEL = "sentence-transformers/all-mpnet-base-v2"
LANGUAGE_MODEL = "openai-community/gpt2"


class SentenceSimilarity:
    def __init__(self, name: str = SIMILARITY_MODEL, device: str | torch.device | None = None) -> None:
        self.name, self.device = name, device or default_device()

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        with loading(self.name):
            return SentenceTransformer(self.name, device=str(self.device), model_kwargs={"use_safetensors": True})

    def __call__(self, sources: Sequence[str], rewrites: Sequence[str]) -> torch.Tensor:
        """The cosine between each pair's embeddings. A blank rewrite scores 0."""
        position = {text: index for index, text in enumerate(dict.fromkeys([*sources, *rewrites]))}
        vectors = self._model.encode(
            list(position), batch_size=20, convert_to_tensor=True, normalize_embeddings=True, show_progress_bar=False
        ).cpu()
        cosines = (vectors[[position[text] for text in sources]] * vectors[[position[text] for text in rewrites]]).sum(
            1
        )
        return cosines * torch.tensor([bool(text.strip()) for text in rewrites])


class LanguageModel:
    def __init__(self, name: str = LANGUAGE_MODEL, device: str | torch.device | None = None) -> None:
        self.name, self.device = name, device or default_device()

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return load_model(AutoModelForCausalLM, self.name).to(self.device).eval(), load_tokenizer(self.name)

    def loss(self, texts: Sequence[str], total: bool = False) -> torch.Tensor:
        """Each text's loss in nats, the first token included: its mean a token, or its `total`. A blank has loss 0."""
        model, tokenizer = self._loaded

        def tokenize(batch: list[str]) -> list[list[int]]:
            limit = model.config.max_position_embeddings - 1
            rows = tokenizer(batch, add_special_tokens=False, truncation=True, max_length=limit).input_ids
            return [[tokenizer.bos_token_id, *row] for row in rows]

        def run(ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            real = mask[:, 1:].bool()
            hidden = model.base_model(ids, attention_mask=mask, use_cache=False).last_hidden_state[:, :-1]
            losses = torch.zeros(real.shape, device=ids.device)
            logits = model.get_output_embeddings()(hidden[real])
            losses[real] = torch.nn.functional.cross_entropy(logits.float(), ids[:, 1:][real], reduction="none")
            return losses.sum(1) if total else losses.sum(1) / real.sum(1).clamp(min=1)

        return map_distinct(run, texts, tokenize, model)
