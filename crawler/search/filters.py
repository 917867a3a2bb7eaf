"""Filters by site, type, category, language, date, URL, source and change."""

import math
import re
from datetime import date, timedelta

from crawler.errors import BadInputError
from crawler.model.urls import resolve
from crawler.search.clauses import Bool, Clause, Days, Everything, Term
from crawler.search.entries import host_and_port, label, url_label
from crawler.search.index import LABELS
from crawler.search.syntax import FILTERS
from crawler.text import fold

_PERIOD = re.compile(r"([0-9]{4})(?:[-/.年]([0-9]{1,2})(?:[-/.月]([0-9]{1,2}))?)?[年月日]?")
_SPAN = re.compile(r"([0-9]{1,5})(h|hours?|d|days?|w|weeks?|mo?|months?|y|years?|天|周|个月)")
_DAYS_IN = {"h": 1 / 24, "d": 1, "天": 1, "w": 7, "周": 7, "m": 30.4, "个": 30.4, "y": 365}
_NAMED_DAYS = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1}
_EARLIEST, _LATEST = 0, 99_999_999


def filter_clause(name: str, value: str, run: int = 0) -> Clause:
    """`run` is the crawl's last, which `change` speaks of."""
    if name not in FILTERS:
        raise BadInputError(
            f"no filter is called {name!r}: use site, type, category, lang, date, url, source or change"
        )
    name, value = FILTERS[name], value.strip()
    if name == "date":
        return _days(fold(value).replace(" ", ""))
    if name == "change":
        return _change(fold(value), run)
    if name == "url":
        return Term(LABELS, url_label(resolve(value) or value))
    if name == "site":
        # Pages carry their host as browsers spell it: lower case, and Punycode for other scripts.
        url = resolve(value if "://" in value else f"http://{value.lstrip('*.')}")
        value = (host_and_port(url) if url else None) or value
    return Term(LABELS, label(name, value))


def _change(value: str, run: int) -> Clause:
    if value == "unchanged":
        return Bool(only=(Everything(),), never=(_change("new", run), _change("changed", run)))
    if value not in ("new", "changed"):
        raise BadInputError("change takes new, changed or unchanged; `export --changes` has the gone pages")
    return Term(LABELS, label("change", f"{value} {run}"))


def _days(value: str) -> Days:
    if _SPAN.fullmatch(value):
        # It is tomorrow already in some time zones.
        return Days(_period(value)[0], _number(date.today() + timedelta(days=1)))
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
    """Bounds of a year, a month or a day. A span is the day so long ago."""
    if (span := _SPAN.fullmatch(text)) or text in _NAMED_DAYS:
        days = math.ceil(int(span[1]) * _DAYS_IN[span[2][0]]) if span else _NAMED_DAYS[text]
        day_number = _number(date.today() - timedelta(days=min(days, 365_000)))
        return day_number, day_number
    try:
        if not (found := _PERIOD.fullmatch(text)):
            raise ValueError
        year, month, day = found.groups()
        first = date(int(year), int(month or 1), int(day or 1))
    except ValueError:
        raise BadInputError(
            f"{text!r} is not a date: write 2024, 2024-03, 2024-03-15, 2024-01..2024-06, >=2024-03 or 7d"
        ) from None
    start = _number(first)
    return start, start if day else start + 30 if month else start + 1130


def _number(day: date) -> int:
    return day.year * 10000 + day.month * 100 + day.day
