"""Stops endless URL spaces. It takes two signs: URLs that keep growing or counting, and barren pages.

A page is barren when its text is empty or that of an earlier page of its host. Pages whose URLs vary in one way form a
family. A link is suspect when it leaves a barren page and continues such a variation. Suspects are skipped while
their family's last `PATIENCE` pages were all barren and led nowhere new; one page with new text clears that.

Each worker counts for itself, so N workers stop within N times as many pages.
"""

import re
from collections.abc import Iterable
from typing import Any

from crawler.model.urls import digest, split
from crawler.util.recent import Recent

PATIENCE = 5
_DEEP_PATH = 10
_NUMBER = re.compile(r"\d{1,18}")
_DAY = 86_400
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTH = re.compile(rf"\b(?:{_MONTHS})(?:r?uary|ch|il|e|y|ust|t|tember|ober|ember)?\b", re.IGNORECASE)

Trail = list[Any]
"""[family, step, suspect]: `step` is how the URL's number differed from that of the page before."""


def family_of(url: str) -> str:
    _, host, path, _ = split(url)
    segments = _NUMBER.sub("0", path).split("/")
    return digest(host, *dict.fromkeys(segments))[:8]


def trail_to(link: str, page: str, page_trail: Trail) -> Trail:
    """The trail for a link that leaves a barren page."""
    _, host, path, query = split(link)
    _, page_host, page_path, page_query = split(page)
    if host != page_host:
        return []
    family = page_trail[0] if page_trail else family_of(page)
    if (path == page_path and query and page_query) or _grows(path, page_path):
        return [family, 0, True]
    mine, theirs = _with_month_numbers(f"{path}?{query}"), _with_month_numbers(f"{page_path}?{page_query}")
    if _NUMBER.sub("0", mine) == _NUMBER.sub("0", theirs):
        pairs = zip(_NUMBER.findall(mine), _NUMBER.findall(theirs), strict=True)
        step = next((int(new) - int(old) for new, old in pairs if int(new) != int(old)), 0)
        return [family, step, abs(step) == 1 or abs(step) >= _DAY or page_trail[1:2] == [step]]
    if path.startswith(page_path) and page_path != "/":
        return [family, 0, False]
    # The days of a calendar, say: numbered pages that hang off a chain.
    return [family_of(link), 0, True] if page_trail[2:] == [True] and _NUMBER.search(mine) else []


def _with_month_numbers(text: str) -> str:
    return _MONTH.sub(lambda month: str(_MONTHS.index(month[0][:3].lower()) // 4 + 1), text)


def _grows(path: str, page_path: str) -> bool:
    if len(path) <= len(page_path) or not path.startswith(page_path.rpartition("/")[0]):
        return False
    segments = [segment for segment in _NUMBER.sub("0", path).split("/") if segment]
    if len(segments) <= len([segment for segment in page_path.split("/") if segment]):
        return bool(re.search(r"(.{1,20})\1{3}", _NUMBER.sub("0", path[-200:])))
    return len(set(segments)) < len(segments) or len(segments) > _DEEP_PATH


class Traps:
    def __init__(self) -> None:
        self._texts: Recent[str, str] = Recent(20_000)
        self._barren_in_a_row: Recent[str, int] = Recent(20_000)

    def is_barren(self, url: str, content: str | None) -> bool:
        """`content` is a hash of what the page shows, or None where it shows nothing."""
        if content is None:
            return True
        # By host, or every page of a mirror would be barren.
        key = f"{split(url)[1]} {content}"
        first = self._texts[key] = self._texts.get(key) or url
        return first != url

    def observe(self, url: str, trail: Trail, barren: bool, new_links: Iterable[tuple[str, Trail]]) -> None:
        """Counts a page. `new_links` are those that this worker had not met before, with their trails."""
        family = trail[0] if trail else family_of(url)
        if not barren:
            self._barren_in_a_row[family] = 0
        elif not any(self._leads_on(link, link_trail, family) for link, link_trail in new_links):
            self._barren_in_a_row[family] = (self._barren_in_a_row.get(family) or 0) + 1

    def _leads_on(self, link: str, trail: Trail, family: str) -> bool:
        """A list with no text of its own is still worth paging through while it names new pages."""
        other = trail[0] if trail[2:] == [True] else family_of(link)
        return other != family and not self._exhausted(other)

    def _exhausted(self, family: str) -> bool:
        return (self._barren_in_a_row.get(family) or 0) >= PATIENCE

    def stops(self, trail: Trail) -> bool:
        return bool(trail) and trail[2] and self._exhausted(trail[0])
