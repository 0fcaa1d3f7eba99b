"""Converted models on disk, named by what they were made from. Any of them may be deleted."""

import hashlib
import json
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from huggingface_hub import try_to_load_from_cache
from tokenizers import Tokenizer

from emorl.errors import InputError
from emorl.files import cache_folder
from emorl.models.batching import TextModel
from emorl.models.int8.session import Session

KEPT_MODELS = 10
_HASHED_BELOW = 64 << 20  # bytes; a larger file is known by its place, size and date
_MODEL_FILES = ("*.safetensors", "*config.json", "*Pooling/config.json", "modules.json", "tokenizer.json")
_SESSIONS: WeakValueDictionary[Path, Session] = WeakValueDictionary()


def _fingerprint(source: str | Path) -> Iterator[bytes]:
    if not Path(source).is_dir():
        yield str(source).encode()
        with suppress(ValueError):  # not a hub id either, which loading will report
            yield str(try_to_load_from_cache(str(source), "config.json")).encode()  # its path has the revision
        return
    for path in sorted(path for pattern in _MODEL_FILES for path in Path(source).glob(pattern)):
        status = path.stat()
        yield (
            path.read_bytes()
            if status.st_size < _HASHED_BELOW
            else f"{path.resolve()} {status.st_size} {status.st_mtime_ns}".encode()
        )


def _folder_for(kind: str, sources: Sequence[str | Path]) -> Path:
    # The converter is among the sources, so that a release which changes it converts again.
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
    for source in sources:
        for part in _fingerprint(source):
            digest.update(part)
    return cache_folder("int8") / f"{kind}-{digest.hexdigest()[:24]}"


@contextmanager
def _staging(root: Path) -> Iterator[Path]:
    try:
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            yield Path(scratch)
    except OSError as error:
        raise InputError(
            f"cannot keep a converted model in {root}: {error.strerror}; "
            "set EMORL_CACHE to another folder, or choose the precision float32"
        ) from error


class Converted:
    """`sources` are the hub ids and folders that `load` reads. It is called only if they have not been converted."""

    def __init__(self, kind: str, sources: Sequence[str | Path], load: Callable[[], TextModel]) -> None:
        self._kind, self._load, self._lock = kind, load, threading.Lock()
        self._folder = _folder_for(kind, sources)
        if not _is_whole(self._folder):
            loaded = load()
            self._folder = _folder_for(kind, sources)  # loading may have downloaded the model
            _convert(kind, loaded, self._folder)
        with suppress(OSError):  # the cache may be read-only
            os.utime(self._folder)
        self.settings: dict[str, Any] = json.loads(self.file("settings.json").read_bytes())
        self.tokenizer = Tokenizer.from_file(str(self.file("tokenizer.json")))
        self.tokenizer.encode_special_tokens = self.settings["split_special_tokens"]

    def session(self, name: str) -> Session:
        """Shared with every other user of this model in the process."""
        return _SESSIONS.setdefault(self._folder / name, Session(partial(self.file, name)))

    def file(self, name: str) -> Path:
        """Converts again if the folder was deleted while this process ran."""
        with self._lock:
            if not _is_whole(self._folder):
                _convert(self._kind, self._load(), self._folder)
        return self._folder / name


def _sizes(folder: Path) -> str:
    return str(sorted((path.name, path.stat().st_size) for path in folder.glob("*.*")))


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / "sizes").read_text() == _sizes(folder)
    except OSError:
        return False


def _convert(kind: str, loaded: TextModel, folder: Path) -> None:
    from emorl.models.int8 import convert

    with _staging(folder.parent) as scratch:
        getattr(convert, kind)(loaded, scratch)
        (scratch / "sizes").write_text(_sizes(scratch))
        # As open as the cache itself, so that one user may fill it for others.
        for path in (scratch, *scratch.iterdir()):
            path.chmod(folder.parent.stat().st_mode & (0o777 if path.is_dir() else 0o666))
        if not _is_whole(folder):
            shutil.rmtree(folder, ignore_errors=True)
        try:
            scratch.rename(folder)
        except OSError:
            if not _is_whole(folder):  # else another process was quicker
                raise
    with suppress(FileNotFoundError):
        for old in sorted(folder.parent.iterdir(), key=lambda path: -path.stat().st_mtime)[KEPT_MODELS:]:
            shutil.rmtree(old, ignore_errors=True)
