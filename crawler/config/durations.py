"""Lengths of time, as people type them."""

import re

from crawler.util.redact import one_line

_UNITS = {
    spelling: seconds
    for seconds, spellings in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86_400: "d day days",
        604_800: "w week weeks",
    }.items()
    for spelling in spellings.split()
}
_NAMES = {"hourly": "1h", "daily": "1d", "weekly": "1w"}
_PART = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)?\s*([a-z]+)[\s,]*")
_LONGEST = 3650 * 86_400


def seconds_in(typed: str) -> float:
    """Reads `90s`, `15 min`, `1h30m`, `day` or `weekly`. Raises ValueError."""
    text = typed.strip().lower()
    text, total, position = _NAMES.get(text, text), 0.0, 0
    while (part := _PART.match(text, position)) and part[2] in _UNITS:
        total, position = total + float(part[1] or 1) * _UNITS[part[2]], part.end()
    if position < len(text) or not 1 <= total <= _LONGEST:
        raise ValueError(
            f"'{one_line(typed, 40)}' is not a length of time from 1s to 3650d, such as 30m, 6h, 1d or 2w"
        )
    return total
