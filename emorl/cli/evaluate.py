"""`emorl evaluate`."""

import json
from argparse import Namespace
from typing import Any

from emorl.checks import check_text
from emorl.cli.streams import aligned, figure
from emorl.data.documents import as_plain_text
from emorl.data.table_files import read_table
from emorl.data.tables import Table
from emorl.errors import InputError
from emorl.evaluation.emotion import measure, summarize
from emorl.evaluation.success import judged_figures
from emorl.models.measures import LanguageModel, SentenceSimilarity
from emorl.models.scorer import Scorer
from emorl.styles import Style, parse_intensity

_FORMATS = {"rows": "d", "similarity": ".3f", "perplexity": ".1f", "accuracy": ".1%", "intensity": ".3f"}


def format_table(title: str, figures: dict[str, Any]) -> str:
    rows = [
        [name, *(figure(row[column], form) for column, form in _FORMATS.items())]
        for name, row in {**figures["pairs"], "all": figures}.items()
    ]
    return (
        f"{title}\n{aligned([['pair', *_FORMATS], *rows])}"
        f"high minus low intensity: {figure(figures['intensity_gap'], '.3f')}\n"
        f"perplexity over the sources': {figure(figures['perplexity_ratio'], '.2f')}\n"
        f"facts kept: {figure(figures['facts_kept'], '.1%')}; stutters: {figure(figures['stutter_rate'], '.1%')}; "
        f"near copies: {figure(figures['copy_rate'], '.1%')}"
    )


def format_judged(figures: dict[str, Any]) -> str:
    def shares(name: str) -> str:
        return ", ".join(f"{key} {share:.1%}" for key, share in figures[name].items())

    return (
        f"By the judge\nsuccess: {figures['success']:.1%}\nfailures: {shares('failures')}\n"
        f"in the target emotion: {shares('judge_accuracy_by_pair')}\n"
        f"the source's own emotion is gone: {figure(figures['old_emotion_gone'], '.1%')}"
    )


def format_references(figures: dict[str, Any]) -> str:
    rows = [
        [name, f"{figures[name]:.2f}", "{:.2f} to {:.2f}".format(*interval) if interval else "-"]
        for name, interval in figures["intervals"].items()
    ]
    return (
        "Against the references (the reframing paper's Table 2)\n"
        f"{aligned([['metric', 'value', '95% interval'], *rows])}"
        f"commonest added phrase: {figures['commonest_added_phrase'] or '-'}, "
        f"in {figures['commonest_added_phrase_share']:.1%}"
    )


def _text(cell: str) -> str:
    return as_plain_text(check_text(cell))


def run(arguments: Namespace) -> None:
    table = read_table(arguments.input, arguments.column, arguments.sheet)
    sources, rewrites = table.read(arguments.column, _text), table.read("rewrite", _text)
    references = table.read("reference", _text) if table.has("reference") else None
    has_targets = table.has("emotion") and (references is None or table.has("intensity"))
    if references is None and not has_targets:
        raise InputError(f"{table.name} needs the columns emotion and intensity, or the column reference")
    if arguments.judge and not has_targets:
        raise InputError(f"--judge needs the columns emotion and intensity, which {table.name} lacks")
    kept = [row for row, source in enumerate(sources) if source.strip()]
    if references and (blank := [row for row in kept if not references[row].strip()]):
        with table.naming_line(table.line_numbers[blank[0]]):
            raise InputError("the reference is blank")
    language_model = LanguageModel(precision=arguments.precision)
    figures: dict[str, Any] = {}
    tables = []
    if has_targets:
        figures = _emotion_figures(table, sources, rewrites, language_model, arguments)
        tables.append(format_table("All outputs (the paper's Table 7)", figures))
        tables.append(format_table("Outputs in the target emotion (its Table 11)", figures["on_target"]))
        tables += [format_judged(figures)] if arguments.judge else []
    if references is not None:
        from emorl.evaluation.reframing import reference_figures

        columns = ([column[row] for row in kept] for column in (sources, rewrites, references))
        figures |= reference_figures(*columns, language_model=language_model)
        tables.append(format_references(figures))
    print(json.dumps(figures, indent=2) if arguments.json else "\n\n".join(tables))


def _emotion_figures(
    table: Table, sources: list[str], rewrites: list[str], language_model: LanguageModel, arguments: Namespace
) -> dict[str, Any]:
    emotions, intensities = table.read("emotion", str.strip), table.read("intensity", str.strip)
    scorer, styles = Scorer(arguments.scorer, precision=arguments.precision), {}
    for row, line in enumerate(table.line_numbers):
        if sources[row].strip():
            with table.naming_line(line):
                emotion = scorer.check_emotion(emotions[row].lower())
                styles[row] = Style(emotion, parse_intensity(intensities[row] or "high"))
    models = SentenceSimilarity(precision=arguments.precision), language_model
    rows = measure([sources[i] for i in styles], [rewrites[i] for i in styles], [*styles.values()], scorer, *models)
    figures = summarize(rows)
    if arguments.judge:
        from emorl.models.judge import Judge

        figures |= judged_figures(rows, Judge())
    return figures
