"""The stage that gathers RL runs into one rewriter, in float16."""

from dataclasses import dataclass, field
from pathlib import Path

from accelerate import PartialState

from emorl.data.catalog import load_splits
from emorl.errors import InputError
from emorl.models.loading import load_tokenizer
from emorl.models.saved import ADAPTER_WEIGHTS, SHORTLIST_FILE, SavedRewriter, copy_adapter, write_index

_COMMON_TOKENS = 1024  # BART and T5 number their tokens by frequency


@dataclass
class BundleConfig:
    output_dir: str
    runs: list[str] = field(default_factory=list)
    shortlist: list[str] = field(default_factory=list)  # examples whose added tokens are enough for these styles
    overused: list[str] = field(default_factory=list)  # words that the ranking should count against a candidate


def _foundation(run: SavedRewriter) -> tuple[str, str, bytes | None]:
    warm_start = (run.folder / run.warm_start / ADAPTER_WEIGHTS).read_bytes() if run.warm_start else None
    return run.base_location, run.prompt, warm_start


def _ranking(run: SavedRewriter) -> tuple[bool, bytes | str | None]:
    weights = run.folder / (run.scorer or "") / ADAPTER_WEIGHTS
    return run.may_negate, weights.read_bytes() if run.scorer and weights.is_file() else run.scorer


def write_shortlist(saved: SavedRewriter, pairs: list[tuple[str, str]]) -> None:
    """`pairs` are sources with their rewrites."""
    tokenizer = load_tokenizer(saved.base_location)
    tokens = set(range(min(_COMMON_TOKENS, len(tokenizer))))
    for cue in (cue for own in saved.cues.values() for cue in own):
        tokens.update(tokenizer(f" {cue}", add_special_tokens=False).input_ids)
    for source, rewrite in zip(*(tokenizer(list(texts)).input_ids for texts in zip(*pairs, strict=True)), strict=True):
        tokens |= set(rewrite) - set(source)
    write_index(saved.folder / SHORTLIST_FILE, {"tokens": sorted(tokens)}, indent=None)


def bundle(config: BundleConfig) -> None:
    runs = [SavedRewriter.open(name) for name in config.runs]
    if len(set(map(_foundation, runs))) != 1:
        raise InputError("a bundle needs one or more runs that share a base model, a prompt and a warm start")
    if len(set(map(_ranking, runs))) != 1:
        raise InputError("a bundle has one scorer and one may_negate, and these runs differ in them")
    if not PartialState().is_main_process:
        return
    bundled = runs[0].derive(Path(config.output_dir), may_negate=runs[0].may_negate)
    bundled = bundled.with_scorer(runs[0].scorer_location)
    bundled.cues = {style: own for run in reversed(runs) for style, own in run.cues.items()}
    bundled.overused = [word.lower() for word in config.overused]
    for run in runs:
        for style, adapter in run.styles.items():
            bundled.styles[style] = adapter and f"adapters/{style}"
            if adapter:
                copy_adapter(run.folder / adapter, bundled.folder / "adapters" / style, half=True)
    if config.shortlist:
        rows = [row for name in config.shortlist for row in load_splits(name, ["text", "rewrite"])["train"]]
        write_shortlist(bundled, [(row["text"], row["rewrite"]) for row in rows])
    bundled.write()
