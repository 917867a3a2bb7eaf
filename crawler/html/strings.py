"""What is done to every character of a page's text."""

import re
from functools import cache

# What a character is to `count_words`.
LETTER, GAP, IGNORED, WORD = b"a .1"


def squeeze(text: str) -> str:
    """Each run of white space as one space, and none at the ends."""
    return " ".join(text.split())


def has_any(text: str, characters: str) -> bool:
    return _one_of(characters).search(text) is not None


def count_words(text: str, kinds: bytes) -> int:
    """`kinds` says what each code point is."""
    marks = text.translate(kinds).replace(chr(IGNORED), "")
    return marks.count(chr(WORD)) + len(marks.replace(chr(WORD), " ").split())


@cache
def _one_of(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{re.escape(characters)}]")
