"""The kinds of character that the model tells apart."""

import numpy as np

from crawler.extraction.body.rows import Array

_SAMPLE = 300  # characters of a block that are looked at
_PAGE_SAMPLE = 900_000  # and of a page, which bounds the memory
GRAM_BITS = 15
LETTER, CAPITAL, IDEOGRAPH, SPACE, DIGIT, SYMBOL, SEPARATOR, COLON, COMMA, QUOTE, STOP, REPEAT = range(12)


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


KINDS = _kinds()
# An ideograph says as much as two or three letters. A number counts once however many digits it has,
# so that a visitor counter cannot tip the decision on some other block.
WEIGHTS = np.array([1, 1, 2.5, 1, 3, 1, 1, 1, 1, 1, 1, 0])


def sample_length(blocks: int) -> int:
    return min(_SAMPLE, _PAGE_SAMPLE // blocks)
