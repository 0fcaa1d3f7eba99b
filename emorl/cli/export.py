"""`emorl export`."""

from argparse import Namespace

from emorl.inference.export import export


def run(arguments: Namespace) -> None:
    export(arguments.style, arguments.folder, arguments.model, arguments.merged)
    print(arguments.folder)
