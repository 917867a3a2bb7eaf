"""Reads a crawl a screenful at a time. Each call costs the same however many pages there are."""

from collections.abc import Sequence
from typing import Any

from crawler.archive.snapshots import load_downloads
from crawler.html.page import Page
from crawler.model.records import Record, page_id, record_of
from crawler.model.urls import resolve, url_key
from crawler.runs.keys import Keys
from crawler.runs.run import Run
from crawler.store.base import Row, Store
from crawler.store.schema import FINGERPRINTS, PAGES


def id_of(store: Store, crawl: str, url: str) -> str | None:
    resolved = resolve(url)
    if resolved is None or not ("?" in resolved or ";" in resolved):
        return resolved and page_id(crawl, url_key(resolved))
    return Keys.load(store, crawl).id_of(resolved)


def page_rows(store: Store, crawl: str, ids: Sequence[str], fields: Sequence[str] | None = None) -> list[Row]:
    """Those of the crawl's pages that are there, in the order asked for."""
    rows = store.get(PAGES, ids, fields and ["crawl", *fields])
    return [rows[key] for key in ids if key in rows and rows[key]["crawl"] == crawl]


def list_pages(store: Store, run: Run, change: str | None, after: str, limit: int) -> list[Record]:
    """In order of id. With `change`, only the pages to which the current run gave it."""
    where = {"crawl": run.crawl} | ({"_run": run.number, "change": change} if change else {})
    return [record_of(row) for row in store.find(PAGES, where, limit, after)]


def is_html(row: Row) -> bool:
    return row.get("source_type") in ("web_page", "wechat_article")


def snapshot_of(store: Store, row: Row) -> Page | None:
    """The page as it was downloaded, if that was kept."""
    download = load_downloads(store, [row]).get(row["_id"])
    return Page(download.whole(), download.url, download.media_type, row["encoding"]) if download else None


def list_duplicates(store: Store, page: Row, after: str, limit: int) -> list[dict[str, Any]]:
    """The others in the page's family: first its original, then that one's duplicates in order of id."""
    crawl = page["crawl"]
    original = id_of(store, crawl, page["duplicate_of"] or "") or page["_id"]
    copies = store.find(
        FINGERPRINTS, {"original": original}, limit + 1, "" if after == original else after, ()
    )
    ids = [original] * (not after) + [row["_id"] for row in copies]
    rows = page_rows(
        store, crawl, [key for key in ids if key != page["_id"]], ("url", "title", "content_hash")
    )

    def relation(row: Row) -> str:
        if row["_id"] == original:
            return "original"
        return "copy" if row["content_hash"] == page["content_hash"] else "reprint"

    return [
        {"id": r["_id"], "url": r["url"], "title": r["title"], "relation": relation(r)} for r in rows[:limit]
    ]
