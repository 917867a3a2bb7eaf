"""The hash that identical texts share."""

import unicodedata

from crawler.urls import digest


def content_hash(text: str) -> str:
    """Spacing, letter case and character width do not count."""
    return digest(" ".join(unicodedata.normalize("NFKC", text).casefold().split()))
