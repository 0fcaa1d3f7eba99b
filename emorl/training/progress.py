"""What a user sees while RL runs."""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm
from transformers import TrainerCallback

from emorl.files import write_atomically

_COLLAPSED_BELOW = 0.3
_COPYING_ABOVE = 0.7
_SAMPLES_COMPARED = 5
SAMPLES_FILE = "samples.jsonl"


def logged_part(name: str) -> str | None:
    """The part of the reward whose mean is logged under this name."""
    found = re.fullmatch(r"rewards/(.+)/mean", name)
    return found[1] if found and found[1] != "composite" else None


class RewardProgress(TrainerCallback):
    """Shows each log's reward, its parts and a sample on stderr, and the held-out set before and after on stdout."""

    def __init__(self, latest_samples: Callable[[], list[tuple[str, str]]]) -> None:
        self.latest_samples = latest_samples
        self.bar: Any = None
        self.held_out: list[tuple[int, float, dict[str, str]]] = []  # the step, the reward, and completions by source

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        hidden = args.disable_tqdm or not state.is_world_process_zero
        self.bar = tqdm(total=state.max_steps, initial=state.global_step, disable=hidden or None)
        path = Path(args.output_dir, SAMPLES_FILE)
        if state.is_world_process_zero and path.is_file():  # the steps after the checkpoint will be taken again
            *lines, _cut_short = path.read_bytes().split(b"\n")
            kept = (line for line in lines if state.global_step and json.loads(line)["step"] <= state.global_step)
            write_atomically(path, b"".join(line + b"\n" for line in kept))

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.update()

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.close()
        if len(self.held_out) > 1:
            (first, reward_before, before), *_rest, (last, reward_after, after) = self.held_out
            print(f"Held-out reward: {reward_before:.3f} at step {first}, {reward_after:.3f} at step {last}")
            for source in [source for source in before if source in after][:_SAMPLES_COMPARED]:
                print(f"\nsource  {source}\nbefore  {before[source]}\nafter   {after[source]}")

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        kind = "held-out" if "eval_reward" in logs else "train"
        logs = {name.removeprefix("eval_"): value for name, value in logs.items()}
        if not state.is_world_process_zero or "reward" not in logs:
            return
        figures = {name: logs[name] for name in ("reward", "kl") if name in logs}
        for name, value in logs.items():
            if part := logged_part(name):
                figures[part] = value
        lines = [f"step {state.global_step}, {kind}: " + "  ".join(f"{k} {v:.3f}" for k, v in figures.items())]
        source, completion = self.latest_samples()[0]
        lines += [f"     {source}", f"  -> {completion}"]
        if kind == "held-out":
            self.held_out.append((state.global_step, logs["reward"], dict(self.latest_samples())))
        if logs["completions/distinct_ratio"] < _COLLAPSED_BELOW:
            lines.append("warning: the policy has collapsed: most sources get the same completion")
        if logs["completions/copy_ratio"] > _COPYING_ABOVE:
            lines.append("warning: the policy is copying: most completions are their source again")
        self._save(Path(args.output_dir, SAMPLES_FILE), {"step": state.global_step, "split": kind})
        tqdm.write("\n".join(lines), file=sys.stderr)

    def _save(self, path: Path, when: dict[str, Any]) -> None:
        with path.open("a", encoding="utf-8") as file:
            for source, completion in dict(self.latest_samples()).items():
                print(json.dumps({**when, "text": source, "rewrite": completion}, ensure_ascii=False), file=file)
