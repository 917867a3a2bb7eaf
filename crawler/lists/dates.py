"""Dates as pages write them: finding one in a line of text, and reading it where it is not ambiguous."""

import re
from datetime import date

from crawler.html.months import MONTHS

# Here a date may lack its year, and "5 out" or "2 ago" is none.
_MONTHS = {name: month for name, month in MONTHS.items() if name not in ("ago", "out", "set")}
_MONTH = r"[^\W\d]{3,12}+(?![^\W\d])"
_DAY = r"(\d\d?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"((?:1[5-9]|20)\d\d)(?!\d)"
_CLOCK = r"(\d\d?):(\d\d)(?::(\d\d))?(?: ?([ap])\.?m\b\.?)?"

_YEAR_FIRST = re.compile(rf"(?<!\d){_YEAR} ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)[日号일]?")
_YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d|\.\d)")
_DAY_MONTH = re.compile(
    rf"(?<![\d:]){_DAY}[- ](?:de |of )?({_MONTH})\.?(?:,?[- ](?:de )?{_YEAR})?", re.IGNORECASE
)
_MONTH_DAY = re.compile(rf"\b({_MONTH})\.? {_DAY}(?![\d:])(?:,? {_YEAR})?", re.IGNORECASE)
_MONTH_YEAR = re.compile(rf"\b({_MONTH}) {_YEAR}")
_UNIT = (
    r"(?:sec(?:ond)?s?|min(?:ute)?[sn]?|h(?:ou)?rs?|days?|weeks?|months?|years?|sekunden?|stunden?|"
    r"tag(?:en?)?|"
    r"wochen?|monat(?:en?)?|jahr(?:en?)?|heures?|jours?|semaines?|mois|ans?|horas?|días?|meses|años?)"
)
_VAGUE = re.compile(
    rf"\b(?:\d+|an?|one) ?(?:{_UNIT}|[smhdwy])(?:,? \d+ {_UNIT})? (?:ago|her)\b|\b(?:vor|il y a|"
    rf"hace) (?:\d+|eine[mr]) {_UNIT}\b"
    rf"|\b\d+ {_UNIT},? \d+ {_UNIT}\b|\d+ ?(?:秒|分[钟鐘]|小[时時]|天|[个個]月|周|年)前|\d\d?月\d\d?日|"
    rf"(?:\b(?:today|yesterday|heute|gestern|hier|ayer|hoy|[a-z]{{3,6}}day)|[今昨前]天)(?:,| at| um|"
    rf" à)? ?{_CLOCK}",
    re.IGNORECASE,
)
_THEN_CLOCK = re.compile(rf"(?:T|,? ?(?:at |um |à |- )?){_CLOCK}(?:\.\d+)?(Z|[+-]\d\d:\d\d)?", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d]{3,}")
_MAY_BE_VAGUE = re.compile(r" ago| her|vor |il y a |hace |前|月|:\d\d|\d \w{2,9},? \d")


def _first(text: str) -> re.Match[str] | None:
    """Most lines hold no date, and cheap signs dismiss them before the long patterns are tried."""
    lower = text.lower()
    if not _DIGIT.search(text):
        return _VAGUE.search(text) if " ago" in lower or " her" in lower or " eine" in lower else None
    for pattern in (_YEAR_FIRST, _YEAR_LAST):
        if found := pattern.search(text):
            return found
    if not _MONTHS.keys().isdisjoint(_WORD.findall(lower)):
        if named := [*_with_month(_DAY_MONTH, 2, text), *_with_month(_MONTH_DAY, 1, text)]:
            return max(named, key=lambda found: found[3] is not None)
        vague = filter(None, [_VAGUE.search(text), *_with_month(_MONTH_YEAR, 1, text)])
        return min(vague, key=re.Match.start, default=None)
    return _VAGUE.search(text) if _MAY_BE_VAGUE.search(lower) else None


def _with_month(pattern: re.Pattern[str], group: int, text: str) -> list[re.Match[str]]:
    """The first match, if any, whose group names a month."""
    found = pattern.search(text)
    while found and found[group].lower() not in _MONTHS:
        found = pattern.search(text, found.end(group))
    return [found] if found else []


def find_date(text: str) -> str | None:
    """A date in `text` as it is written, with its time of day. "3 days ago" counts."""
    found = _first(text)
    if found is None:
        return None
    clock = _THEN_CLOCK.match(text, found.end())
    return text[found.start() : (clock or found).end()]


def iso_date(text: str) -> str | None:
    """The date in `text` in ISO 8601; None if it has no year, or reads two ways as 01/02/2024 does."""
    found = _first(text)
    if found is None or (numbers := _year_month_day(found)) is None:
        return None
    try:
        day = date(*numbers).isoformat()
    except ValueError:
        return None
    clock = _THEN_CLOCK.match(text, found.end())
    if clock is None or int(clock[1]) > 23 or int(clock[2]) > 59:
        return day
    hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "p") if clock[4] else int(clock[1])
    return f"{day}T{hour:02}:{clock[2]}:{clock[3] or '00'}{clock[5] or ''}"


def _year_month_day(found: re.Match[str]) -> tuple[int, int, int] | None:
    if found.re is _YEAR_FIRST:
        return int(found[1]), int(found[2]), int(found[3])
    if found.re is _YEAR_LAST:
        a, b, year = int(found[1]), int(found[3]), int(found[4])
        if year < 100:
            year += 2000 if year < 69 else 1900  # as strptime reads %y
        # With dots the day comes first everywhere; 21-03-04 may even open with its year.
        if found[2] != "." and (len(found[4]) == 2 or (a != b and max(a, b) <= 12)):
            return None
        return (year, b, a) if b <= 12 else (year, a, b)
    if found.re in (_VAGUE, _MONTH_YEAR) or found[3] is None:
        return None
    day, name = (found[1], found[2]) if found.re is _DAY_MONTH else (found[2], found[1])
    return int(found[3]), _MONTHS[name.lower()], int(day)
