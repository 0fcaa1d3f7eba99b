"""`emorl data`."""

from argparse import Namespace

from emorl.data import catalog
from emorl.errors import InputError
from emorl.files import check_new_folder, write_json_lines
from emorl.reframing.pseudo import FILTERED, build

_SETS_OF = {"handles": ["intensity", "emotions"], "filter": [*FILTERED], "rows": [*FILTERED], "sample": ["built-yelp"]}


def run(arguments: Namespace) -> None:
    if arguments.action == "list":
        for name in catalog.NAMES:
            corpora = catalog.BUILT[name][1] if name in catalog.BUILT else ()
            print(f"{name}: built from {', '.join(corpora)}, on their terms" if corpora else catalog.terms(name)[0])
        for name, (corpus, _) in FILTERED.items():
            print(f"{name}: built from {corpus} by a trained filter, on its terms")
        return
    name = arguments.name
    print(*catalog.terms(FILTERED[name][0] if name in FILTERED else name), sep="\n", flush=True)
    given = {option: getattr(arguments, option) for option in _SETS_OF if getattr(arguments, option) is not None}
    for option in given:
        if name not in _SETS_OF[option]:
            raise InputError(f"--{option} is for the data sets {' and '.join(_SETS_OF[option])}")
    if arguments.output:
        check_new_folder(arguments.output)
    elif name in FILTERED:
        raise InputError(f"{name} takes minutes to build and is not cached; give --output, a new folder")
    splits = catalog.as_datasets(build(name, **given)) if name in FILTERED else catalog.load(name, **given)
    for split, rows in splits.items():
        print(f"{split}: {len(rows):,} rows of {', '.join(rows.column_names)}")
        if arguments.output:
            write_json_lines(arguments.output / f"{split}.jsonl", rows)
    if not splits:
        print("no pair passed the filter")
