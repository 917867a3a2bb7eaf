"""What is done to every character of a page's text."""

import re
from functools import cache
from html import escape

# What a character is to `count_words`.
LETTER, GAP, IGNORED, WORD = b"a .1"
_SPACES = re.compile("  +")


def squeeze(text: str) -> str:
    """Each run of white space as one space, and none at the ends."""
    return " ".join(text.split())


def has_any(text: str, characters: str) -> bool:
    return _one_of(characters).search(text) is not None


def holds_any(source: bytes, words: tuple[str, ...]) -> bool:
    """Whether text in UTF-8 has one of the words."""
    return any(word.encode() in source for word in words)


def escape_html(text: str) -> str:
    """For an element's content."""
    return escape(text, quote=False) if has_any(text, "&<>") else text


def single_spaced(text: str) -> str:
    """Each run of plain spaces as one."""
    return _SPACES.sub(" ", text) if "  " in text else text


def count_words(text: str, kinds: bytes) -> int:
    """`kinds` says what each code point is."""
    marks = text.translate(kinds).replace(chr(IGNORED), "")
    return marks.count(chr(WORD)) + len(marks.replace(chr(WORD), " ").split())


@cache
def _one_of(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{re.escape(characters)}]")
