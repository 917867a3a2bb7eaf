"""Calendar dates as pages write them. What could be read in two ways is not read."""

import re
from datetime import date, timedelta

from crawler.html.months import MONTHS
from crawler.html.strings import squeeze

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_NAME = r"(?P<month>[^\W\d_]{3,12})"
_HAS_YEAR = re.compile(r"(?:19|20)\d\d|\d\.\d\d?\.\d\d|年")
_FORMS = (
    re.compile(rf"(?<![\d.]){_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)"),
    re.compile(rf"(?<![\d.]){_YEAR} ?([-/.]) ?(?P<month>\d\d?) ?\2 ?(?P<day>\d\d?)(?:(?!\d)|(?=\d\d:))"),
    re.compile(rf"(?<![\d:]){_DAY}[. -]{{0,2}}(?:de |of )?{_NAME}[., -]{{1,3}}(?:del? )?{_YEAR}(?!\d)"),
    re.compile(rf"\b{_NAME}\.? {_DAY} ?[, ] ?{_YEAR}(?!\d)"),
    re.compile(rf"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}(?!\d)"),
)
# In English or Chinese this would be a version number.
_SHORT_YEAR = re.compile(r"(?<![\w.])(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>[012]\d)(?![\d.])")
_NOT_DAY_FIRST = ("", "en", "zh", "ja", "ko")
_EITHER_WAY = re.compile(rf"(?<![\d/-])(\d\d?)([-/])(\d\d?)\2{_YEAR}(?!\d)")
_REPUBLIC = re.compile(r"民[國国] ?(\d{2,3}) ?年")
_NUMERALS = re.compile(
    r"[〇○零一二三四五六七八九]{4}年[一二三四五六七八九十]{1,2}月[一二三四五六七八九十]{1,3}日"
)
_DIGITS = str.maketrans("〇○零一二三四五六七八九０１２３４５６７８９", "0001234567890123456789")
_COMPACT = re.compile(rf"{_YEAR}(\d\d)(\d\d)(?:T?\d{{4,6}}Z?)?")
_IN_URL = re.compile(rf"(?:/t?|[-_]){_YEAR}([-/_]?)(\d\d)[-/_]?(\d\d)(?=[-/_.]|$)")


def read_date(text: str, lang: str = "") -> str | None:
    """The first date in `text`, as YYYY-MM-DD. `lang` is the page's language tag, which orders 01/02/2024."""
    if not _HAS_YEAR.search(text):
        return None
    text = squeeze(text)
    if "年" in text:
        text = _REPUBLIC.sub(lambda m: f"{int(m[1]) + 1911}年", text)
        text = _NUMERALS.sub(_in_digits, text).translate(_DIGITS)
    found = []
    for form in _FORMS if lang[:2] in _NOT_DAY_FIRST else (*_FORMS, _SHORT_YEAR):
        for match in form.finditer(text):
            month = match["month"]
            number = int(month) if month.isdecimal() else MONTHS.get(month.lower(), 0)
            year = int(match["year"])
            if day := _iso(year if year > 99 else 2000 + year, number, int(match["day"])):
                found.append((match.start(), day))
                break
    if (either := _EITHER_WAY.search(text)) and (day := _ordered(either, lang)):
        found.append((either.start(), day))
    return min(found)[1] if found else None


def read_stamp(value: str, lang: str = "") -> str | None:
    """The date in a value meant for machines, which may also be 20240305 or seconds since 1970."""
    value = value.strip()[:100]
    if compact := _COMPACT.fullmatch(value):
        return _iso(*map(int, compact.groups()))
    if len(value) in (10, 13) and value.isdecimal() and value.startswith("1"):
        day = date(1970, 1, 1) + timedelta(seconds=int(value[:10]))
        return _iso(day.year, day.month, day.day)
    return read_date(value, lang)


def date_in_url(url: str) -> str | None:
    match = _IN_URL.search(url.partition("?")[0])
    return _iso(int(match["year"]), int(match[3]), int(match[4])) if match else None


def _ordered(match: re.Match[str], lang: str) -> str | None:
    first, second, year = int(match[1]), int(match[3]), int(match["year"])
    if second > 12 or first == second or (first <= 12 and lang == "en-us"):
        return _iso(year, first, second)
    if first > 12 or lang in ("en-gb", "en-au", "en-in") or lang[:2] not in _NOT_DAY_FIRST:
        return _iso(year, second, first)
    return None


def _in_digits(match: re.Match[str]) -> str:
    text = re.sub(r"(?<=[年月])十", "一十", match[0])
    return re.sub(r"十(?=[月日])", "〇", text).replace("十", "")


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        found = date(year, month, day)
    except ValueError:
        return None
    # Templates write the start of an epoch for "unknown"; nothing was published after tomorrow.
    if found in (date(1970, 1, 1), date(1969, 12, 31)) or year <= 1900:
        return None
    return found.isoformat() if found <= date.today() + timedelta(days=1) else None
