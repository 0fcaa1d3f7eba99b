"""The pinned files of each public corpus, and their cache."""

import hashlib
import http.client
import json
import os
import urllib.parse
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from emorl.errors import InputError
from emorl.files import cache_folder, write_atomically

URL_TEMPLATE = "https://raw.githubusercontent.com/{repo}/{commit}/{path}"


@dataclass(frozen=True)
class PinnedFile:
    dataset: str
    repo: str
    commit: str
    path: str
    sha256: str
    size: int
    licence: str
    credit: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def url(self) -> str:
        return URL_TEMPLATE.format(repo=self.repo, commit=self.commit, path=urllib.parse.quote(self.path))

    def read(self) -> bytes:
        """The file's checked content: from the mirror, else the cache, else its URL."""
        mirror = os.environ.get("EMORL_DATA_MIRROR")
        if mirror and (mirrored := Path(mirror, self.repo, self.path)).is_file():
            return self._checked(mirrored.read_bytes(), str(mirrored))
        cached = cache_folder("data") / self.repo / self.path
        if cached.is_file() and self._matches(content := cached.read_bytes()):
            return content
        try:
            with urllib.request.urlopen(self.url, timeout=60) as response:
                content = response.read(self.size + 1)
        except (OSError, http.client.HTTPException) as error:
            raise InputError(f"could not download {self.url} ({error}); try again, or save it as {cached}") from error
        write_atomically(cached, self._checked(content, self.url))
        return content

    def read_text(self) -> str:
        return self.read().decode("utf-8-sig").replace("\r\n", "\n")

    def _matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def _checked(self, content: bytes, origin: str) -> bytes:
        if not self._matches(content):
            raise InputError(f"{origin} is corrupt: its checksum is not the manifest's {self.sha256}")
        return content


def pinned_files(dataset: str) -> list[PinnedFile]:
    entries = json.loads(Path(__file__).with_name("manifest.json").read_text(encoding="utf-8"))
    return [
        PinnedFile(dataset, e["repo"], e["commit"], e["path"], e["sha256"], e["bytes"], e["licence"], e["credit"])
        for e in entries
        if e["dataset"] == dataset
    ]
