"""Finding the prose in a text, and putting rewrites back with everything around them intact."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt

from emorl.data.sentences import sentence_spans

DOCUMENT_SUFFIXES = (".txt", ".md")
Span = tuple[int, int]

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_BREAK = re.compile(r"[ \t]*[\r\n][\s>]*")  # with a block quote's marker on the next line
_LINE_MARKERS = re.compile(r"(?:[ \t>]|(?:[-*+•]|\d+[.)])[ \t](?:\[[ xX]\] )?)*")
_FRONT_MATTER = re.compile(r"---\r?\n.*?\n---[ \t]*(?=[\r\n]|$)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?:[.!?…]|--|—)[\"'”’)*_]*$")
_SHORTEST_WRAPPED_LINE = 50


def _prose_lines(text: str, markdown: bool) -> Iterator[list[re.Match[str]]]:
    """The lines of each paragraph. In Markdown, not those of headings, code, tables, HTML or front matter."""
    lines = list(_LINE.finditer(text))
    if markdown:
        front_matter = _FRONT_MATTER.match(text)
        for token in MarkdownIt().enable("table").parse(text):
            if token.type == "paragraph_open" and token.map:
                paragraph = lines[slice(*token.map)]
                if not front_matter or paragraph[0].start() >= front_matter.end():
                    yield paragraph
        return
    paragraph = []
    for line in lines:
        starts_item = line[0][: _LINE_MARKERS.match(line[0]).end()].strip()  # type: ignore[union-attr]
        ends_short = paragraph and len(paragraph[-1][0]) < _SHORTEST_WRAPPED_LINE and not line[0].lstrip()[:1].islower()
        if paragraph and (not line[0].strip() or starts_item or ends_short):
            yield paragraph
            paragraph = []
        if line[0].strip():
            paragraph.append(line)
    if paragraph:
        yield paragraph


def document_spans(text: str, markdown: bool) -> list[Span]:
    """Each sentence of prose. What does not end like a sentence, such as a title, is left out."""
    spans = []
    for lines in _prose_lines(text, markdown):
        start = _LINE_MARKERS.match(text, lines[0].start()).end()  # type: ignore[union-attr]
        flat = _LINE_BREAK.sub(lambda match: " " * len(match[0]), text[start : lines[-1].end()])
        for first, last in sentence_spans(flat):
            sentence = flat[first:last]
            if (
                _SENTENCE_END.search(sentence[-8:])
                and (" " in sentence or len(lines) > 1)
                and not _is_heading(sentence)
            ):
                spans.append((start + first, start + last))
    return spans


def _is_heading(sentence: str) -> bool:
    return sentence.isupper() and sentence.endswith(".")


def unit_spans(text: str, max_words: int) -> list[Span]:
    """The whole text as one span; above `max_words`, its sentences, and then the sentences within a quotation."""
    stripped = text.strip()
    if len(stripped.split()) <= max_words:
        start = len(text) - len(text.lstrip())
        return [(start, start + len(stripped))] if stripped else []
    spans = []
    flat = re.sub(r"(?<!\n)\r?\n(?![\r\n])>*", lambda match: " " * len(match[0]), text)
    for start, end in sentence_spans(flat):
        if len(flat[start:end].split()) <= max_words:
            spans.append((start, end))
        else:
            spans += [(start + a, start + b) for a, b in sentence_spans(re.sub('["“”]', " ", flat[start:end]))]
    return spans


def on_one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", text)


def as_model_input(text: str) -> str:
    """On one line and with plain spaces: the model has seen neither line breaks nor no-break spaces."""
    return " ".join(on_one_line(text).split())


def with_line_breaks_of(original: str, rewrite: str) -> str:
    """Breaks the rewrite's lines after as many words as the original's."""
    if rewrite == as_model_input(original):
        return original
    words, pieces = rewrite.split(" "), []
    for line, line_break in zip(_LINE_BREAK.split(original), _LINE_BREAK.findall(original), strict=False):
        count = len(line.split())
        if len(words) <= count:
            break
        pieces += [" ".join(words[:count]), line_break]
        words = words[count:]
    return "".join(pieces) + " ".join(words)


def replace_spans(text: str, spans: Sequence[Span], replacements: Sequence[str]) -> str:
    pieces, position = [], 0
    for (start, end), replacement in zip(spans, replacements, strict=True):
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]
