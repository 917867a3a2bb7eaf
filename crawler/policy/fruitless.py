"""Learns which shapes of a site's URLs yield nothing, such as the edit, history and login links on every page.

A URL has a general shape, its folder or its script with the names of its parameters, and a particular one for each
parameter's value. A shape is fruitless while all its pages say `noindex` and lead nowhere new. Its links go last. They
are skipped once such pages were reached from several different pages, so a list whose first rows are `noindex` proves
nothing. Now and then one is still fetched, and a single page that yields anything clears the shape for good.
Each worker counts for itself.
"""

import re
from dataclasses import dataclass, field

from crawler.model.urls import split
from crawler.util.recent import Recent

# A page that lets no link be followed can lose nothing else. One that does might have led to an article.
# And a few of a page's own tools speak for all the others, as a few withdrawn products do not.
_REFERRERS, _MANY_REFERRERS = 3, 30
_WORD = re.compile(r"[^\W\d_]+|\d+")
_FIRST_SAMPLE = 16
_MOST_PARAMETERS = 8


@dataclass(slots=True)
class _Evidence:
    yields: int = 0
    has_links: bool = False
    referrers: set[str] = field(default_factory=set)
    of_tools: set[str] = field(default_factory=set)
    """Those referrers whose link was a tool of theirs."""
    skipped: int = 0

    @property
    def is_enough(self) -> bool:
        are_tools = len(self.of_tools) >= _REFERRERS and not self.has_links
        return are_tools or len(self.referrers) >= _MANY_REFERRERS


def _is_tool_of(url: str, referrer: str | None) -> bool:
    """Whether it does something with that page: it repeats the page's name, or has several parameters."""
    if "&" in url or not referrer or "://" not in referrer:
        return "&" in url
    _, _, path, query = split(referrer)
    name = re.sub(r"\.[a-z]{3,5}$", "", path.rstrip("/").rpartition("/")[2])
    words = set(_WORD.findall(re.sub(r"[^&=]{1,100}=", " ", query) or name))
    return not words or not words.isdisjoint(_WORD.findall("?".join(split(url)[2:])))


def shapes_of(url: str) -> list[str]:
    """The general one first."""
    _, host, path, query = split(url)
    if not query:
        return [host + re.sub(r"\d+", "0", path.rstrip("/").rpartition("/")[0]) + "/*"]
    pairs = sorted(query.split("&"))[:_MOST_PARAMETERS]
    general = f"{host}{path.rpartition('/')[0]}/*?{'&'.join(pair.partition('=')[0] for pair in pairs)}"
    return [general, *(f"{general} {pair}" for pair in pairs)]


class Fruitless:
    def __init__(self) -> None:
        self._shapes: Recent[str, _Evidence] = Recent(50_000)
        self._has_met_any = False

    def observe(self, url: str, referrer: str | None, has_yielded: bool, has_links: bool = False) -> None:
        self._has_met_any |= not has_yielded
        for shape in shapes_of(url):
            evidence = self._shapes[shape] = self._shapes.get(shape) or _Evidence()
            evidence.yields += has_yielded
            evidence.has_links |= has_links
            if not evidence.yields and len(evidence.referrers) < _MANY_REFERRERS:
                evidence.referrers.add(referrer or "")
                evidence.of_tools.update([referrer or ""] * _is_tool_of(url, referrer))

    def is_suspect(self, url: str) -> bool:
        return self._has_met_any and bool(self._against(url))

    def skips(self, url: str) -> bool:
        """Counts the URL. After 16, 32, 64 and so on of a shape, it lets one through."""
        evidence = (
            next((one for one in self._against(url) if one.is_enough), None) if self._has_met_any else None
        )
        if evidence is None:
            return False
        evidence.skipped += 1
        return evidence.skipped < _FIRST_SAMPLE or evidence.skipped.bit_count() > 1

    def _against(self, url: str) -> list[_Evidence]:
        general, *particular = map(self._shapes.get, shapes_of(url))
        known = [one for one in particular if one]
        if general is None or not general.yields:
            return [general] if general else []
        # `id=5&action=view` is not judged by the other things that were done with `id=5`.
        return (
            [] if any(one.yields >= _REFERRERS for one in known) else [one for one in known if not one.yields]
        )
