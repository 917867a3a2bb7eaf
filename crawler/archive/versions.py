"""A page's earlier states. The present one is its record, so a page that never changed has no row here.

A row's id is the page's id and then its place in the page's history, so one range of ids holds that history.
"""

import json
from collections.abc import Iterator, Sequence

from crawler.model.records import Record, now
from crawler.store.base import Row, Store
from crawler.store.schema import VERSIONS
from crawler.util.compression import compress, decompress

_KEPT = (
    *(
        "crawl",
        "url",
        "version",
        "changed_at",
        "status",
        "content_hash",
        "content_type",
        "word_count",
        "parts",
    ),
    *("_change", "_changed_run", "_snapshot", "_header"),
)
_CONTENT = ("title", "text", "fields")
_KEPT_CONTENT = (*_CONTENT, "markdown")


def says_the_same(one: Record, other: Record, changes: str = "text") -> bool:
    """Whether two readings of a page are one version, under this value of the option `changes`."""
    names = ("content_hash", "title", "fields", *(["markdown"] if changes == "content" else []))
    return all((one.get(name) or None) == (other.get(name) or None) for name in names)


def shows_the_same(one: Record, other: Record) -> bool:
    """Whether one snapshot serves both readings: their links, pictures and rows are the same too."""
    return all(one.get(name) == other.get(name) for name in ("markdown", "media", "records"))


def archive(store: Store, pages: Sequence[Row]) -> None:
    """Keeps the stored pages' present states, before they are replaced."""
    rows = []
    for page in pages:
        row = {name: page.get(name) for name in _KEPT} | {"_id": version_id(page), "until": now()}
        rows.append(with_content(row, page))
    store.put(VERSIONS, rows)


def version_id(page: Row) -> str:
    return f"{page['_id']} {page['_changed_run']:09d} {page['version']:09d} {int(page['_change'] == 'gone')}"


def page_of(version: str) -> str:
    return version.partition(" ")[0]


def with_content(row: Row, record: Record) -> Row:
    content = json.dumps({name: record.get(name) for name in _KEPT_CONTENT}, default=str)
    return (
        row
        | {name: record[name] for name in ("content_hash", "word_count")}
        | {"data": compress(content.encode())}
    )


def content_of(row: Row) -> Record:
    """The title, text and fields of a version or a stored page."""
    content: Record = json.loads(decompress(row["data"])) if "data" in row else row
    return {name: content.get(name) for name in _CONTENT}


def markdown_of(row: Row) -> str | None:
    """None for a version that an earlier release kept."""
    content: Record = json.loads(decompress(row["data"])) if "data" in row else row
    return content.get("markdown")


def versions_of(store: Store, page: Row) -> Iterator[Row]:
    """The states before the stored page's present one, oldest first."""
    after, end = page["_id"], version_id(page)
    while rows := store.find(VERSIONS, {"crawl": page["crawl"]}, 20, after):
        for row in rows:
            # A crash between `archive` and the page's write leaves a row for the present state.
            if (after := row["_id"]) >= end:
                return
            yield row
