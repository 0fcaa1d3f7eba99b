"""The stage that gathers RL runs into one rewriter, in float16."""

from dataclasses import dataclass, field
from pathlib import Path

from accelerate import PartialState

from emorl.errors import InputError
from emorl.models.saved import ADAPTER_WEIGHTS, SavedRewriter, copy_adapter


@dataclass
class BundleConfig:
    output_dir: str
    runs: list[str] = field(default_factory=list)


def _foundation(run: SavedRewriter) -> tuple[str, str, bytes | None]:
    warm_start = (run.folder / run.warm_start / ADAPTER_WEIGHTS).read_bytes() if run.warm_start else None
    return run.base_location, run.prompt, warm_start


def bundle(config: BundleConfig) -> None:
    runs = [SavedRewriter.open(name) for name in config.runs]
    if len(set(map(_foundation, runs))) != 1:
        raise InputError("a bundle needs one or more runs that share a base model, a prompt and a warm start")
    if not PartialState().is_main_process:
        return
    bundled = runs[0].copy_warm_start(Path(config.output_dir))
    for run in runs:
        for style, adapter in run.styles.items():
            bundled.styles[style] = adapter and f"adapters/{style}"
            if adapter:
                copy_adapter(run.folder / adapter, bundled.folder / "adapters" / style, half=True)
    bundled.write()
