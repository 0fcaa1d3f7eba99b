"""`emorl recipes`."""

import shutil
from argparse import Namespace
from pathlib import Path

from emorl.files import check_new_folder

_FOLDERS = ("recipes", "reward_models")  # copied together, since their files include each other


def _root() -> Path:
    """A wheel has them inside the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    return package if (package / _FOLDERS[0]).is_dir() else package.parent


def run(arguments: Namespace) -> None:
    if arguments.action == "list":
        for path in (path for folder in _FOLDERS for path in sorted((_root() / folder).rglob("*.yaml"))):
            first_line = path.read_text(encoding="utf-8").partition("\n")[0]
            print(f"{path.relative_to(_root()).as_posix()}: {first_line.removeprefix('# ')}")
        return
    check_new_folder(arguments.folder)
    for folder in _FOLDERS:
        shutil.copytree(_root() / folder, arguments.folder / folder, ignore=shutil.ignore_patterns("__pycache__"))
    print(f"Copied. Try: emorl train {arguments.folder / 'recipes/quickstart/train.yaml'}")
