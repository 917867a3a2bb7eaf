"""Which characters make a word, script by script."""

import re

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Thai, Lao, Burmese, Khmer, kana and Hangul: spaces do not mark their words, and we have no dictionary.
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
    "\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"
)
# `\w` leaves out combining marks, and would cut Indic and pointed Semitic words to pieces.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0df3"
_LETTER = rf"[^\W_{HAN}{UNSPACED}]"

# A word of a script with spaces. Decimals, versions, C++ and C# stay whole.
SPACED = (
    rf"{_LETTER}++(?:(?:[{_MARKS}]++|(?<=\d)\.(?=\d)){_LETTER}*+)*+(?:(?<=[A-Za-z])(?:\+\+|#)(?!{_LETTER}))?"
)

SPACED_WORD = re.compile(SPACED)
HAN_RUN = re.compile(f"[{HAN}]+")
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
RUN = re.compile(f"[{HAN}]+|[{UNSPACED}]+|{SPACED}")


def has_han(text: str) -> bool:
    return not text.isascii() and HAN_RUN.search(text) is not None
