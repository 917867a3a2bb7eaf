"""How a character counts in a shingle."""

import re
import unicodedata

import numpy as np

from crawler.text.folding import fold
from crawler.text.scripts import HAN, UNSPACED

UNKNOWN, GAP, LETTER, IDEOGRAPH = range(4)
_IS_IDEOGRAPH = re.compile(f"[{HAN}{UNSPACED}]").match

# What `describe` says of each code point, filled in as it is met.
CHARACTERS = np.zeros(0x110000, np.uint32)


def describe(code: int) -> int:
    """Its folded form shifted left by two bits, and its kind."""
    if unicodedata.category(chr(code))[0] not in "LNM":
        return GAP
    folded = fold(chr(code))[0]
    return ord(folded) << 2 | (IDEOGRAPH if _IS_IDEOGRAPH(folded) else LETTER)
