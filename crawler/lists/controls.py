"""The few links of a page that may be paging controls.

Every crawled page passes through here, and most have no pager: a link is dismissed on the first letters
of its text where possible, before any pattern is tried.
"""

import re
from dataclasses import dataclass, field

from lxml import etree

from crawler.html.index import all_text
from crawler.html.page import Element, Page
from crawler.html.strings import squeeze
from crawler.lists.labels import ARROWS, HINT, OPENINGS
from crawler.lists.numbers import NUMBER

_COUNTS_OR_ASKS = re.compile(r"[\d?]")
_NAMES_A_PAGE = re.compile(r"age\w{0,6}[-=/_]?\d")
_SMALL_VALUE = re.compile(r"=(?:\d{1,4}(?![^&#;])|(?<=rsor=|fter=|oken=))")
_SMALL_ENDING = re.compile(r"(?:[a-z]{2,5}\.|/)?\d{1,3}(?!\d)")
_DIRECTIONS = ("next", "prev", "nxt", "forward", "arrow", "angle-", "chevron", "caret", "页", "頁")
_OPENINGS = frozenset(form for word in OPENINGS for form in (word, word.capitalize(), word.upper()))
_OPENINGS |= frozenset("0123456789[(【" + ARROWS[True] + ARROWS[False])
_ENDINGS = frozenset(ARROWS[True])
_MOST = 500


@dataclass(slots=True)
class Controls:
    """`worded` pairs a link with its text in lower case; the text of the `numbered` ones is a number."""

    worded: list[tuple[Element, str]] = field(default_factory=list)
    numbered: list[Element] = field(default_factory=list)


def controls_of(page: Page, here: str) -> Controls:
    found = Controls()
    # A first page has no number, so on a numbered page the way back may have none.
    numbered_here = _COUNTS_OR_ASKS.search(here.partition("://")[2].partition("/")[2]) is not None
    wordless = []
    for link, tag, text, href, relation in page.index.read(("a", "link"), ("", "href", "rel")):
        text = text.strip() if text else ""
        if not text and len(link):
            first = link[0]
            text = (first.text or "").strip() or (first.tail or "").strip()
        if not text:
            wordless.append((link, tag, href, relation))
        elif text[:3] in _OPENINGS or text[0] in _OPENINGS or text[-1] in _ENDINGS:
            if text[-1] in _ENDINGS or HINT.match(text.lower()):
                _sort(link, found, numbered_here)
        elif relation and ("next" in relation or "prev" in relation):
            found.worded.append((link, _text(link)))
    has_numbers = len(found.numbered) > 1
    for link, tag, href, relation in wordless:
        if tag == "link":
            if relation and relation.lower() in ("next", "prev", "previous"):
                found.worded.append((link, ""))
        elif has_numbers or _has_small_number(href or ""):
            _sort_wordless(link, found, numbered_here)
    # Pagers stand at the two ends of a list, so a page with thousands of such links keeps both ends.
    del found.worded[_MOST:-_MOST], found.numbered[_MOST:-_MOST]
    return found


def _has_small_number(href: str) -> bool:
    if "?" in href:
        return _SMALL_VALUE.search(href) is not None
    return _SMALL_ENDING.match(href[:-16:-1]) is not None  # backwards, so that the pattern is tried once


def _text(link: Element) -> str:
    text = all_text(link)
    return squeeze(text[:400]).lower()


def _sort(link: Element, found: Controls, numbered_here: bool) -> None:
    href = link.get("href", "")
    if not href or href[0] == "#" or not (numbered_here or _COUNTS_OR_ASKS.search(href)):
        return
    text = _text(link)
    if NUMBER.fullmatch(text):
        found.numbered.append(link)
    elif len(text) < 80 and (HINT.match(text) or (text[-1:] in _ENDINGS and _NAMES_A_PAGE.search(href))):
        found.worded.append((link, text))


def _sort_wordless(link: Element, found: Controls, numbered_here: bool) -> None:
    if link.get("href", "#").startswith(("#", "javascript:")):
        return
    if len(link) and _text(link):
        _sort(link, found, numbered_here)
        return
    parent = link.getparent()
    markup = etree.tostring(link, encoding=str, with_tail=False)[:800]
    markup = (markup + (parent.get("class", "") if parent is not None else "")).lower()
    if any(word in markup for word in _DIRECTIONS):
        found.worded.append((link, ""))
