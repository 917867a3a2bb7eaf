"""Characters that a pinyin keyboard offers in place of one another."""

import re
from collections import defaultdict
from functools import cache

# Sounds that many speakers, and so their keyboards, do not tell apart: zh/z, ch/c, sh/s, -ng/-n.
_BLURRED = re.compile("(?<=^[zcs])h|(?<=[ei]n)g$")


@cache
def homophones(character: str) -> str:
    """The everyday characters that sound like `character`, tones aside, itself among them."""
    alike = {other for sound in _sounds(character) for other in _by_sound().get(sound, ())}
    return "".join(sorted(alike | {character}))


def _sounds(character: str) -> set[str]:
    from pypinyin.constants import PINYIN_DICT

    # The list runs from the usual reading to ones that only dictionaries know.
    return set(map(_blur, PINYIN_DICT.get(ord(character), "").split(",")[:2])) - {""}


@cache
def _blur(reading: str) -> str:
    from pypinyin.contrib.tone_convert import to_normal

    return _BLURRED.sub("", to_normal(reading))


@cache
def _by_sound() -> dict[str, list[str]]:
    found = defaultdict(list)
    # Rows 16 to 87 of GB 2312 are its 6,763 everyday characters.
    for row in range(0xB0, 0xF8):
        for cell in range(0xA1, 0xFF):
            for character in bytes((row, cell)).decode("gb2312", "ignore"):
                for sound in _sounds(character):
                    found[sound].append(character)
    return found
