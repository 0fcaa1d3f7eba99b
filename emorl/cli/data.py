"""`emorl data`."""

import json
from argparse import Namespace

from emorl.data import catalog
from emorl.errors import InputError
from emorl.files import check_new_folder, write_atomically


def run(arguments: Namespace) -> None:
    if arguments.action == "list":
        for name in catalog.NAMES:
            corpora = catalog.BUILT[name][1] if name in catalog.BUILT else ()
            print(f"{name}: built from {', '.join(corpora)}, on their terms" if corpora else catalog.terms(name)[0])
        return
    print(*catalog.terms(arguments.name), sep="\n", flush=True)
    if arguments.handles and arguments.name not in ("intensity", "emotions"):
        raise InputError("--handles is for the data sets with cleaned tweets: intensity and emotions")
    if arguments.output:
        check_new_folder(arguments.output)
    options = {"handles": arguments.handles} if arguments.handles else {}
    for split, rows in catalog.load(arguments.name, **options).items():
        print(f"{split}: {len(rows):,} rows of {', '.join(rows.column_names)}")
        if arguments.output:
            lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            write_atomically(arguments.output / f"{split}.jsonl", lines.encode())
