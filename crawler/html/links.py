"""The places that a page leads to."""

import re
from typing import NamedTuple

from crawler import limits
from crawler.html.page import Page
from crawler.model.entries import Link
from crawler.model.urls import take_credentials

_NAVIGATING_RELS = frozenset({"next", "prev", "previous", "first", "last", "up", "index", "contents"})
_LINKING = ("a", "area", "frame", "iframe", "link", "meta")
_REFRESH = re.compile(r"\s*([\d.]+)\s*[;,\s]?\s*(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)


class Refresh(NamedTuple):
    seconds: float
    url: str


def find_links(page: Page, *, nofollow: bool = False) -> tuple[list[Link], bool]:
    """Each distinct http(s) link in document order, and whether a limit cut the list short.

    A link that may not be followed has the type `nofollow`, so that `why` can name the rule.
    """
    hrefs: dict[str, bool] = {}
    for element, tag, href, rel in page.index.read(_LINKING, ("href", "rel")):
        rels = rel.lower().replace(",", " ").split() if rel else ()
        if tag == "a" or tag == "area":
            href = href or element.get("xlink:href")
        elif tag == "link":
            href = None if _NAVIGATING_RELS.isdisjoint(rels) else href
        elif tag == "meta":
            refresh = (
                _REFRESH.match(element.get("content", "")) if _is_refresh(element.get("http-equiv")) else None
            )
            href = _unquoted(refresh[2]) if refresh else None
        else:
            href = element.get("src")
        if href is not None:
            if "#" in href:
                # Spaces before a "#" are part of the URL, but not those at its end.
                href = href.partition("#")[0]
                href += "#" if href[-1:] <= " " else ""
            hrefs[href] = hrefs.get(href, False) or not (nofollow or "nofollow" in rels)

    urls: dict[str, bool] = {}
    size, cut = 0, False
    for href, followed in hrefs.items():
        url = page.absolute(href)
        if url is None:
            continue
        # One character over the limit is enough for the link to be refused and reported.
        url = take_credentials(url)[0][: limits.URL_LENGTH + 1]
        size += len(url)
        if cut := len(urls) >= limits.LINKS_A_PAGE or size > limits.LINK_BYTES:
            break
        urls[url] = urls.get(url, False) or followed
    return [Link(url, "link" if followed else "nofollow") for url, followed in urls.items()], cut


def _is_refresh(name: str | None) -> bool:
    return name is not None and name.strip().lower() == "refresh"


def _unquoted(url: str) -> str:
    return url[1:].partition(url[0])[0] if url[:1] in ("'", '"') else url


def find_refresh(page: Page, header: str | None = None) -> Refresh | None:
    """The first refresh that a browser running scripts would obey, from the header or a <meta>."""
    values = [header] if header else []
    values += [
        meta.get("content", "")
        for meta, _, header in page.index.read(("meta",), ("http-equiv",))
        if _is_refresh(header) and next(meta.iterancestors("noscript", "template"), None) is None
    ]
    for value in values:
        if (match := _REFRESH.match(value)) and (url := page.absolute(_unquoted(match[2].strip()))):
            return Refresh(float(match[1].partition(".")[0] or 0), take_credentials(url)[0])
    return None
