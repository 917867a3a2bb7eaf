"""What the characters of each block are like, counted for all blocks at once."""

from collections.abc import Sequence

import numpy as np

from crawler.extraction.body.characters import DIGIT, GRAM_BITS, KINDS, REPEAT, WEIGHTS, sample_length
from crawler.extraction.body.rows import Array


class Letters:
    """`size` is a block's length in Latin letters or their worth; `counts` has a column for each kind."""

    def __init__(self, texts: Sequence[str]) -> None:
        lengths = np.array(list(map(len, texts)))
        sample = sample_length(len(texts))
        sampled = np.minimum(lengths, sample)
        codes = _codes("".join([text[:sample] for text in texts]))
        self._starts = sampled.cumsum() - sampled
        kinds = KINDS.take(codes, mode="clip")
        digits = kinds == DIGIT
        repeats = np.zeros(len(kinds), bool)
        repeats[1:] = digits[1:] & digits[:-1]
        repeats[self._starts] = False
        kinds[repeats] = REPEAT
        owners = np.arange(0, len(texts) * 12, 12).repeat(sampled)
        owners += kinds
        self.counts = np.bincount(owners, minlength=len(texts) * 12).reshape(-1, 12)
        self.sampled = sampled - self.counts[:, REPEAT]
        self.size = (self.counts * WEIGHTS).sum(axis=1) * (lengths / sampled)
        self.lengths = lengths
        self.opening = kinds[self._starts]
        self.closing = KINDS.take(_codes("".join([text[-1] for text in texts])), mode="clip")
        self._grams = _grams(np.where(digits, np.uint32(48), codes)[~repeats])
        self._starts = self.sampled.cumsum() - self.sampled

    def overlap(self, text: str) -> Array:
        """For each block, the share of its n-grams that `text` has too."""
        table = np.zeros(1 << GRAM_BITS, np.uint8)
        table[_grams(_codes(text))] = 1
        return np.add.reduceat(table.take(self._grams), self._starts, dtype=np.float32) / self.sampled


def _codes(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _grams(codes: Array) -> Array:
    """A hash at each place: of two ideographs, or of four other characters without their case."""
    padded = np.zeros(len(codes) + 3, np.uint32)
    padded[:-3] = codes | 32 * (codes < 128).astype(np.uint32)
    pairs = padded[:-1] * np.uint32(40503) + padded[1:]
    grams = pairs[:-2] + pairs[2:] * np.uint32(2246822519) * (codes < 0x3000)
    return (grams * np.uint32(2654435761)) >> (32 - GRAM_BITS)
