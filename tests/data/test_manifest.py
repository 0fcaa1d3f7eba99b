import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from emorl import InputError
from emorl.data import catalog, corpora, manifest

CONTENT = b"one line\n"
FILE = manifest.PinnedFile("set", "o/r", "c0", "a b.txt", hashlib.sha256(CONTENT).hexdigest(), len(CONTENT), "", "")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The path on a loopback server from which FILE downloads."""
    (tmp_path / "site").mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site"))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setattr(manifest, "URL_TEMPLATE", f"http://127.0.0.1:{server.server_port}/{{path}}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("EMORL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("EMORL_DATA_MIRROR", str(tmp_path / "mirror"))
    yield tmp_path / "site" / FILE.path
    server.shutdown()
    server.server_close()


def test_a_download_is_cached_and_a_damaged_cache_is_mended(served):
    served.write_bytes(CONTENT)
    assert FILE.read() == CONTENT
    (manifest.cache_folder("data") / FILE.repo / FILE.path).write_bytes(b"one")
    assert FILE.read() == CONTENT
    served.unlink()
    assert FILE.read() == CONTENT


@pytest.mark.parametrize(("content", "message"), [(None, "could not download.*404"), (b"one", "is corrupt")])
def test_a_bad_download_is_a_clear_error_and_leaves_no_file(served, content, message):
    if content:
        served.write_bytes(content)
    with pytest.raises(InputError, match=message):
        FILE.read()
    assert not [path for path in manifest.cache_folder("data").rglob("*") if path.is_file()]


def test_the_mirror_comes_first_and_is_checked(served, tmp_path):
    mirrored = tmp_path / "mirror" / FILE.repo / FILE.path
    mirrored.parent.mkdir(parents=True)
    mirrored.write_bytes(CONTENT)
    assert FILE.read() == CONTENT
    mirrored.write_bytes(b"other")
    with pytest.raises(InputError, match=r"mirror.*corrupt"):
        FILE.read()


def test_every_corpus_is_pinned_and_has_a_licence():
    for name in corpora.READERS:
        files = manifest.pinned_files(name)
        assert files and all(len(file.commit) == 40 and len(file.sha256) == 64 for file in files)
        assert files[0].licence in catalog.terms(name)[0]
