"""The URLs and dates in sitemaps and feeds."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import islice
from typing import Any

from lxml import etree

from crawler import limits
from crawler.errors import PageError
from crawler.html.page import Page
from crawler.model.entries import Link
from crawler.model.urls import resolve, take_credentials

# Real sitemaps often hold a raw "&" in a query; a recovering XML parser would drop it with the name after it.
_CDATA_OR_RAW_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S
)

_Raw = tuple[str, str, str | None]


def read_listing(page: Page, kind: str) -> tuple[list[Link], bool]:
    """The entries of a file of the kind that `listing_kind` named, and whether a limit cut them short."""
    if isinstance(page.body, bytes) and page.body.startswith(b"\x1f\x8b"):
        page = Page(_gunzip(page.body), page.url)
    readers = {"sitemap": _sitemap, "feed": _feed, "json_feed": _json_feed, "text": _text}
    entries = readers[kind](page)
    links, size = [], 0
    for href, link_type, date in islice(entries, limits.SITEMAP_ENTRIES):
        if href.strip() and (url := resolve(href, page.url)):
            links.append(
                Link(take_credentials(url)[0][: limits.URL_LENGTH + 1], link_type, _iso(date, link_type))
            )
            if (size := size + len(links[-1].url)) > limits.LINK_BYTES:
                break
    return links, next(entries, None) is not None


def _gunzip(body: bytes) -> bytes:
    data = bytearray()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as file:
            while len(data) <= limits.SITEMAP_BYTES and (chunk := file.read1(2**20)):
                data += chunk
    except (OSError, EOFError, zlib.error) as error:
        if not data:
            raise PageError(f"the gzip file is damaged ({error})") from None
    if len(data) > limits.SITEMAP_BYTES:
        raise PageError(f"the sitemap unpacks to more than {limits.SITEMAP_BYTES >> 20} MiB")
    return bytes(data)


def _local_name(element: etree._Element) -> str:
    return element.tag.rpartition("}")[2].rpartition(":")[2].lower() if isinstance(element.tag, str) else ""


def _sitemap(page: Page) -> Iterator[_Raw]:
    text = _CDATA_OR_RAW_AMPERSAND.sub(lambda match: match[1] or "&amp;", page.text.lstrip())
    source = io.BytesIO(text.encode("utf-8", "replace"))
    events = etree.iterparse(
        source, encoding="utf-8", recover=True, resolve_entities=False, remove_comments=True
    )
    try:
        for _, element in events:
            name = _local_name(element)
            if name not in ("url", "sitemap") or (parent := element.getparent()) is None:
                continue
            if parent.getparent() is None:
                values = {_local_name(child): child.text for child in element}
                news = (child.text for child in element.iter() if _local_name(child) == "publication_date")
                href = values.get("loc") or element.text or ""
                yield href, "sitemap" if name == "url" else "index", values.get("lastmod") or next(news, None)
                element.clear()
                while element.getprevious() is not None:
                    del parent[0]
    except etree.XMLSyntaxError as error:
        raise PageError(f"the sitemap is not XML ({error})") from None


def feed_titles(page: Page) -> tuple[str | None, dict[str, str]]:
    """A feed's own title, and its entries' by URL."""
    feed = _parsed_feed(page)
    urls = ((resolve(entry.get("link", ""), page.url), entry.get("title")) for entry in feed.entries)
    return feed.feed.get("title"), {url: title for url, title in urls if url and title}


def _parsed_feed(page: Page) -> Any:
    import feedparser

    # A stream, because feedparser would open a str as a URL or a file.
    return feedparser.parse(
        io.BytesIO(page.text.lstrip().encode("utf-8", "replace")),
        response_headers={
            "content-type": "application/xml; charset=utf-8",
            "content-location": page.url or "",
        },
        sanitize_html=False,
        resolve_relative_uris=False,
    )


def _feed(page: Page) -> Iterator[_Raw]:
    for entry in _parsed_feed(page).entries:
        moment = dict(entry).get("updated_parsed") or entry.get("published_parsed")
        date = "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}+00:00".format(*moment[:6]) if moment else None
        # feedparser reads more forms of date, but gives them all in UTC.
        written = dict(entry).get("updated") or entry.get("published")
        if re.search(r"[+-]\d\d:?\d\d$", written or ""):
            date = _iso(written, "feed") or date
        yield (
            entry.get("link") or (entry.get("id", "") if "://" in entry.get("id", "")[:8] else ""),
            "feed",
            date,
        )


def _json_feed(page: Page) -> Iterator[_Raw]:
    try:
        items = json.loads(page.text).get("items")
    except (ValueError, RecursionError) as error:
        raise PageError(f"the feed is not JSON ({error})") from None
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict):
            own_id = item["id"] if str(item.get("id")).startswith(("http://", "https://")) else ""
            href = item.get("url") or item.get("external_url") or own_id
            date = item.get("date_modified") or item.get("date_published")
            yield href if isinstance(href, str) else "", "feed", str(date) if date else None


def _text(page: Page) -> Iterator[_Raw]:
    for line in re.finditer(r"[^\r\n]+", page.text):
        if line[0].lstrip().lower().startswith(("http://", "https://", "/")):
            yield line[0], "sitemap", None


def _iso(date: str | None, link_type: str) -> str | None:
    """A W3C or mail-style date as ISO 8601: a day stays a day, and a moment is given in UTC.

    A feed's moment keeps its offset, since its day may become the page's `published`.
    """
    date = (date or "").strip()
    if not date:
        return None
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(date)
            if len(date) <= 10:
                return moment.date().isoformat()
            moment = moment.replace(tzinfo=moment.tzinfo or UTC)
            in_utc = moment.astimezone(UTC)
            return (moment if link_type == "feed" else in_utc).isoformat(timespec="seconds")
        except (ValueError, OverflowError):
            continue
    return None
