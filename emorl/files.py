"""Reading users' files, and writing a file whole or not at all."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from emorl.errors import InputError

MAX_LINE = 1_000_000  # characters, in a table or on standard input


def cache_folder(name: str) -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "emorl")
    return Path(os.environ.get("EMORL_CACHE") or default, name)


@contextmanager
def open_user_text(path: Path) -> Iterator[TextIO]:
    """The file as text, with its line endings as they are."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        before = error.object[max(error.start - 30, 0) : error.start].decode(errors="ignore")
        raise InputError(f"{path} is not UTF-8 text (after {before!r}); save it as UTF-8") from error


def read_user_text(path: Path) -> str:
    with open_user_text(path) as file:
        return file.read()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)  # a private file stays private
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def write_json_lines(path: Path, rows: Iterable[Any]) -> None:
    write_atomically(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode())


def check_new_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists and is not an empty folder")
