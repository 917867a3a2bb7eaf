"""What the characters of each block are like, counted for all blocks at once."""

from collections.abc import Sequence

import numpy as np

from crawler.extraction.body.outline import Array

_SAMPLE = 300  # characters of a block that are looked at
_PAGE_SAMPLE = 900_000  # and of a page, which bounds the memory
GRAM_BITS = 15
LETTER, CAPITAL, IDEOGRAPH, SPACE, DIGIT, SYMBOL, SEPARATOR, COLON, COMMA, QUOTE, STOP, _REPEAT = range(12)


def _kinds() -> Array:
    kinds = np.full(0x10000, LETTER, np.uint8)
    for kind, first, last in (
        (SYMBOL, 0, 0xBF),
        (SYMBOL, 0x2000, 0x303F),
        (SYMBOL, 0xE000, 0xFFFF),
        (IDEOGRAPH, 0x3040, 0xD7AF),
        (LETTER, ord("a"), ord("z")),
        (CAPITAL, ord("A"), ord("Z")),
        (CAPITAL, ord("Α"), ord("Ω")),
        (CAPITAL, ord("А"), ord("Я")),
        (DIGIT, ord("0"), ord("9")),
    ):
        kinds[first : last + 1] = kind
    for kind, characters in (
        (SPACE, " \n\t"),
        (SEPARATOR, "|｜/>»›→·•…©[]【】"),
        (COLON, ":："),
        (COMMA, ",;，、；،"),
        (QUOTE, '"“”„«「」『』)）'),
        (STOP, ".!?。！？।؟"),
    ):
        kinds[list(map(ord, characters))] = kind
    return kinds


_KINDS = _kinds()
# An ideograph says as much as two or three letters. A number counts once however many digits it has,
# so that a visitor counter cannot tip the decision on some other block.
_WEIGHTS = np.array([1, 1, 2.5, 1, 3, 1, 1, 1, 1, 1, 1, 0])


class Letters:
    """`size` is a block's length in Latin letters or their worth; `counts` has a row for each kind."""

    def __init__(self, texts: Sequence[str]) -> None:
        lengths = np.array(list(map(len, texts)))
        sample = min(_SAMPLE, _PAGE_SAMPLE // len(texts))
        sampled = np.minimum(lengths, sample)
        codes = _codes("".join([text[:sample] for text in texts]))
        self.starts = sampled.cumsum() - sampled
        kinds = _KINDS.take(codes, mode="clip")
        digits = kinds == DIGIT
        repeats = np.zeros(len(kinds), bool)
        repeats[1:] = digits[1:] & digits[:-1]
        repeats[self.starts] = False
        kinds[repeats] = _REPEAT
        owners = np.arange(0, len(texts) * 12, 12).repeat(sampled)
        owners += kinds
        self.counts = np.bincount(owners, minlength=len(texts) * 12).reshape(-1, 12).T
        self.sampled = sampled - self.counts[_REPEAT]
        self.size = (self.counts * _WEIGHTS[:, None]).sum(axis=0) * (lengths / sampled)
        self.lengths = lengths
        self.opening = kinds[self.starts]
        self.closing = _KINDS.take(_codes("".join([text[-1] for text in texts])), mode="clip")
        self.grams = _grams(np.where(digits, np.uint32(48), codes)[~repeats])
        self.starts = self.sampled.cumsum() - self.sampled

    def mean(self, table: Array) -> Array:
        """For each block, the mean of `table` over its n-grams."""
        return np.add.reduceat(table.take(self.grams), self.starts, dtype=np.float32) / self.sampled

    def overlap(self, text: str) -> Array:
        """For each block, the share of its n-grams that `text` has too."""
        table = np.zeros(1 << GRAM_BITS, np.uint8)
        table[_grams(_codes(text))] = 1
        return self.mean(table)


def _codes(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _grams(codes: Array) -> Array:
    """A hash at each place: of two ideographs, or of four other characters without their case."""
    padded = np.zeros(len(codes) + 3, np.uint32)
    padded[:-3] = codes | 32 * (codes < 128).astype(np.uint32)
    pairs = padded[:-1] * np.uint32(40503) + padded[1:]
    grams = pairs[:-2] + pairs[2:] * np.uint32(2246822519) * (codes < 0x3000)
    return (grams * np.uint32(2654435761)) >> (32 - GRAM_BITS)
