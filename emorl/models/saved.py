"""The folders that hold trained weights, each described by a JSON index."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from emorl.cues import Cues
from emorl.errors import InputError
from emorl.files import write_atomically
from emorl.styles import PROMPT

SHIPPED = Path(__file__).parent.parent / "weights"
FORMAT_VERSION = 1
INDEX_FILE = "emorl.json"
SHORTLIST_FILE = "shortlist.json"
CUES_FILE = "cues.json"
DISTANT_INDEX = "distant.json"
EDITOR_INDEX = "editor.json"
FILTER_INDEX = "filter.json"
SCORER_INDEX = "scorer.json"
SEARCH_INDEX = "search.json"
TWO_ENCODERS_INDEX = "two_encoders.json"
# Two levels down: on resuming, Trainer loads every adapter that lies directly under a checkpoint.
WARM_START = "adapters/warm-start"
_OWN_SCORER = "adapters/scorer"
ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"


def locate(name: str | Path, marker: str, *others: str) -> Path:
    """The local folder for a path or a hub id, which must hold the file `marker` or one of the `others`."""
    folder = Path(name).expanduser()
    if not folder.exists():
        from huggingface_hub import snapshot_download
        from tqdm import tqdm

        wanted = ["*.json", "*.safetensors", "*.txt", "*.model"]
        only_if_slow: Any = partial(tqdm, delay=3, leave=False, disable=None)
        try:
            folder = Path(snapshot_download(str(name), allow_patterns=wanted, tqdm_class=only_if_slow))
        except (OSError, ValueError) as error:
            raise InputError(f"{name} is not a folder, and could not be had from the hub under that name") from error
    if not any((folder / own).is_file() for own in (marker, *others)):
        raise InputError(f"{name} has no {marker}: it is not a finished run, checkpoint or export of this kind")
    return folder


def read_index(path: Path) -> dict[str, Any]:
    try:
        index = json.loads(path.read_text(encoding="utf-8"))
        version = int(index.pop("format_version"))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged: {error!r}") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, which needs a newer emorl")
    return index


def write_index(path: Path, index: dict[str, Any], indent: int | None = 2) -> None:
    write_atomically(path, (json.dumps({"format_version": FORMAT_VERSION, **index}, indent=indent) + "\n").encode())


def adapter_folder(folder: Path) -> str:
    """The folder as PEFT wants it. PEFT would unpickle an `adapter_model.bin` if safetensors were missing."""
    if not (folder / ADAPTER_WEIGHTS).is_file():
        raise InputError(f"{folder} has no {ADAPTER_WEIGHTS}; weights load from safetensors only")
    return str(folder)


def copy_adapter(source: Path, target: Path, half: bool = False) -> None:
    from safetensors.torch import load_file, save

    weights = load_file(Path(adapter_folder(source), ADAPTER_WEIGHTS))
    write_atomically(target / ADAPTER_CONFIG, (source / ADAPTER_CONFIG).read_bytes())
    write_atomically(target / ADAPTER_WEIGHTS, save({name: w.half() if half else w for name, w in weights.items()}))


@dataclass
class SavedRewriter:
    """A base model, the warm start merged into it, and an adapter for each style. Paths are relative to the folder."""

    base_model: str
    styles: dict[str, str | None]  # None: the style has no adapter of its own
    warm_start: str | None = None
    prompt: str = PROMPT
    folder: Path = field(default_factory=Path)
    cues: Cues = field(default_factory=dict)  # those that the warm start learnt
    overused: list[str] = field(default_factory=list)  # words that count against a candidate
    scorer: str | None = (
        None  # that ranks its candidates: a part of the folder or a classifier; None is the shipped one
    )
    may_negate: bool = False  # whether a rewrite may drop a negation, as a change of sentiment must

    @classmethod
    def open(cls, name: str | Path | None = None, shipped: str = "rewriter") -> SavedRewriter:
        """Reads a folder or a hub id; by default, or as `shipped`, the shipped one."""
        is_shipped = name is None or (name == "shipped" and not Path(name).exists())
        folder = locate(SHIPPED / shipped if is_shipped else str(name), INDEX_FILE)
        cues = read_index(folder / CUES_FILE) if (folder / CUES_FILE).is_file() else {}
        try:
            return cls(**read_index(folder / INDEX_FILE), **cues, folder=folder)
        except TypeError as error:
            raise InputError(f"{folder / INDEX_FILE} is damaged: {error}") from error

    @property
    def base_location(self) -> str:
        """`.` stands for a whole model saved in this folder."""
        return str(self.folder.resolve()) if self.base_model == "." else self.base_model

    @property
    def scorer_location(self) -> str | None:
        return str(self.folder / self.scorer) if self.scorer == _OWN_SCORER else self.scorer

    def with_scorer(self, location: str | None) -> SavedRewriter:
        """An emorl scorer is copied into the folder. A classifier is large, and is only named."""
        if location is None or not Path(location).is_dir():
            return replace(self, scorer=location)
        if not Path(location, SCORER_INDEX).is_file():
            return replace(self, scorer=str(Path(location).resolve()))
        copy_adapter(Path(location), self.folder / _OWN_SCORER)
        write_atomically(self.folder / _OWN_SCORER / SCORER_INDEX, Path(location, SCORER_INDEX).read_bytes())
        return replace(self, scorer=_OWN_SCORER)

    @property
    def shortlist(self) -> list[int] | None:
        """The tokens that a rewrite may add to its source's; None if it may add any."""
        path = self.folder / SHORTLIST_FILE
        return read_index(path)["tokens"] if path.is_file() else None

    def derive(self, folder: Path, **changes: Any) -> SavedRewriter:
        """The same base, warm start, prompt and cues, but for `changes`, in a folder that does not need this one."""
        if self.warm_start and "warm_start" not in changes:
            copy_adapter(self.folder / self.warm_start, folder / WARM_START)
        same = SavedRewriter(self.base_location, {}, self.warm_start and WARM_START, self.prompt, folder, self.cues)
        return replace(same, **changes)

    def write(self) -> None:
        index = asdict(self)
        del index["folder"]
        for name in ("scorer", "may_negate"):
            if not index[name]:
                del index[name]
        if wording := {name: value for name in ("cues", "overused") if (value := index.pop(name))}:
            write_index(self.folder / CUES_FILE, wording)
        else:
            (self.folder / CUES_FILE).unlink(missing_ok=True)
        write_index(self.folder / INDEX_FILE, index)
