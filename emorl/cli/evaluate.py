"""`emorl evaluate`."""

import json
from argparse import Namespace
from typing import Any

from emorl.cli.streams import aligned
from emorl.data.table_files import read_table
from emorl.evaluation.emotion import measure, summarize
from emorl.evaluation.success import judged_figures
from emorl.inference.rewriter import check_text
from emorl.models.measures import LanguageModel, SentenceSimilarity
from emorl.models.scorer import Scorer
from emorl.styles import Style, parse_intensity

_FORMATS = {"rows": "d", "similarity": ".3f", "perplexity": ".1f", "accuracy": ".1%", "intensity": ".3f"}


def _cell(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def format_table(title: str, figures: dict[str, Any]) -> str:
    rows = [
        [name, *(_cell(row[column], form) for column, form in _FORMATS.items())]
        for name, row in {**figures["pairs"], "all": figures}.items()
    ]
    return (
        f"{title}\n{aligned([['pair', *_FORMATS], *rows])}"
        f"high minus low intensity: {_cell(figures['intensity_gap'], '.3f')}\n"
        f"perplexity over the sources': {_cell(figures['perplexity_ratio'], '.2f')}\n"
        f"facts kept: {_cell(figures['facts_kept'], '.1%')}; stutters: {_cell(figures['stutter_rate'], '.1%')}; "
        f"near copies: {_cell(figures['copy_rate'], '.1%')}"
    )


def format_judged(figures: dict[str, Any]) -> str:
    def shares(name: str) -> str:
        return ", ".join(f"{key} {share:.1%}" for key, share in figures[name].items())

    return (
        f"By the judge\nsuccess: {figures['success']:.1%}\nfailures: {shares('failures')}\n"
        f"in the target emotion: {shares('judge_accuracy_by_pair')}"
    )


def run(arguments: Namespace) -> None:
    table = read_table(arguments.input, arguments.column)
    sources, rewrites = table.read(arguments.column, check_text), table.read("rewrite", check_text)
    emotions, intensities = table.read("emotion", str.strip), table.read("intensity", str.strip)
    scorer, styles = Scorer(arguments.scorer, precision=arguments.precision), {}
    for row, line in enumerate(table.line_numbers):
        if sources[row].strip():
            with table.naming_line(line):
                emotion = scorer.check_emotion(emotions[row].lower())
                styles[row] = Style(emotion, parse_intensity(intensities[row] or "high"))
    models = SentenceSimilarity(precision=arguments.precision), LanguageModel(precision=arguments.precision)
    rows = measure([sources[i] for i in styles], [rewrites[i] for i in styles], [*styles.values()], scorer, *models)
    figures = summarize(rows)
    if arguments.judge:
        from emorl.models.judge import Judge

        figures |= judged_figures(rows, Judge())
    if arguments.json:
        print(json.dumps(figures, indent=2))
    else:
        print(format_table("All outputs (the paper's Table 7)", figures), end="\n\n")
        print(format_table("Outputs in the target emotion (its Table 11)", figures["on_target"]))
        if arguments.judge:
            print(f"\n{format_judged(figures)}")
