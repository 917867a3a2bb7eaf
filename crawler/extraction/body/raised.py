"""Superscripts and subscripts in plain text, where 10<sup>6</sup> must not read as 106."""

import re

_PLAIN = "0123456789+-−–=()"
_RAISED = str.maketrans(_PLAIN + "n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# Endings of ordinals, trade marks, signs and marks in brackets read right on the line.
_LEVEL = re.compile(r"st|nd|rd|th|ers?|ère|re|[eè]me|es?|o|TM|SM|MD|\W*|\[.*\]", re.I)
_NUMERIC = re.compile(r"[-0-9+−–=()]+(?:, ?[0-9]+)*")
_LONGEST = 20  # more is small print


def in_plain_text(text: str, is_raised: bool) -> str:
    """In Unicode's own raised or lowered characters if there are such, and else after ^ or _."""
    core = text.strip()
    if _NUMERIC.fullmatch(core) or (is_raised and core == "n"):
        return text.translate(_RAISED if is_raised else _LOWERED)
    if (
        len(core) > _LONGEST
        or "\x00" in core
        or (_LEVEL.fullmatch(core) and (is_raised or not core.isalpha()))
    ):
        return text
    return text.replace(core, ("^" if is_raised else "_") + (core if len(core) == 1 else f"({core})"))
