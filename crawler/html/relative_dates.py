"""Dates that depend on when a page was fetched: "3小时前", "yesterday", and days without a year."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone

from crawler.html.months import MONTHS

# Months and years have no length here: "2 months ago" names no day.
_SECONDS = {
    1: r"秒[钟鐘]?|sec(?:ond)?s?|sekunden?|secondes?|segundos?|s",
    60: r"分[钟鐘]?|min(?:ut[eo])?[sn]?|m",
    3600: r"[个個]?小[时時]|時間|h(?:ou)?rs?|stunden?|std\.?|heures?|horas?|h",
    86400: r"天|日|days?|tag(?:en)?|jours?|días?|d",
    604800: r"[周週]|[个個]?星期|weeks?|wochen?|semaines?|semanas?|w",
    0: r"[个個]?月|年|months?|years?|monat(?:en)?|jahr(?:en)?|mois|ans?|mes(?:es)?|años?|mo|y",
}
_UNIT = "|".join(_SECONDS.values())
_COUNT = r"\d{1,3}|an?|one|eine[mr]|une?|una|[半一两兩]"
_DAYS_BACK = {
    0: "刚刚|剛剛|刚才|今天|just now|today|heute|aujourd'hui|hoy",
    1: "昨天|yesterday|gestern|ayer",
    2: "前天|vorgestern",
}
RELATIVE = re.compile(
    rf"(?<![0-9a-z])(?:(?:about )?({_COUNT}) ?({_UNIT})(?:,? \d\d? (?:{_UNIT}))? ?(?:[以之]?前|ago\b)"
    rf"|(?:vor|il y a|hace) ({_COUNT}) ({_UNIT})\b"
    rf"|({'|'.join(_DAYS_BACK.values())})(?![a-z])(?:,? ?(?:at |um |à )?\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?)?)",
    re.I,
)
# A quick test that most lines fail.
_SIGN = re.compile("|".join(["前|ago|vor|il y a|hace", *_DAYS_BACK.values()]))
_NO_YEAR = (
    re.compile(r"(?<![\d年])(?<!年 )(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]"),
    re.compile(r"(?<![\d./-])(?P<month>\d\d?)-(?P<day>\d\d)(?: \d\d?:\d\d|\]?$)"),
    re.compile(r"\b(?P<month>[A-Z][a-z]{2,8})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?!,? ?\d{4}|:)"),
    re.compile(r"(?<![\d:])(?P<day>\d\d?)\.? (?P<month>[A-Z][a-zä]{2,8})\b(?!\.?,? ?\d{4})"),
)
_CHINESE = re.compile("[\u4e00-\u9fff]")
_BEIJING = timezone(timedelta(hours=8))


def find_relative(text: str) -> re.Match[str] | None:
    if _SIGN.search(text.lower()) and (found := RELATIVE.search(text)):
        return found
    matches = filter(None, (form.search(text) for form in _NO_YEAR))
    return next((found for found in matches if _month(found["month"])), None)


def resolve_date(written: str, fetched_at: datetime, lang: str | None = None) -> str | None:
    """The day that `written` meant at that time, as YYYY-MM-DD. Chinese pages count days as Beijing does."""
    found = find_relative(written)
    if found is None:
        return None
    is_chinese = fetched_at.tzinfo and (lang == "zh" or _CHINESE.search(written))
    now = fetched_at.astimezone(_BEIJING) if is_chinese else fetched_at
    if found.re is not RELATIVE:
        for year in (now.year + 1, now.year, now.year - 1):
            with suppress(ValueError):
                day = date(year, _month(found["month"]), int(found["day"]))
                if day <= now.date() + timedelta(days=1):
                    return day.isoformat()
        return None
    if found[5]:
        return (now - timedelta(days=_key_of(found[5], _DAYS_BACK))).date().isoformat()
    count, unit = found[1] or found[3], _key_of(found[2] or found[4], _SECONDS)
    number = int(count) if count.isdecimal() else {"半": 0.5, "两": 2, "兩": 2}.get(count, 1)
    return (now - timedelta(seconds=number * unit)).date().isoformat() if unit else None


def _key_of(word: str, patterns: dict[int, str]) -> int:
    return next(key for key, pattern in patterns.items() if re.fullmatch(pattern, word, re.I))


def _month(name: str) -> int:
    return (int(name) if int(name) <= 12 else 0) if name.isdecimal() else MONTHS.get(name.lower(), 0)
