"""A stage's folder: whether its run is finished, where it resumes, and keeping it from harm."""

import hashlib
import json
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from accelerate import PartialState

from emorl.errors import InputError
from emorl.files import write_atomically
from emorl.training.recipe import Settings
from emorl.training.record import CARD_FILE, RUN_FILE, write_run

SETTINGS_FILE = "settings.json"
_ADVICE = "choose another --output_dir, or delete that folder"


def _recorded(folder: Path) -> dict[str, Any]:
    return json.loads((folder / RUN_FILE).read_bytes()) if (folder / RUN_FILE).is_file() else {}


def last_whole_checkpoint(folder: Path) -> Path | None:
    """The main process writes Trainer's state last, and each other process its random state."""
    whole, processes = {}, _recorded(folder).get("processes", 1)
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        random_states = [path for path in state.parent.glob("rng_state_*.pth") if zipfile.is_zipfile(path)]
        try:
            if not random_states or len(random_states) >= processes:
                whole[json.loads(state.read_bytes())["global_step"]] = state.parent
        except ValueError:
            continue
    return whole[max(whole)] if whole else None


class RunFolder:
    """`last_file` marks the stage as finished, and `settings` are those that it is asked to run with."""

    def __init__(self, path: Path, last_file: str, settings: Settings) -> None:
        self.path, self._marker, self._settings = path, path / last_file, settings
        self._chosen: str | None = settings.get("resume_from_checkpoint")
        self._goes_back = self._chosen is not None and Path(self._chosen).resolve().parent == path.resolve()

    def has_begun(self) -> bool:
        """Whether a stage has run here. A file of that name may be the user's own."""
        record = self.path / SETTINGS_FILE
        return self._goes_back or (record.is_file() and b'"output_dir":' in record.read_bytes())

    def check_nothing_is_built_on_it(self, others: Iterable[RunFolder]) -> None:
        """A stage that has begun would be skipped or resumed, and so keep what it took from the earlier run."""
        for other in () if self.has_begun() else others:
            if other.has_begun() and any(path.is_relative_to(self.path) for path in other._inputs()):
                raise InputError(f"{other.path} was built on an earlier run of {self.path}; {_ADVICE}")

    def check_holds_no_other_model(self, last_files: Iterable[str]) -> None:
        for name in (CARD_FILE, SETTINGS_FILE, RUN_FILE):
            if (self.path / name).exists() and not self.has_begun():
                raise InputError(f"a run would replace {self.path / name}; choose another --output_dir")
        own = self._marker.name if not self._chosen or self._goes_back else None
        if any((self.path / name).is_file() for name in last_files if name != own):
            raise InputError(f"{self.path} holds another finished run; {_ADVICE}")

    def is_finished(self) -> bool:
        """Not if it is asked to go on from a checkpoint."""
        if self._chosen or not self._marker.is_file():
            return False
        self._check_same_run()
        return True

    def checkpoint(self) -> str | None:
        """The one to resume from."""
        if self._chosen:
            if not Path(self._chosen, "trainer_state.json").is_file():
                raise InputError(f"{self._chosen} is not a checkpoint: it has no trainer_state.json")
            return self._chosen
        if not (last := last_whole_checkpoint(self.path)):
            return None
        self._check_same_run()
        if (earlier := _recorded(self.path).get("processes", 1)) != PartialState().num_processes:
            raise InputError(f"{self.path} was trained by {earlier} process(es); resume it with as many")
        return str(last)

    @contextmanager
    def running(self, run: dict[str, Any]) -> Iterator[None]:
        """If the stage refuses its input, a run that was asked to go on is left as it was."""
        processes, moved = PartialState(), {}
        records = (self.path / SETTINGS_FILE, self.path / RUN_FILE, self._marker) if self._goes_back else ()
        earlier = {path: path.read_bytes() for path in records if path.is_file()}
        processes.wait_for_everyone()  # so that all of them judge the folder before any writes to it
        if processes.is_main_process:
            self._marker.unlink(missing_ok=True)
            write_atomically(self.path / SETTINGS_FILE, json.dumps(self._settings, indent=2).encode())
            write_run(self.path, {**run, "tables": self._checksums()})
            moved = self._set_aside_later_checkpoints()
        try:
            yield
        except InputError:
            for path, content in earlier.items():  # its weights are replaced only at the end
                write_atomically(path, content)
            for path, aside in moved.items():
                if not path.exists():
                    aside.rename(path)
            raise
        PartialState().wait_for_everyone()

    def _inputs(self) -> Iterator[Path]:
        """Each setting that could be a path."""
        for name, value in self._settings.items():
            listed = value if isinstance(value, list) else [value]
            yield from (Path(own) for own in listed if isinstance(own, str) and name != "output_dir")

    def _checksums(self) -> dict[str, str]:
        tables = (value for name, value in self._settings.items() if name.endswith(("dataset", "corpus")))
        paths = (Path(table) for table in tables if isinstance(table, str))
        return {str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()}

    def _check_same_run(self) -> None:
        """Refuses to skip or resume work that was done under other settings, or on other rows."""
        record, settings = self.path / SETTINGS_FILE, self._settings
        earlier = json.loads(record.read_bytes()) if record.is_file() else settings
        for name in sorted({*earlier, *settings} - {"output_dir", "resume_from_checkpoint", "hub_token"}):
            if earlier.get(name) != settings.get(name):
                raise InputError(
                    f"{self.path} holds a run with {name}={earlier.get(name)!r}, not {settings.get(name)!r}; {_ADVICE}"
                )
        for table, checksum in self._checksums().items():
            if _recorded(self.path).get("tables", {}).get(table, checksum) != checksum:
                raise InputError(f"{table} has changed since {self.path} was trained on it; {_ADVICE}")

    def _set_aside_later_checkpoints(self) -> dict[Path, Path]:
        """They belong to the run that is given up, and would be taken for this one's when it next resumes."""
        if not self._goes_back:
            return {}
        step = json.loads(Path(str(self._chosen), "trainer_state.json").read_bytes())["global_step"]
        numbered = ((path, path.name.removeprefix("checkpoint-")) for path in self.path.glob("checkpoint-*"))
        if not (later := [path for path, number in numbered if number.isdigit() and int(number) > step]):
            return {}
        aside = Path(tempfile.mkdtemp(prefix="given-up-", dir=self.path))
        return {path: path.rename(aside / path.name) for path in later}
