"""The value of `newer_than`: a day, or a span back from a run's start."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from crawler.config.durations import seconds_in
from crawler.util.redact import one_line

_DAY = re.compile(r"(\d{4})(?:[-/.年](\d{1,2})(?:[-/.月](\d{1,2}))?)?[年月日]?")


class Cutoff(NamedTuple):
    day: str
    moment: datetime | None
    """Set for a span, which may end in the middle of its day."""

    def excludes(self, dated: str | None) -> bool:
        """`dated` is ISO 8601. A day, a month or a year is excluded only if all of it is."""
        if not dated or not dated[:4].isdecimal():
            return False
        if self.moment and re.search(r"T.*(?:Z|[+-]\d\d:\d\d)$", dated):
            try:
                return datetime.fromisoformat(dated) < self.moment
            except ValueError:
                return False
        return dated[:10] < self.day[: len(dated)]


def cutoff_of(typed: str, start: datetime | None = None) -> Cutoff:
    """Raises ValueError."""
    try:
        if written := _DAY.fullmatch(typed.strip()):
            return Cutoff(date(*(int(part) for part in written.groups("1"))).isoformat(), None)
        moment = (start or datetime.now(UTC)) - timedelta(seconds=seconds_in(typed))
    except ValueError:
        raise ValueError(
            f"'{one_line(typed, 40)}' is neither a date such as 2025-03-01 nor a span such as 7d or 2w"
        ) from None
    return Cutoff(moment.date().isoformat(), moment)
