"""Stops endless URL spaces. It takes two signs: URLs that keep growing or counting, and pages with no new text.

A page is barren when its text, dates aside, is empty or that of an earlier page of its host. A link is suspect when it
leaves a barren page and continues a variation of its URL. Suspects are fetched last. They are skipped only once a long
row of suspects of their family were all barren and led nowhere new, and one with new text clears that.
Each worker counts for itself, so N workers stop within N times as many pages.
"""

import re
from collections.abc import Iterable
from typing import Any

from crawler.html.months import MONTHS
from crawler.model.urls import digest, split
from crawler.util.recent import Recent

# An honest archive can have months of empty days. No honest path or query goes on growing for long.
COUNTING, GROWING = 100, 20
"""How many barren suspects in a row a family is allowed."""
_DEEP_PATH = 10
_NUMBER = re.compile(r"\d{1,18}")
_DAY = 86_400
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTH = re.compile(rf"\b(?:{_MONTHS})(?:r?uary|ch|il|e|y|ust|t|tember|ober|ember)?\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+|\d+")
_CALENDAR = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|st|nd|rd|th|[0-2]?\d|3[01]|[12]\d{3}"
)
_CHINESE_DATE = re.compile(r"(?:星期|周|週)[一二三四五六日天]|[〇零一二三四五六七八九十]+[年月日]")
_LONGEST_CALENDAR = 2000

Trail = list[Any]
"""[family, step, patience]: `step` is how the URL's number differed from that of the page before.

`patience` is false unless the URL is suspect.
"""


def without_dates(text: str) -> str | None:
    """What is left of a short text when a calendar's words and numbers are set aside. None for a longer text."""
    if len(text) > _LONGEST_CALENDAR:
        return None
    words = _WORD.findall(_CHINESE_DATE.sub(" ", text.lower()))
    return " ".join(word for word in words if word not in MONTHS and not _CALENDAR.fullmatch(word))


def is_suspect(trail: Trail) -> bool:
    return bool(trail and trail[2])


def family_of(url: str) -> str:
    _, host, path, _ = split(url)
    segments = _NUMBER.sub("0", _with_month_numbers(path)).split("/")
    return digest(host, *dict.fromkeys(segments))[:8]


def trail_to(link: str, page: str, page_trail: Trail) -> Trail:
    """The trail for a link that leaves a barren page."""
    _, host, path, query = split(link)
    _, page_host, page_path, page_query = split(page)
    if host != page_host:
        return []
    family = page_trail[0] if page_trail else family_of(page)
    mine, theirs = _with_month_numbers(f"{path}?{query}"), _with_month_numbers(f"{page_path}?{page_query}")
    is_same_script = path == page_path and query and page_query
    if _grows(path, page_path) or (is_same_script and query.count("&") > page_query.count("&")):
        return [family, 0, GROWING]
    if is_same_script:
        return [family, 0, COUNTING]
    if _NUMBER.sub("0", mine) == _NUMBER.sub("0", theirs):
        pairs = zip(_NUMBER.findall(mine), _NUMBER.findall(theirs), strict=True)
        step = next((int(new) - int(old) for new, old in pairs if int(new) != int(old)), 0)
        is_counting = abs(step) == 1 or abs(step) >= _DAY or page_trail[1:2] == [step]
        return [family, step, is_counting and COUNTING]
    # The days of a calendar, say: numbered pages that hang off a chain. They answer for themselves.
    if is_suspect(page_trail) and _NUMBER.search(mine):
        return [family_of(link), 0, COUNTING]
    return [family, 0, False] if path.startswith(page_path) and page_path != "/" else []


def _with_month_numbers(text: str) -> str:
    return _MONTH.sub(lambda month: str(_MONTHS.index(month[0][:3].lower()) // 4 + 1), text)


def _grows(path: str, page_path: str) -> bool:
    if len(path) <= len(page_path) or not path.startswith(page_path.rpartition("/")[0]):
        return False
    segments = [segment for segment in path.split("/") if segment]
    if len(segments) <= len([segment for segment in page_path.split("/") if segment]):
        return bool(re.search(r"(.{1,20})\1{3}", _NUMBER.sub("0", path[-200:])))
    names = [segment for segment in segments if not segment.isdecimal()]
    return len(set(names)) < len(names) or len(segments) > _DEEP_PATH


class Traps:
    def __init__(self) -> None:
        self._texts: Recent[str, str] = Recent(20_000)
        self._barren_in_a_row: Recent[str, int] = Recent(20_000)

    def is_barren(self, url: str, shows: str | None) -> bool:
        """`shows` is a hash of what the page shows, or None where it shows nothing."""
        if shows is None:
            return True
        # By host, or every page of a mirror would be barren.
        key = f"{split(url)[1]} {shows}"
        first = self._texts[key] = self._texts.get(key) or url
        return first != url

    def observe(self, url: str, trail: Trail, barren: bool, new_links: Iterable[tuple[str, Trail]]) -> None:
        """Counts a page. `new_links` are those that this worker had not met before, with their trails."""
        family = trail[0] if trail else family_of(url)
        if not barren:
            self._barren_in_a_row[family] = 0
        elif is_suspect(trail) and not any(self._leads_on(*link, family) for link in new_links):
            self._barren_in_a_row[family] = (self._barren_in_a_row.get(family) or 0) + 1

    def _leads_on(self, link: str, trail: Trail, family: str) -> bool:
        """A list with no text of its own is still worth paging through while it names pages that may have some."""
        other = trail[0] if is_suspect(trail) else family_of(link)
        return other != family and (self._barren_in_a_row.get(other) or 0) < GROWING

    def cut_after(self, trail: Trail) -> int | None:
        """After how many barren pages the trail's family was given up. None while it goes on."""
        if not is_suspect(trail):
            return None
        # The release before wrote True here.
        patience = max(trail[2], GROWING)
        return patience if (self._barren_in_a_row.get(trail[0]) or 0) >= patience else None
