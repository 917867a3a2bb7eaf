"""Makes a text's print. A shingle is three words, or four characters of a script without spaces."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawler.dedup.prints import PROBES, SAMPLES, Print
from crawler.text.folding import fold
from crawler.text.scripts import HAN, UNSPACED

_LEAST_SHINGLES = 30
_MOST_CHARACTERS = 500_000
_UNKNOWN, _GAP, _LETTER, _IDEOGRAPH = range(4)
_IS_IDEOGRAPH = re.compile(f"[{HAN}{UNSPACED}]").match

# For each code point, filled in as it is met: its folded form shifted left by two bits, and its kind.
_CHARACTERS = np.zeros(0x110000, np.uint32)


def _describe(code: int) -> int:
    if unicodedata.category(chr(code))[0] not in "LNM":
        return _GAP
    folded = fold(chr(code))[0]
    return ord(folded) << 2 | (_IDEOGRAPH if _IS_IDEOGRAPH(folded) else _LETTER)


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = values * np.uint64(0x9E3779B97F4A7C15)
    values ^= values >> np.uint64(32)
    values *= np.uint64(0xD6E8FEB86659FD93)
    values ^= values >> np.uint64(29)
    return values


def _tokens(text: str) -> tuple[NDArray[np.uint64], NDArray[np.bool_]]:
    """Each token's hash, and whether it is an ideograph."""
    codes = np.frombuffer(f" {text}".encode("utf-32-le", "replace"), "<u4")
    characters = _CHARACTERS.take(codes)
    if not characters.all():
        for code in set(codes[characters == _UNKNOWN].tolist()):
            _CHARACTERS[code] = _describe(code)
        characters = _CHARACTERS.take(codes)
    kinds = characters & 3
    continues = (kinds[1:] == _LETTER) & (kinds[:-1] == _LETTER)
    starts = np.flatnonzero((kinds[1:] != _GAP) & ~continues)
    # A letter is hashed with the one before it, so that a word's sum depends on their order.
    pairs = characters[1:].astype(np.uint64) << np.uint64(24) | characters[:-1] * continues
    return np.add.reduceat(_mix(pairs) * (kinds[1:] != _GAP), starts), kinds[1:][starts] == _IDEOGRAPH


def print_of(text: str) -> bytes | None:
    """The packed print, or None for a text too short to have reprints."""
    tokens, ideographs = _tokens(text[:_MOST_CHARACTERS] or " ")
    if len(tokens) < _LEAST_SHINGLES:
        return None
    hashes = _mix(_mix(_mix(tokens[:-3]) + tokens[1:-2]) + tokens[2:-1])
    hashes = np.where(ideographs[:-3], _mix(hashes + tokens[3:]), hashes)
    # However small a vocabulary, a shingle occurs exactly once in at most 1/e of its texts.
    distinct, places, counts = np.unique(hashes, return_index=True, return_counts=True)
    single, places = distinct[counts == 1], places[counts == 1]
    if len(single) < _LEAST_SHINGLES:
        return None
    samples = hashes[np.sort(places[:SAMPLES])] >> np.uint64(32)
    repetition = 1 - len(single) / len(hashes)
    return Print(len(single), repetition, tuple(single[:PROBES].tolist()), tuple(samples.tolist())).pack()


def print_of_record(record: Mapping[str, Any]) -> bytes | None:
    """A list of teasers has none: it would pass for the original of the articles that it leads to."""
    return None if record["page_type"] == "navigation" else print_of(record["text"])
