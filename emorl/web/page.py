"""The page's layout, its HTTP API, and serving them on loopback."""

import inspect
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from emorl.data.documents import DOCUMENT_SUFFIXES
from emorl.data.tables import TABLE_SUFFIXES
from emorl.errors import InputError
from emorl.inference.reframer import Reframer
from emorl.inference.rewriter import Rewriter
from emorl.web.actions import Files, bars, every_style, marked

MAX_UPLOAD = "50mb"
_NO_STRATEGY, _REFRAME = "any", "reframe"
_PRIVATE: dict[str, Any] = {"api_visibility": "private"}


def _explained(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except InputError as error:
            # Gradio shows a message as HTML, and this one may quote the user's text.
            raise gr.Error(escape(str(error), quote=False), duration=None, print_exception=False) from error

    call.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return call


def _target(rewriter: Rewriter, *more: str) -> tuple[Any, Any]:
    emotion = gr.Radio([*rewriter.emotions, *more], value=rewriter.emotions[0], label="Emotion")
    return emotion, gr.Slider(0, 1, 1, step=0.05, label="Intensity", info="0 is mild, 1 is strong")


def _rewrite_tab(rewriter: Rewriter) -> None:
    text = gr.Textbox("Maya opened the letter and read it twice.", label="Text", lines=2)
    emotion, intensity = _target(rewriter)
    with gr.Row():
        one, every = gr.Button("Rewrite", variant="primary"), gr.Button("Compare all styles")
    result = gr.HTML(elem_id="result")

    def show_rewrite(text: str, emotion: str, intensity: float) -> str:
        (record,) = rewriter.rewrite_records(text, emotion, intensity)
        return marked(record) + bars(record)

    triggers = [one.click, emotion.input, intensity.release]
    gr.on(
        triggers, _explained(show_rewrite), [text, emotion, intensity], result, trigger_mode="always_last", **_PRIVATE
    )
    every.click(_explained(lambda text: every_style(rewriter, text)), text, result, **_PRIVATE)


def _reframe_tab(reframer: Reframer) -> None:
    text = gr.Textbox("I failed the exam again.", label="Complaint", lines=2)
    choices = [(name.replace("_", "-"), name) for name in (_NO_STRATEGY, *reframer.strategies)]
    strategy = gr.Radio(choices, value=_NO_STRATEGY, label="Strategy")
    button, result = gr.Button("Reframe", variant="primary"), gr.HTML(elem_id="reframed")
    gr.Markdown("This is a writing aid, not care for someone in crisis.")

    def show_reframe(text: str, strategy: str) -> str:
        return marked(reframer.reframe_records(text, None if strategy == _NO_STRATEGY else strategy)[0])

    button.click(_explained(show_reframe), [text, strategy], result, **_PRIVATE)


def _file_tab(rewriter: Rewriter, files: Files) -> None:
    upload = gr.File(label="A table or a document", file_types=[*TABLE_SUFFIXES, *DOCUMENT_SUFFIXES], height=160)
    column = gr.Textbox("text", label="The table's text column")
    emotion, intensity = _target(rewriter, _REFRAME)
    button, result = gr.Button("Rewrite the file", variant="primary"), gr.File(label="Result", interactive=False)

    def rewrite_file(file: str | None, emotion: str, intensity: float, column: str) -> str:
        target = [_REFRAME] if emotion == _REFRAME else ["rewrite", f"--emotion={emotion}", f"--intensity={intensity}"]
        return files(file, [*target, f"--column={column}"])

    button.click(_explained(rewrite_file), [upload, emotion, intensity, column], result, api_name="rewrite_file")


def build_page(rewriter: Rewriter, reframer: Reframer, run_command: Callable[[list[str]], None]) -> gr.Blocks:
    def rewrite(text: str, emotion: str, intensity: float = 1.0) -> dict[str, Any]:
        return asdict(rewriter.rewrite_records([text], emotion, intensity)[0])

    def reframe(text: str, strategy: str | None = None) -> dict[str, Any]:
        return asdict(reframer.reframe_records([text], strategy)[0])

    def score(text: str) -> dict[str, float]:
        return rewriter.scorer.score([text])[0]

    with gr.Blocks(title="emorl", analytics_enabled=False, delete_cache=(3600, 86400)) as page:
        gr.Markdown("# emorl")
        with gr.Tab("Rewrite"):
            _rewrite_tab(rewriter)
        with gr.Tab("Reframe"):
            _reframe_tab(reframer)
        with gr.Tab("File"):
            _file_tab(rewriter, Files(run_command))
        for function in (rewrite, reframe, score):
            gr.api(_explained(function), api_name=function.__name__)
    return page


def serve(page: gr.Blocks, port: int, block: bool = True) -> None:
    """Every argument that an environment variable could open to the network is spelt out."""
    try:
        page.launch(
            server_name="127.0.0.1",
            server_port=port,
            share=False,
            ssr_mode=False,
            mcp_server=False,
            enable_monitoring=False,
            quiet=True,
            prevent_thread_lock=True,
            max_file_size=MAX_UPLOAD,
            footer_links=["api"],
            theme=gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
            css_paths=Path(__file__).with_name("page.css"),
            # Else a site could reach the page by pointing a name of its own at 127.0.0.1.
            app_kwargs={"middleware": [Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])]},
        )
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on port {port}; choose another with --port") from error
    print(f"Open {page.local_url} (Ctrl+C stops it)", flush=True)
    if block:
        page.block_thread()
