"""Finding the prose in a text, and putting rewrites back with everything around them intact."""

import re
from collections.abc import Iterator, Sequence
from unicodedata import normalize

from markdown_it import MarkdownIt

from emorl.data.emoji import with_emoji_of, without_emoji
from emorl.data.sentences import sentence_spans

DOCUMENT_SUFFIXES = (".txt", ".md")
Span = tuple[int, int]

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_BREAK = re.compile(r"[ \t]*[\r\n][\s>]*")  # with a block quote's marker on the next line
_LINE_MARKERS = re.compile(r"(?:[ \t>]|(?:[-*+•]|\d+[.)])[ \t](?:\[[ xX]\] )?)*")
_FRONT_MATTER = re.compile(r"---\r?\n.*?\n---[ \t]*(?=[\r\n]|$)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?:[.!?…]|--|—)[\"'”’)*_]*$")
_ACCENTED = re.compile(r".[\u0300-\u036f]+|[^\x00-\x7f]")
_OTHER_SPACE = re.compile(r"[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_SHORTEST_WRAPPED_LINE = 50


def _plain_spaces(text: str) -> str:
    return _OTHER_SPACE.sub(" ", text)


def as_plain_text(text: str) -> str:
    """With plain spaces and composed accents. The others look the same, and are other tokens to a model."""
    return normalize("NFC", _plain_spaces(text)).strip()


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
    return [span for _, sentences in _paragraphs(text, markdown) for span in sentences]


def paragraph_spans(text: str, markdown: bool) -> list[Span]:
    """Each paragraph that has a sentence of prose, whole."""
    return [span for span, sentences in _paragraphs(text, markdown) if sentences]


def _paragraphs(text: str, markdown: bool) -> Iterator[tuple[Span, list[Span]]]:
    for lines in _prose_lines(text, markdown):
        start = _LINE_MARKERS.match(text, lines[0].start()).end()  # type: ignore[union-attr]
        flat = _LINE_BREAK.sub(lambda match: " " * len(match[0]), _plain_spaces(text[start : lines[-1].end()]))
        sentences = [(start + a, start + b) for a, b in sentence_spans(flat) if _is_prose(flat[a:b], len(lines) > 1)]
        yield (start, start + len(flat.rstrip())), sentences


def _is_prose(sentence: str, is_wrapped: bool) -> bool:
    return bool(_SENTENCE_END.search(sentence[-8:])) and (" " in sentence or is_wrapped) and not _is_heading(sentence)


def _is_heading(sentence: str) -> bool:
    return sentence.isupper() and sentence.endswith(".")


def unit_spans(text: str, max_words: int) -> list[Span]:
    """The whole text as one span; above `max_words`, its sentences, and then the sentences within a quotation."""
    stripped = text.strip()
    if len(stripped.split()) <= max_words:
        start = len(text) - len(text.lstrip())
        return [(start, start + len(stripped))] if stripped else []
    spans = []
    flat = re.sub(r"(?<!\n)\r?\n(?![\r\n])>*", lambda match: " " * len(match[0]), _plain_spaces(text))
    for start, end in sentence_spans(flat):
        if len(flat[start:end].split()) <= max_words:
            spans.append((start, end))
        else:
            spans += [(start + a, start + b) for a, b in sentence_spans(re.sub('["“”]', " ", flat[start:end]))]
    return spans


def passage_spans(text: str, max_words: int) -> list[Span]:
    """As `unit_spans`, with the sentences of a paragraph joined again while they fit."""
    spans: list[Span] = []
    for start, end in unit_spans(text, max_words):
        if spans and len(text[spans[-1][0] : end].split()) <= max_words and text.count("\n", spans[-1][1], start) < 2:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def on_one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", text)


def _on_one_plain_line(text: str) -> str:
    return " ".join(normalize("NFC", on_one_line(text)).split())


def as_model_input(text: str) -> str:
    """On one line, with plain spaces, composed accents and no emoji: the model has seen nothing else."""
    return without_emoji(_on_one_plain_line(text))


def typed_like(original: str, rewrite: str) -> str:
    """With the original's emoji and its way of writing accents, and its lines broken after as many words."""
    if rewrite == as_model_input(original):
        return original
    rewrite = with_emoji_of(_on_one_plain_line(original), rewrite)
    as_typed = {normalize("NFC", letter): letter for letter in _ACCENTED.findall(original)}
    rewrite = _ACCENTED.sub(lambda match: as_typed.get(match[0], match[0]), rewrite)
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
