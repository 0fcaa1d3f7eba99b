"""What the page and its HTTP API do, in plain values."""

import re
import shutil
import tempfile
import time
from collections.abc import Callable
from difflib import SequenceMatcher
from html import escape
from pathlib import Path

from emorl.errors import InputError
from emorl.inference.rewriter import Rewriter
from emorl.inference.rows import Rewrite
from emorl.styles import Style

_TOKEN = re.compile(r"\w+(?:['’]\w+)?|\s+|.", re.DOTALL)


def marked(record: Rewrite) -> str:
    """The rewrite as HTML, with its new words marked."""
    before, after = _TOKEN.findall(record.text), _TOKEN.findall(record.rewrite)
    pieces = []
    matcher = SequenceMatcher(None, list(map(str.lower, before)), list(map(str.lower, after)))
    for kind, _, _, start, end in matcher.get_opcodes():
        piece = escape("".join(after[start:end]))
        pieces.append(f"<mark>{piece}</mark>" if kind != "equal" and piece.strip() else piece)
    status = "" if record.status == "ok" else f'<p class="status">{escape(record.status)}</p>'
    return f'<p class="rewrite">{"".join(pieces)}</p>{status}'


def bars(record: Rewrite) -> str:
    emotion = Style.parse(record.style).emotion
    scores = {f"Chance of {emotion}": record.probability, "Intensity": record.intensity, "Quality": record.quality}
    return "".join(
        f'<label class="score"><span>{escape(name)}</span><progress value="{value:.2f}"></progress>{value:.2f}</label>'
        for name, value in scores.items()
        if value is not None
    )


def every_style(rewriter: Rewriter, text: str) -> str:
    rows = (
        f"<dt>{escape(record.style.replace('-', ', '))}</dt><dd>{marked(record)}</dd>"
        for record in rewriter.in_every_style(text)
    )
    return f'<dl class="styles">{"".join(rows)}</dl>'


class Files:
    """Runs a command on an uploaded file. Earlier results are deleted, since Gradio serves a copy of its own."""

    def __init__(self, run_command: Callable[[list[str]], None]) -> None:
        self._run_command, self._folder = run_command, tempfile.TemporaryDirectory(prefix="emorl-")

    def __call__(self, upload: str | None, command: list[str]) -> str:
        if not upload:
            raise InputError("choose a file first")
        source, folder = Path(upload), Path(self._folder.name)
        for earlier in folder.iterdir():
            if time.time() - earlier.stat().st_mtime > 60:
                shutil.rmtree(earlier)
        result = Path(tempfile.mkdtemp(dir=folder), f"{source.stem}-rewritten{source.suffix}")
        try:
            self._run_command([*command, f"--input={source}", f"--output={result}"])
        except InputError as error:
            raise InputError(str(error).replace(str(source), source.name)) from error
        return str(result)
