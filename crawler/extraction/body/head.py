"""What a page's <head> says that bears on its content and its type."""

import re
from typing import NamedTuple

from crawler.html.page import Page

# Matched in the address that the page gives for itself, never in the one it was fetched from: the same
# bytes must give the same text wherever they are found.
_ADDRESSES = [
    re.compile(pattern)
    for pattern in (
        r"forum|thread|topic|bbs|discuss|communit|/questions?/|/comments/|/t/|answers|tieba",
        r"/(?:categor|collections|tags?\b|list|search|browse|archives?/?$|c/)|[/?&]page[/=]|/(?:blog|news)/?$",
        r"[/.]docs?\b|documentation|manual|reference|/api\b|guide|tutorial|/wiki/",
        r"/products?/|/item|/p/|/dp/|services?\b|solutions?\b",
        r"/(?:blog|news|articles?|posts?|story)/.|/20\d\d[/-]?[01]\d",
        r"\d{5}",
        r"//[^/]*/?$",
    )
]
_MANUAL_GENERATORS = re.compile(
    "asciidoc|docbook|docutils|doxygen|gtk-doc|javadoc|makeinfo|mkdocs|publican|rustdoc|sphinx|texi2"
)
_OPEN_GRAPH_TYPES = ("article", "website", "product", "video")
_READ_NAMES = """
    og:description description canonical og:url og:type article:published_time author article:author next prev generator
"""
_READ = frozenset(_READ_NAMES.split())


class Head(NamedTuple):
    description: str
    hints: tuple[float, ...]
    is_manual: bool  # by the name of its generator
    is_wiki: bool


def read_head(page: Page) -> Head:
    said: dict[str, str] = {}
    for head in page.tree.iterchildren("head"):
        for element in head.iter("meta", "link"):
            name = element.get("rel") or element.get("property") or element.get("name")
            if name and name not in said and name.lower() in _READ:
                said[name.lower()] = element.get("content") or element.get("href") or ""
    description = said.get("og:description") or said.get("description", "")
    address = (said.get("canonical") or said.get("og:url", ""))[:300].lower()
    hints = (
        *(bool(address and pattern.search(address)) for pattern in _ADDRESSES),
        address.rstrip("/").rpartition("/")[2].count("-") if address else -1,
        *(kind in said.get("og:type", "") for kind in _OPEN_GRAPH_TYPES),
        "article:published_time" in said,
        "author" in said or "article:author" in said,
        "next" in said or "prev" in said,
    )
    is_manual = _MANUAL_GENERATORS.search(said.get("generator", "")[:200].lower()) is not None
    return Head(
        " ".join(description[:600].split()),
        hints,
        is_manual,
        said.get("generator", "").startswith("MediaWiki"),
    )
