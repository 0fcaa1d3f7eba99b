"""One base model in memory, with an adapter for each style."""

import random
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from emorl.cues import shuffled, with_cue
from emorl.models.backend import Backend
from emorl.models.batching import TextModel, length_batches
from emorl.models.decoding import Completion, decode
from emorl.models.int8.seq2seq import Int8Seq2Seq
from emorl.models.saved import SavedRewriter, adapter_folder
from emorl.styles import Style

MAX_PROMPT_TOKENS = 160
TEMPERATURE = 0.8
_TOKENS_A_BATCH = 768


def output_limit(prompt_tokens: int) -> int:
    return prompt_tokens + max(prompt_tokens // 2, 24)


@dataclass(frozen=True)
class Request:
    text: str
    style: str  # the name of a trained style
    attempt: int | None = None  # None is greedy, with no cue; each number is another fixed candidate
    seed: int = 0


@dataclass(frozen=True)
class Candidate:
    text: str
    likelihood: float = 0.0  # the log-probability of its tokens
    failure: str | None = None


class Generator:
    def __init__(self, saved: SavedRewriter, backend: Backend) -> None:
        self._saved = saved
        self._adapters = {style: part and adapter_folder(saved.folder / part) for style, part in saved.styles.items()}
        sources = [saved.base_location, *([str(saved.folder / saved.warm_start)] if saved.warm_start else [])]
        folders = [folder for folder in self._adapters.values() if folder]
        self.model: Any = backend.open(
            lambda: Int8Seq2Seq(sources, self._load, folders, saved.shortlist), self._in_float32
        )

    def __call__(self, requests: Sequence[Request]) -> list[Candidate]:
        results: dict[Request, Candidate] = {}
        groups: dict[Any, list[tuple[Request, list[int]]]] = defaultdict(list)
        for request in dict.fromkeys(requests):
            ids = self.model.tokenizer.encode(self._prompt(request)).ids
            if len(ids) > MAX_PROMPT_TOKENS:
                results[request] = Candidate(request.text, failure=f"a sentence is over {MAX_PROMPT_TOKENS} tokens")
            else:
                groups[self._is_sampled(request), self.model.mixes_adapters or request.style].append((request, ids))
        batches = [
            dict(rows[index] for index in batch)
            for rows in groups.values()
            for batch in length_batches([ids for _, ids in rows], _TOKENS_A_BATCH)
        ]
        for found in self.model.map_batches(self._decode, batches):
            results |= found
        return [results[request] for request in requests]

    def _prompt(self, request: Request) -> str:
        prompt = Style.parse(request.style).prompt(request.text, self._saved.prompt)
        if request.attempt is None or not (cues := self._saved.cues.get(request.style)):
            return prompt
        # With no cue the model writes best, but in its favourite words, so that is the second attempt.
        first, *rest = shuffled(cues, request.text, request.seed)
        return with_cue(prompt, [first, None, *rest][request.attempt % (len(cues) + 1)])

    def _is_sampled(self, request: Request) -> bool:
        """Greedy rewrites read better, so samples begin only when each cue has had its turn."""
        return (request.attempt or 0) > len(self._saved.cues.get(request.style, []))

    def _load(self) -> TextModel:
        from emorl.models.loading import load_tokenizer, plain_tokenizer
        from emorl.models.seq2seq import load_warm_model

        return TextModel(load_warm_model(self._saved), plain_tokenizer(load_tokenizer(self._saved.base_location)))

    def _in_float32(self, device: str) -> Any:
        from emorl.models.float32 import TorchSeq2Seq

        return TorchSeq2Seq(self._load(), device)

    def _decode(self, prompts: dict[Request, list[int]]) -> dict[Request, Candidate]:
        sources = [self._tokens(request.text) for request in prompts]
        # The first word has other tokens when a rewrite puts words before it.
        own_tokens = [
            source + self._tokens(f" {request.text} {request.text[:1].lower()}{request.text[1:]}")
            for source, request in zip(sources, prompts, strict=True)
        ]
        steps = self.model.start(
            list(prompts.values()), [self._adapters[request.style] for request in prompts], own_tokens
        )
        limits = [output_limit(len(ids)) for ids in prompts.values()]
        draws = list(map(_draws, prompts, limits, strict=True)) if self._is_sampled(next(iter(prompts))) else None
        completions = decode(steps, limits, draws, TEMPERATURE, sources)
        return dict(zip(prompts, map(self._candidate, completions), strict=True))

    def _tokens(self, text: str) -> list[int]:
        return self.model.tokenizer.encode(text, add_special_tokens=False).ids

    def _candidate(self, completion: Completion) -> Candidate:
        text = self.model.tokenizer.decode(completion.tokens).strip()
        failure = "the rewrite was cut off" if not completion.finished else None if text else "the rewrite was empty"
        return Candidate(text, sum(completion.log_probabilities), failure)


def _draws(request: Request, count: int) -> list[float]:
    """Seeded by the request alone, so a row's result depends neither on its neighbours nor on earlier calls."""
    generator = random.Random(zlib.crc32(f"{request.seed} {request.attempt} {request.style} {request.text}".encode()))
    return [generator.random() for _ in range(count)]
