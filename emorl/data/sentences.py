"""Finding sentences."""

from sentencex import get_sentence_boundaries


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Start and end of each sentence, without the space around it. A quotation stays in one piece."""
    spans = []
    for found in get_sentence_boundaries("en", text):
        piece = text[found["start_index"] : found["end_index"]]
        if piece.strip():
            start = found["end_index"] - len(piece.lstrip())
            spans.append((start, start + len(piece.strip())))
    return spans


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
