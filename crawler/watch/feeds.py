"""What a watch has announced, newest first, and as an Atom feed."""

import re
import uuid

from lxml import etree

from crawler.model.urls import digest
from crawler.store.base import Above, Row, Store
from crawler.store.schema import MATCHES
from crawler.watch.digests import line_of

_ATOM = "http://www.w3.org/2005/Atom"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENTRIES = 200


def latest_matches(store: Store, watch: Row, most: int = _ENTRIES) -> list[Row]:
    back = 1
    while True:
        where = {"watch": watch["token"], "run": Above(watch["run"] - back)}
        if back > watch["run"] or store.count(MATCHES, where) >= most:
            break
        back *= 2
    rows = list[Row]()
    for batch in store.batches(MATCHES, where):
        rows = sorted([*rows, *batch], key=_recency, reverse=True)[:most]
    return rows


def _recency(match: Row) -> tuple[int, str, str]:
    return match["run"], match["item"].get("published") or "", match["at"]


def atom_feed(store: Store, watch: Row) -> bytes:
    matches = latest_matches(store, watch)
    feed = etree.Element(f"{{{_ATOM}}}feed", nsmap={None: _ATOM})  # type: ignore[dict-item]
    _add(feed, "id", uuid.UUID(digest(watch["token"])).urn)
    _add(feed, "title", watch["name"])
    _add(feed, "subtitle", watch["query"])
    _add(feed, "updated", max((match["at"] for match in matches), default=watch["added"]))
    _add(_add(feed, "author"), "name", "Siftnet")
    for match in matches:
        entry, item, is_page = _add(feed, "entry"), match["item"], match["event"] == "pages"
        _add(entry, "id", uuid.UUID(match["_id"]).urn)
        _add(entry, "title", item["title"] or item["url"] if is_page else line_of(match["event"], item))
        _add(entry, "updated", match["at"])
        if "url" in item:
            _add(entry, "link").set("href", _NOT_XML.sub("", item["url"]))
        if not is_page:
            _add(entry, "content", line_of(match["event"], item))
            continue
        if re.match(r"\d{4}-\d\d-\d\d", item["published"] or ""):
            _add(entry, "published", f"{item['published'][:10]}T00:00:00Z")
        if item["source"]:
            _add(_add(entry, "author"), "name", item["source"])
        _add(entry, "summary", item["passage"])
    return etree.tostring(feed, encoding="utf-8", xml_declaration=True)


def _add(parent: etree._Element, name: str, text: str = "") -> etree._Element:
    element = etree.SubElement(parent, f"{{{_ATOM}}}{name}")
    element.text = _NOT_XML.sub("", text) or None
    return element
