"""How positive a text's words are."""


def polarity(text: str) -> float:
    """TextBlob's, from -1 to 1."""
    from textblob import TextBlob  # slow to import

    return TextBlob(text).polarity
