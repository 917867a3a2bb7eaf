"""The page's own title, without the names of its site and section, and the element that shows it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from lxml import etree

from crawler.extraction.body.headline import NOT_WORD, key
from crawler.extraction.metadata.declared import Declared
from crawler.extraction.metadata.nearby import cues_of
from crawler.extraction.metadata.notices import is_agency, notice_headline
from crawler.html.nodes import lines_of
from crawler.html.page import Element, Page

_HAN = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef”"
# A bare hyphen or underscore separates only beside Chinese: "COVID-19" and "pg_dump" are words.
_SEPARATOR = re.compile(
    rf"( ?[|｜│丨ㅣ]+ ?| (?:[-–—_·•»«›/~]|--|::|>>?) |(?<=[{_HAN}]) ?(?:[-_－–]+|—(?!—)(?<!——)) ?"
    rf"| ?[-_－–]+ ?(?=[{_HAN}]))"
)
_SITE_ENDING = re.compile(
    r"(?:[网網]站?|[频頻]道|[论論][坛壇]|[视視][频頻]|社区|博客|[日晚时時周商子][报報]|新[闻聞](?:中心)?|在线|之家|门户|政府)$"
)
_HEADLINE_CLASS = re.compile(
    r"(?:article|art|news|post|entry|content|detail|main|topic)[-_]*(?:tit(?:le)?|headline)$"
)
_WIDE = re.compile(f"[{_HAN}]")
_LOGO = re.compile(r"logo|site-?(?:title|name)|brand|blog-?(?:title|name)|sr-only|visually-?hidden")
_HEADINGS = 80
_LENGTH = 400
_SHOWING = etree.XPath("body/descendant::text()[contains(., $start)][position() <= 8]")


class Title(NamedTuple):
    text: str | None
    element: Element | None = None


def segments(title: str) -> list[str]:
    return [part for part in _SEPARATOR.split(title)[::2] if part]


class Site:
    """The names a site goes by."""

    def __init__(self, page: Page, declared: Declared) -> None:
        names = [
            *declared.meta("og:site_name", "application-name", "sitename", "apple-mobile-web-app-title"),
            *(declared.spell(thing) for thing in declared.things("WebSite")[:3]),
            *declared.linked("publisher"),
        ][:10]
        self._names = {key(name) for name in names} | {key(part) for n in names for part in segments(n)[:1]}
        self._names |= _names_in_host("/".join((page.url or declared.canonical or "").split("/", 3)[:3]))
        self._names.discard("")

    def is_named(self, text: str) -> bool:
        name = key(text)
        return name in self._names or name.removeprefix("the") in self._names


@lru_cache(maxsize=1024)
def _names_in_host(origin: str) -> frozenset[str]:
    try:
        labels = (urlsplit(origin).hostname or "").removeprefix("www.").split(".")
    except ValueError:
        return frozenset()
    names = ("".join(labels), "".join(labels[-2:]), *(label for label in labels[:-1] if len(label) > 3))
    return frozenset(map(key, names))


def is_site_like(name: str) -> bool:
    """Whether a short Chinese name ends as those of sites and their channels do."""
    return len(name) <= 14 and _SITE_ENDING.search(name) is not None


def find_title(page: Page, declared: Declared, site: Site) -> Title:
    shared = [*islice(declared.meta("og:title", "twitter:title", "articletitle", "citation_title"), 3)]
    stated = [*shared, *declared.linked("headline")[:1], declared.title]
    stated = [title[:_LENGTH] for title in dict.fromkeys(stated) if title]
    own = [title for title in (_without_site(title, site) for title in stated) if not site.is_named(title)]
    titles = _Titles(stated, own, site)
    headings = [
        heading
        for element in page.index.of("h1")[:_HEADINGS]
        if (heading := _heading(element)).text and not site.is_named(heading.text)
    ]
    lower = map(_heading, page.index.of("h2", "h3", "h4")[:_HEADINGS])
    # A notice's <title> is often its agency, and its headline no heading.
    is_untitled = (not own or is_agency(own[0])) and all(
        is_agency(h.text) or _is_logo(h.element) for h in headings
    )
    if is_untitled and (notice := notice_headline(page)) is not None:
        return Title(*_heading(notice))
    if agreed := titles.repeated(headings) or titles.repeated(lower):
        return Title(*agreed)
    headlines = [heading for heading in headings if not _is_logo(heading.element)]
    first = headlines[0] if headlines else None
    if first and own and _resembles(first.text, stated):
        return Title(first.text if 2 * len(first.text) > len(own[0]) else own[0], first.element)
    if own and (shown := titles.repeated(_showing(page, own[0]))) and not is_site_like(shown.text):
        return Title(*shown)
    if not own or not shared or is_site_like(own[0]):
        # Some sites give every page the same <title>.
        first = first if len(headlines) == 1 or not own else None
        if only := first or (_classed(page) if not own or is_site_like(own[0]) else None):
            return Title(*only)
    if own and not headlines and (classed := _classed(page)) and _resembles(classed.text, stated):
        return Title(own[0], classed.element)
    title = own[0] if own else _without_site(stated[0], site) if stated else None
    return Title(title, headlines[0].element if headlines else None)


class _Heading(NamedTuple):
    text: str
    element: Element


def _heading(element: Element) -> _Heading:
    buttons = set(islice(element.iter("button"), 5)) if len(element) else ()
    text = " ".join(lines_of(element, buttons, _LENGTH))[:_LENGTH]
    text = text.replace("\xad", "").strip("¶§\u200b\ufeff🔗 ").removesuffix(" #")
    return _Heading(text, element)


class _Titles:
    """The titles that a page states, to compare its headings with."""

    def __init__(self, stated: list[str], own: list[str], site: Site) -> None:
        self._site = site
        self._whole = " ".join(map(key, stated))
        self._own = [name for name in map(key, own) if name]
        self._segments = [[key(part) for part in segments(t) if not site.is_named(part)] for t in stated]

    def repeated(self, headings: Iterable[_Heading]) -> _Heading | None:
        """The heading that a stated title repeats: the longest of those that fit best."""
        best, best_rank = None, (0, 0)
        for heading in headings:
            name = key(heading.text)
            if len(heading.element) and name not in self._own and (piece := self._piece(heading.element)):
                heading, name = _Heading(piece, heading.element), key(piece)
            if (
                name
                and name in self._whole
                and (fit := self._fit(name, heading))
                and (fit, len(name)) > best_rank
            ):
                best, best_rank = heading, (fit, len(name))
        if best is not None and self._site.is_named((segments(best.text) or [""])[-1]):
            return _Heading(_without_site(best.text, self._site), best.element)
        return best

    def _piece(self, heading: Element) -> str | None:
        """The part of a heading that is the whole title, when the rest is a kicker, a count or a button."""
        pieces = (" ".join(str(text)[:_LENGTH].split()) for text in islice(heading.itertext(), 12))
        return next((piece for piece in pieces if len(piece) > 5 and key(piece) in self._own), None)

    def _fit(self, name: str, heading: _Heading) -> int:
        is_h1 = heading.element.tag == "h1"
        opens = any(parts and name.startswith(parts[0]) for parts in self._segments)
        # A section may be named like a site, and is the title if the site's name follows it.
        leads = is_h1 and any(len(parts) > 1 and name == parts[0] for parts in self._segments)
        if is_site_like(heading.text) and name not in self._own and not leads:
            return 0
        if any(title in name or (name in title and 2 * len(name) >= len(title)) for title in self._own):
            return 1 if is_h1 and _is_logo(heading.element) else 3 if opens else 2
        if is_h1 and not _is_logo(heading.element):
            return 2 if opens else int(len(name) > 30 and any(name in parts for parts in self._segments))
        return 0


def _resembles(heading: str, stated: list[str]) -> bool:
    """Whether a heading is another wording of a stated title."""
    name, titles = key(heading), key(" ".join(stated))
    size = 4 if name.isascii() else 2
    pieces = [name[i : i + size] for i in range(len(name) - size + 1)]
    return bool(pieces) and sum(piece in titles for piece in pieces) >= 0.3 * len(pieces)


def _is_logo(heading: Element) -> bool:
    parent = heading.getparent()
    if _LOGO.search(cues_of(heading)) or (parent is not None and "logo" in cues_of(parent)):
        return True
    link = parent if parent is not None and parent.tag == "a" else next(heading.iter("a"), None)
    href = "" if link is None else link.get("href", "")
    return href == "/" or (href.startswith("http") and href.rstrip("/").count("/") == 2)


def _showing(page: Page, title: str) -> list[_Heading]:
    """The elements that show the title, for a page whose headline is not a heading."""
    start = (max(NOT_WORD.split(title), key=len) if _WIDE.search(title) else title)[:24]
    if not start or not start.isprintable():
        return []
    holders = [node.getparent() for node in _SHOWING(page.tree, start=start)]  # type: ignore[union-attr]
    shown = [_heading(e) for e in holders if e is not None and e.tag not in ("script", "style", "option")]
    shown.sort(
        key=lambda heading: (heading.element.tag in ("a", "li"), "tit" not in cues_of(heading.element))
    )
    return shown


def _classed(page: Page) -> _Heading | None:
    for element in page.index.with_class("tit") or page.index.with_class("Tit"):
        named = any(map(_HEADLINE_CLASS.match, cues_of(element).split()))
        if named and 4 < len((heading := _heading(element)).text) < 120 and element.find(".//a") is None:
            return heading
    return None


def _without_site(title: str, site: Site) -> str:
    parts = _SEPARATOR.split(title)
    while len(parts) > 1 and not parts[-1]:
        del parts[-2:]
    while len(parts) > 1 and (not parts[0] or site.is_named(parts[0])):
        del parts[:2]
    named = len(parts) < len(_SEPARATOR.split(title))
    for index in range(2, len(parts), 2):
        if site.is_named(parts[index]):
            del parts[index - 1 :]
            named = True
            break
    if len(parts) == 1:
        headline, _, last = parts[0].rpartition("," if "," in parts[0] else " ")
        return headline if headline and is_site_like(last) and len(last) < 7 else parts[0]
    if _WIDE.search(title):
        return _chinese_headline(parts)
    if not named:
        leads = len(parts[0]) < 25 and len(parts[-1]) > max(2.5 * len("".join(parts[:-2])), 25)
        parts = parts[2:] if leads else parts[:-2]
    return "".join(parts)


def _chinese_headline(parts: list[str]) -> str:
    """Chinese titles trail any number of short section names, and now and then lead with one or two."""
    names = parts[::2]
    lengths = [0 if is_site_like(name) else len(name) for name in names]
    longest = lengths.index(max(lengths))
    if lengths[0] and (lengths[0] >= 9 or lengths[longest] < 9 or 1 < longest == len(names) - 1):
        return names[0]
    # "独家｜标题" and "京沪-杭甬高铁今日开通" are one headline; "频道 - 标题" is not.
    joined = longest == 1 and lengths[0] and parts[1] in ("｜", "丨", "|", "-", "—")
    return "".join(parts[:3]) if joined else names[longest]
