"""`emorl ui`."""

from argparse import Namespace
from importlib.util import find_spec

from emorl.cli.main import build_parser, run_command
from emorl.errors import InputError
from emorl.inference.reframer import Reframer
from emorl.inference.rewriter import Rewriter


def run(arguments: Namespace) -> None:
    if not find_spec("gradio"):
        raise InputError("the page needs Gradio: install emorl with its ui extra, as in pip install '.[ui]'")
    rewriter = Rewriter(arguments.model)
    from emorl.web.page import build_page, serve

    def run_on_file(command: list[str]) -> None:
        own_model = [f"--model={arguments.model}"] if arguments.model and command[0] == "rewrite" else []
        run_command(build_parser().parse_args([*command, *own_model]))

    serve(build_page(rewriter, Reframer(), run_on_file), arguments.port)
