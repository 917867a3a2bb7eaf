"""The page's own title, without the names of its site and section, and the element that shows it."""

import re
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from lxml import etree

from crawler.extraction.metadata.declared import Declared
from crawler.extraction.metadata.nearby import cues_of, text_of
from crawler.parsing.page import Element, Page

_HAN = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef”"
# A bare hyphen or underscore separates only beside Chinese: "COVID-19" and "pg_dump" are words.
_SEPARATOR = re.compile(
    rf"( ?[|｜│丨]+ ?| (?:[-–—_·•»«›/~]|--|::|>>?) |(?<=[{_HAN}]) ?(?:[-_－–]+|—(?!—)(?<!——)) ?"
    rf"| ?[-_－–]+ ?(?=[{_HAN}]))"
)
_NOT_WORD = re.compile(r"[\W_]+")
_SITE_ENDING = re.compile(r"(?:网|網|频道|頻道|论坛|論壇|社区|博客|日报|日報|官网|网站|網站|在线|之家|门户)$")
_LOGO = re.compile(r"logo|site-?(?:title|name)|brand|blog-?(?:title|name)|sr-only|visually-?hidden")
_HEADINGS = 80
_LENGTH = 400
_SHOWING = etree.XPath("body/descendant::text()[contains(., $start)][position() <= 8]")


class Title(NamedTuple):
    text: str | None
    element: Element | None = None


def key(text: str) -> str:
    """What two spellings of one title have in common."""
    return _NOT_WORD.sub("", text).casefold()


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
        try:
            host = urlsplit(page.url or declared.canonical or "").hostname or ""
        except ValueError:
            host = ""
        labels = host.removeprefix("www.").split(".")
        self._names |= {key("".join(labels)), key("".join(labels[-2:]))}
        self._names |= {key(label) for label in labels[:-1] if len(label) > 3}
        self._names.discard("")

    def is_named(self, text: str) -> bool:
        name = key(text)
        return name in self._names or name.removeprefix("the") in self._names


def find_title(page: Page, declared: Declared, site: Site) -> Title:
    stated = [
        *islice(declared.meta("og:title", "twitter:title", "articletitle", "citation_title", "dc.title"), 3),
        *declared.linked("headline")[:1],
        declared.title,
    ]
    stated = [title[:_LENGTH] for title in dict.fromkeys(stated) if title]
    own = [title for title in (_without_site(title, site) for title in stated) if not site.is_named(title)]
    headings = [
        (text, element)
        for element in islice(page.tree.iter("h1"), _HEADINGS)
        if (text := _heading_text(element)) and not site.is_named(text)
    ]
    agreed = _agreed(headings, stated, own)
    if agreed is None:
        lower = islice(page.tree.iter("h2", "h3", "h4"), _HEADINGS)
        agreed = _agreed([(_heading_text(element), element) for element in lower], stated, own)
    if agreed is not None:
        return agreed
    headlines = [(text, element) for text, element in headings if not _is_logo(element)]
    if headlines and (not own or _resembles(headlines[0][0], stated)):
        return Title(*headlines[0])
    if own:
        shown = _showing(page, own[0], stated)
        return shown or Title(own[0], headlines[0][1] if headlines else None)
    return Title(_without_site(stated[0], site) if stated else None)


def _heading_text(element: Element) -> str:
    return text_of(element, _LENGTH).strip("¶§\u200b\ufeff🔗 ").removesuffix(" #")


def _agreed(headings: list[tuple[str, Element]], stated: list[str], own: list[str]) -> Title | None:
    """The longest heading that a stated title repeats."""
    stated_keys, own_keys = [key(title) for title in stated], [key(title) for title in own]
    best, length = None, 0
    for text, element in headings:
        name = key(text)
        if len(name) > length and any(name in title for title in stated_keys):
            # A heading may hold more than what is left of the title, or less; the site's name is neither.
            whole = any(name in title and 2 * len(name) >= len(title) for title in own_keys)
            wider = any(title in name for title in own_keys)
            opens = element.tag == "h1" and any(title.startswith(name) for title in own_keys)
            if whole or wider or (opens and not _is_logo(element)):
                best, length = Title(text, element), len(name)
    return best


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


def _showing(page: Page, title: str, stated: list[str]) -> Title | None:
    """The headline of a page that sets it in something other than a heading."""
    start = max(_NOT_WORD.split(title), key=len) if not title.isascii() else title[:24]
    if not start or not start.isprintable():
        return None
    holders = [node.getparent() for node in _SHOWING(page.tree, start=start[:24])]  # type: ignore[union-attr]
    shown = [(text_of(e, _LENGTH), e) for e in holders if e is not None and e.tag not in ("script", "style")]
    shown.sort(key=lambda pair: (pair[1].tag in ("a", "li", "option"), "tit" not in cues_of(pair[1])))
    return _agreed([pair for pair in shown if key(title) in key(pair[0])], stated, [title]) if shown else None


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
        return parts[0]
    if not parts[0].isascii() and re.search(f"[{_HAN}]", title):
        return _chinese_headline(parts)
    if not named and len(parts[-1]) <= max(len("".join(parts[:-2])), 25):
        del parts[-2:]
    elif not named and len(parts[0]) < 25:
        del parts[:2]
    return "".join(parts)


def _chinese_headline(parts: list[str]) -> str:
    """Chinese titles trail any number of short section names, and now and then lead with one."""
    names = parts[::2]
    first = 0 if len(names[0]) > 6 or not _SITE_ENDING.search(names[0]) else 1
    last = max(range(first, len(names)), key=lambda i: 0 if _SITE_ENDING.search(names[i]) else len(names[i]))
    if len(names[last]) < 9 or len(names[first]) >= 9 or (first < last == len(names) - 1 > 1):
        last = first
    return "".join(parts[2 * first : 2 * last + 1])
