"""One base model in memory, with an adapter for each style."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import torch
from peft import PeftModel

from emorl.models.batching import default_device, length_batches
from emorl.models.decoding import Completion, decode
from emorl.models.loading import load_tokenizer
from emorl.models.policy import load_warm_model
from emorl.models.saved import SavedRewriter, adapter_folder
from emorl.styles import Style

MAX_PROMPT_TOKENS = 160
TEMPERATURE = 0.8


def output_limit(prompt_tokens: int) -> int:
    return prompt_tokens + max(prompt_tokens // 2, 24)


@dataclass(frozen=True)
class Request:
    text: str
    style: str  # the name of a trained style
    attempt: int = 0  # 0 is greedy; each other number is a fixed sample


@dataclass(frozen=True)
class Candidate:
    text: str
    likelihood: float = 0.0  # the mean log-probability of its tokens
    failure: str | None = None


class Generator:
    """Not safe for two threads at once: it switches the model's adapter."""

    def __init__(self, saved: SavedRewriter, device: str | torch.device | None = None) -> None:
        self.saved = saved
        self.tokenizer = load_tokenizer(saved.base_location)
        self.base = load_warm_model(saved).to(device or default_device()).eval()
        self.adapted: Any = None

    def __call__(self, requests: Sequence[Request]) -> list[Candidate]:
        results: dict[Request, Candidate] = {}
        prompts: dict[str | None, dict[Request, list[int]]] = defaultdict(dict)
        for request in dict.fromkeys(requests):
            prompt = Style.parse(request.style).prompt(request.text, self.saved.prompt)
            ids = self.tokenizer(prompt, verbose=False).input_ids
            if len(ids) > MAX_PROMPT_TOKENS:
                results[request] = Candidate(request.text, failure=f"a sentence is over {MAX_PROMPT_TOKENS} tokens")
            else:
                prompts[self.saved.styles[request.style]][request] = ids
        for adapter, group in prompts.items():
            self._activate(adapter)
            for sampled in (False, True):
                rows = [(request, ids) for request, ids in group.items() if bool(request.attempt) == sampled]
                for batch in length_batches([len(ids) for _, ids in rows], 1536):
                    results |= self._decode(dict(rows[index] for index in batch), sampled)
        return [results[request] for request in requests]

    def _activate(self, adapter: str | None) -> None:
        if adapter is None:
            if self.adapted:
                self.adapted.base_model.disable_adapter_layers()
            return
        name, folder = adapter.encode().hex(), adapter_folder(self.saved.folder / adapter)  # a name may have no dot
        if self.adapted is None:
            self.adapted = PeftModel.from_pretrained(self.base, folder, name)
        elif name not in self.adapted.peft_config:
            self.adapted.load_adapter(folder, name)
        self.adapted.base_model.enable_adapter_layers()
        self.adapted.set_adapter(name)
        self.adapted.eval()

    def _decode(self, prompts: dict[Request, list[int]], sampled: bool) -> dict[Request, Candidate]:
        limits = [output_limit(len(ids)) for ids in prompts.values()]
        draws = torch.stack([_draws(request) for request in prompts]) if sampled else None
        completions = decode(self.base, list(prompts.values()), limits, draws, TEMPERATURE)
        return dict(zip(prompts, map(self._candidate, completions), strict=True))

    def _candidate(self, completion: Completion) -> Candidate:
        text = self.tokenizer.decode(completion.tokens, skip_special_tokens=True).strip()
        failure = "the rewrite was cut off" if not completion.finished else None if text else "the rewrite was empty"
        return Candidate(text, fmean(completion.log_probabilities), failure)


def _draws(request: Request) -> torch.Tensor:
    """Seeded by the request alone, so a row's result depends neither on its neighbours nor on earlier calls."""
    seed = zlib.crc32(f"{request.attempt} {request.style} {request.text}".encode())
    return torch.rand(output_limit(MAX_PROMPT_TOKENS), generator=torch.Generator().manual_seed(seed))
