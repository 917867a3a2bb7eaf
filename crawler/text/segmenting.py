"""Plain words, by the built-in dictionary."""

import re

from crawler.text.folding import simplify
from crawler.text.scripts import HAN_RUN, RUN, has_han

# What RUN finds where all letters are ASCII, in a third of the time.
_ASCII_WORD = re.compile(
    r"[A-Za-z0-9]++(?:(?<=\d)\.(?=\d)[A-Za-z0-9]++)*+(?:(?<=[A-Za-z])(?:\+\+|#)(?![A-Za-z0-9]))?"
)
_BEYOND_PUNCTUATION = re.compile("[^\x00-\xa9\xab\xbb\u2000-\u206f]")


def words(text: str) -> list[str]:
    """The words of `text` in order and as written, without punctuation."""
    if text.isascii() or not _BEYOND_PUNCTUATION.search(text):
        return _ASCII_WORD.findall(text)
    if not has_han(text):
        return RUN.findall(text)
    import rjieba

    # The dictionary is in simplified characters, so that is where the cuts are found.
    simplified = simplify(text)
    found = []
    for run in RUN.finditer(simplified):
        start = run.start()
        for word in rjieba.cut(run[0]) if HAN_RUN.match(run[0]) else (run[0],):
            found.append(text[start : start + len(word)])
            start += len(word)
    return found
