"""When a source counts as unusually quiet."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise

KEPT_DAYS = 30
_LEAST_DAYS = 5
_LEAST_SILENCE = 7
_TIMES_THE_USUAL = 4


def silence(days: Sequence[str], today: date) -> tuple[int, int] | None:
    """From the days on which it had items: its days of silence and its usual gap, if that silence is unusual."""
    known = sorted({date.fromisoformat(day) for day in days})
    if len(known) < _LEAST_DAYS:
        return None
    gaps = sorted((later - earlier).days for earlier, later in pairwise(known))
    # The longest gaps are holidays, or lie between a pinned row and the rest.
    usual, silent = gaps[(len(gaps) - 1) * 3 // 4], (today - known[-1]).days
    return (silent, usual) if silent > max(_LEAST_SILENCE, _TIMES_THE_USUAL * usual) else None
