"""Filters by site, type, category, language, date and URL."""

import re
from datetime import date
from urllib.parse import urlsplit

from crawler.errors import BadInputError
from crawler.model.urls import resolve
from crawler.search.clauses import Clause, Days, Term
from crawler.search.entries import label, url_label
from crawler.search.index import LABELS
from crawler.search.syntax import FILTERS
from crawler.text import fold

_PERIOD = re.compile(r"([0-9]{4})(?:[-/.年]([0-9]{1,2})(?:[-/.月]([0-9]{1,2}))?)?[年月日]?")
_EARLIEST, _LATEST = 0, 99_999_999


def filter_clause(name: str, value: str) -> Clause:
    if name not in FILTERS:
        raise BadInputError(f"no filter is called {name!r}: use site, type, category, lang, date or url")
    name, value = FILTERS[name], value.strip()
    if name == "date":
        return _days(fold(value).replace(" ", ""))
    if name == "url":
        return Term(LABELS, url_label(resolve(value) or value))
    if name == "site":
        # Pages carry their host as browsers spell it: lower case, and Punycode for other scripts.
        url = resolve(value if "://" in value else f"http://{value.lstrip('*.')}")
        value = (urlsplit(url).hostname if url else None) or value
    return Term(LABELS, label(name, value))


def _days(value: str) -> Days:
    if compared := re.fullmatch("([<>]=?)(.*)", value):
        first, last = _period(compared[2])
        bounds = {">": (last + 1, _LATEST), ">=": (first, _LATEST), "<": (_EARLIEST, first - 1)}
        return Days(*bounds.get(compared[1], (_EARLIEST, last)))
    start, dots, end = value.partition("..")
    if not dots:
        return Days(*_period(value))
    days = Days(_period(start)[0] if start else _EARLIEST, _period(end)[1] if end else _LATEST)
    if days.first > days.last:
        raise BadInputError(f"the dates {value} end before they start")
    return days


def _period(text: str) -> tuple[int, int]:
    """Bounds of a year, a month or a day."""
    try:
        if not (found := _PERIOD.fullmatch(text)):
            raise ValueError
        year, month, day = found.groups()
        first = date(int(year), int(month or 1), int(day or 1))
    except ValueError:
        raise BadInputError(
            f"{text!r} is not a date: write 2024, 2024-03, 2024-03-15, 2024-01..2024-06 or >=2024-03"
        ) from None
    start = first.year * 10000 + first.month * 100 + first.day
    return start, start if day else start + 30 if month else start + 1130
