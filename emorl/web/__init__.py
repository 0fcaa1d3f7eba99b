"""The web page of `emorl ui`."""
