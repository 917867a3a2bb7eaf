"""The hash that identical texts share."""

from unicodedata import normalize

from crawler.html.strings import squeeze
from crawler.model.urls import digest


def content_hash(text: str) -> str:
    """Spacing, letter case and character width do not count."""
    # Both steps are quick for a line in ASCII, and slow for a whole text with one other character in it.
    lines = [
        line.lower() if line.isascii() else normalize("NFKC", squeeze(line)).casefold()
        for line in text.split("\n")
    ]
    return digest(squeeze(" ".join(lines)))
