"""Dates as pages write them: finding one in a line of text, and reading it where it is not ambiguous."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from crawler.html.months import MONTHS
from crawler.html.relative_dates import RELATIVE
from crawler.html.strings import squeeze

_MONTH = r"(?P<month>[^\W\d_]{3,12}+)(?![^\W\d])"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)(?!\d)"
_CLOCK = r"(\d\d?):(\d\d)(?::(\d\d))?(?: ?([ap])\.?m\b\.?)?"

_YEAR_FIRST = re.compile(
    rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?:(?!\d)|(?=\d\d:))[日号일]?"
)
_YEAR_LAST = re.compile(
    r"(?<![\d.])(?P<day>\d\d?)(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark)(?P<year> ?\d{4}|\d\d)(?!\d|\.\d)"
)
_NAMED = (
    re.compile(rf"(?<![\d:]){_DAY}[. -]{{0,2}}(?:de |of )?{_MONTH}(?:[., -]{{1,3}}(?:del? )?{_YEAR})?", re.I),
    re.compile(rf"\b{_MONTH}\.? {_DAY}(?![\d:])(?:\.? ?[, ] ?{_YEAR})?", re.I),
)
_MONTH_YEAR = re.compile(rf"\b{_MONTH} {_YEAR}")
_SPAN = r"\d+ (?:minute|hour|day|week|month|year)s?"
_VAGUE = re.compile(
    rf"\b{_SPAN},? {_SPAN}\b|\d\d?月\d\d?日|\b(?:hier|[a-z]{{3,6}}day)(?:,| at| à)? ?{_CLOCK}", re.I
)
_THEN_CLOCK = re.compile(rf"(?:T|,? ?(?:at |um |à |- )?){_CLOCK}(?:\.\d+)?(Z|[+-]\d\d:\d\d)?", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d]{3,}")
_MAY_BE_VAGUE = re.compile(r" ago|vor |il y a |hace |前|昨天|月|:\d\d|\d \w{2,9},? \d")
_HAS_YEAR = re.compile(r"(?:19|20)\d\d|\d\.\d\d?\.\d\d|年")
_NOT_DAY_FIRST = ("", "en", "zh", "ja", "ko")
_REPUBLIC = re.compile(r"民[國国] ?(\d{2,3}) ?年")
_NUMERALS = re.compile(
    r"[〇○零一二三四五六七八九]{4}年[一二三四五六七八九十]{1,2}月[一二三四五六七八九十]{1,3}日"
)
_DIGITS = str.maketrans("〇○零一二三四五六七八九０１２３４５６７８９", "0001234567890123456789")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{4,6}Z?)?")
_IN_URL = re.compile(r"(?:/t?|[-_])((?:19|20)\d\d)[-/_]?(\d\d)[-/_]?(\d\d)(?=[-/_.]|$)")


def find_date(text: str) -> str | None:
    """A date in `text` as it is written, with its time of day. "3 days ago" counts."""
    found = next(_matches(text), None)
    if found is None and _MAY_BE_VAGUE.search(text.lower()):
        # "Today" alone is a word like any other.
        relative = (m for m in RELATIVE.finditer(text) if not m[5] or m[5] != m[0] or m[0] == text)
        found = next(relative, None) or _VAGUE.search(text)
    if found is None:
        return None
    return text[found.start() : (_THEN_CLOCK.match(text, found.end()) or found).end()]


def iso_date(text: str) -> str | None:
    """The date in `text` in ISO 8601; None if it has no year, or reads two ways as 01/02/2024 does."""
    text = _in_digits(text)
    found = next(_matches(text), None)
    if found is None or (day := _day_of(found, "")) is None:
        return None
    clock = _THEN_CLOCK.match(text, found.end())
    if clock is None or int(clock[1]) > 23 or int(clock[2]) > 59:
        return day.isoformat()
    hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "p") if clock[4] else int(clock[1])
    return f"{day}T{hour:02}:{clock[2]}:{clock[3] or '00'}{clock[5] or ''}"


def read_date(text: str, lang: str = "") -> str | None:
    """The first day in `text` on which a page could have been published. `lang` orders 01/02/2024."""
    if not _HAS_YEAR.search(text):
        return None
    days = (
        (found.start(), day)
        for found in _matches(_in_digits(squeeze(text)))
        # In English or Chinese, 10.11.12 would be a version number.
        if len(found["year"] or "") > 2 or (len(found[0]) == 8 and lang[:2] not in _NOT_DAY_FIRST)
        if (day := _past(_day_of(found, lang)))
    )
    return min(days, default=(0, None))[1]


def read_stamp(value: str, lang: str = "") -> str | None:
    """The date in a value meant for machines, which may also be 20240305 or seconds since 1970."""
    value = value.strip()[:100]
    if compact := _COMPACT.fullmatch(value):
        return _past(_date(*map(int, compact.groups())))
    if len(value) in (10, 13) and value.isdecimal() and value.startswith("1"):
        return _past(date(1970, 1, 1) + timedelta(seconds=int(value[:10])))
    return read_date(value, lang)


def date_in_url(url: str) -> str | None:
    match = _IN_URL.search(url.partition("?")[0])
    return _past(_date(*map(int, match.groups()))) if match else None


def _matches(text: str) -> Iterator[re.Match[str]]:
    """The fullest forms first. Most lines hold no date, and cheap signs dismiss them."""
    if not _DIGIT.search(text):
        return
    yield from _YEAR_FIRST.finditer(text)
    yield from _YEAR_LAST.finditer(text)
    if not MONTHS.keys().isdisjoint(_WORD.findall(text.lower())):
        named = [found for pattern in _NAMED for found in _with_month(pattern, text)]
        yield from sorted(named, key=lambda found: not found["year"]) or _with_month(_MONTH_YEAR, text)


def _with_month(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    found = pattern.search(text)
    while found:
        name = found["month"].lower()
        # Without a year, "5 out" or "2 ago" is no date.
        if name in MONTHS and (name not in ("ago", "out", "set") or (found["year"] and pattern in _NAMED)):
            yield found
        found = pattern.search(text, found.end("month"))


def _day_of(found: re.Match[str], lang: str) -> date | None:
    if found.re is _MONTH_YEAR or not found["year"]:
        return None
    year, day = int(found["year"]), int(found["day"])
    month = MONTHS.get(found["month"].lower()) or int(found["month"])
    if found.re is _YEAR_LAST:
        # With dots the day comes first everywhere; 21-03-04 may even open with its year.
        if found["mark"] != ".":
            day_first = lang in ("en-gb", "en-au", "en-in") or lang[:2] not in _NOT_DAY_FIRST
            is_open = day != month and max(day, month) <= 12
            if year < 100 or (is_open and not day_first and lang != "en-us"):
                return None
        if month > 12 or (day <= 12 and lang == "en-us" and found["mark"] != "."):
            day, month = month, day
        if year < 100:
            year += 2000 if year < 69 else 1900  # as strptime reads %y
    return _date(year, month, day)


def _in_digits(text: str) -> str:
    """Years of the Republic of China, and dates in Chinese numerals, as ordinary dates."""
    if "年" not in text:
        return text
    text = _REPUBLIC.sub(lambda found: f"{int(found[1]) + 1911}年", text)
    return _NUMERALS.sub(_without_tens, text).translate(_DIGITS)


def _without_tens(found: re.Match[str]) -> str:
    text = re.sub(r"(?<=[年月])十", "一十", found[0])
    return re.sub(r"十(?=[月日])", "〇", text).replace("十", "")


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _past(day: date | None) -> str | None:
    # Templates write the start of an epoch for "unknown"; nothing was published after tomorrow.
    if day is None or day in (date(1970, 1, 1), date(1969, 12, 31)) or day.year <= 1900:
        return None
    return day.isoformat() if day <= date.today() + timedelta(days=1) else None
