"""What a page says about where its text is from."""

import html
import re

from crawler.model.urls import resolve

_MOST_CHARACTERS = 500_000
_LINK = re.compile(
    r"""<a\s[^<>]{0,300}?href=["']?([^"'\s>]{1,1000})[^<>]{0,500}>([^<]{0,40})""", re.IGNORECASE
)
_TAG = re.compile(r"<[^<>]*>|^[^<>]*>")
_SOURCE = (
    r"来源|來源|原文|原载|[转摘来]自|转载|轉載|出处|source|original|first published|via\b"
    r"|(?:is|comes|taken|reprinted|republished|syndicated) from|courtesy of"
)
_SOURCE_BEFORE = re.compile(rf"(?:{_SOURCE})[^.。!！]{{0,25}}$", re.IGNORECASE)
_SOURCE_INSIDE = re.compile(_SOURCE, re.IGNORECASE)
# "转载请注明出处" and "禁止转载" are what originals say, and do not match.
_REPRINTED = re.compile(
    r"[转轉][载載]?自[:：\s<《\w]|本文[系为]?转载|原标题[:：]|转载(?:于|来源)|来源[:：][^<，。]{0,20}转载(?![请须需时])"
    r"|(?:originally|first) (?:published|appeared|posted) (?:in|at|by|on [^\d]{12})"
    r"|re(?:printed|published|posted) (?:here )?(?:from|with permission)",
    re.IGNORECASE,
)
_HINTS = ("转", "轉", "原标题", "originally ", "first p", "first a", "reprinted", "republished", "reposted")
_REPRINTED_TITLE = re.compile(r"[\[【(（](?:转载?|轉載?|repost)[\]】)）]|^转载[:：]", re.IGNORECASE)


def says_it_is_reprinted(title: str, markup: str) -> bool:
    text = markup[:_MOST_CHARACTERS].lower()
    is_said = any(hint in text for hint in _HINTS) and _REPRINTED.search(text)
    return bool(is_said or _REPRINTED_TITLE.search(title))


def source_links(markup: str, url: str) -> list[str]:
    """The links that are labelled as the text's source, in or before their own words."""
    found = []
    for link in _LINK.finditer(markup, 0, _MOST_CHARACTERS):
        before = _TAG.sub("", markup[max(link.start() - 150, 0) : link.start()]).strip()
        is_labelled = _SOURCE_INSIDE.search(link[2]) or _SOURCE_BEFORE.search(before)
        if is_labelled and (target := resolve(html.unescape(link[1]), url)):
            found.append(target)
    return found[:20]
