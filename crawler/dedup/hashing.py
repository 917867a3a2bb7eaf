"""Hashes a text's shingles. A shingle is three words, or four characters of a script without spaces."""

import numpy as np
from numpy.typing import NDArray

from crawler.dedup.characters import CHARACTERS, GAP, IDEOGRAPH, LETTER, UNKNOWN, describe


def shingle_hashes(text: str) -> NDArray[np.uint64]:
    """In the order of the text."""
    tokens, ideographs = _tokens(text or " ")
    hashes = _mix(_mix(_mix(tokens[:-3]) + tokens[1:-2]) + tokens[2:-1])
    return np.where(ideographs[:-3], _mix(hashes + tokens[3:]), hashes)


def occurring_once(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """In their order."""
    _, kinds, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    once: NDArray[np.uint64] = hashes[counts[kinds] == 1]
    return once


def _tokens(text: str) -> tuple[NDArray[np.uint64], NDArray[np.bool_]]:
    """Each token's hash, and whether it is an ideograph."""
    codes = np.frombuffer(f" {text}".encode("utf-32-le", "replace"), "<u4")
    characters = CHARACTERS.take(codes)
    if not characters.all():
        for code in set(codes[characters == UNKNOWN].tolist()):
            CHARACTERS[code] = describe(code)
        characters = CHARACTERS.take(codes)
    kinds = characters & 3
    continues = (kinds[1:] == LETTER) & (kinds[:-1] == LETTER)
    starts = np.flatnonzero((kinds[1:] != GAP) & ~continues)
    # A letter is hashed with the one before it, so that a word's sum depends on their order.
    pairs = characters[1:].astype(np.uint64) << np.uint64(24) | characters[:-1] * continues
    return np.add.reduceat(_mix(pairs) * (kinds[1:] != GAP), starts), kinds[1:][starts] == IDEOGRAPH


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = values * np.uint64(0x9E3779B97F4A7C15)
    values ^= values >> np.uint64(32)
    values *= np.uint64(0xD6E8FEB86659FD93)
    values ^= values >> np.uint64(29)
    return values
