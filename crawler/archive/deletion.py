"""Deleting a crawl, or some of its pages."""

import secrets
import time
from collections.abc import Callable, Collection

from crawler.archive.attachments import final_visits
from crawler.archive.duplicates import delete_claims, doubt
from crawler.archive.originals import correct_marks
from crawler.archive.retention import Retention, clean_up
from crawler.archive.versions import page_of
from crawler.runs.backends import Backends
from crawler.runs.control import existing_run, finished_run
from crawler.runs.heartbeats import live_workers
from crawler.runs.keys import Keys
from crawler.runs.run import advance
from crawler.runs.submit import STORE_NOTE, release
from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import (
    ATTACHMENTS,
    CRAWLS,
    DATES,
    FORMS,
    HELD,
    MATCHES,
    PAGES,
    PARTS,
    SKIPS,
    TABLES,
    UNANNOUNCED,
    VERSIONS,
    VISITS,
    Table,
)

_WORKERS_LEAVE_SECONDS = 20
_BATCH = 500


def delete_crawl(backends: Backends, crawl: str) -> None:
    """Stops its workers, and removes its queue and all that it has stored. It can be repeated after a crash."""
    store, run = backends.store, existing_run(backends, crawl)
    frontier = backends.frontier
    while not advance(store, run, state="deleted"):
        run = existing_run(backends, crawl)
    deadline = time.monotonic() + _WORKERS_LEAVE_SECONDS
    while live_workers(store, crawl) and time.monotonic() < deadline:
        time.sleep(0.1)
    release(backends, run.run_id)
    frontier.board.remove(STORE_NOTE + crawl)
    delete_rows(store, crawl)
    store.delete(CRAWLS, {"_id": crawl})


def delete_rows(store: Store, crawl: str, but: Collection[Table] = ()) -> None:
    delete_claims(store, crawl)
    for table in TABLES:
        if "crawl" in table.columns and table not in but:
            store.delete(table, {"crawl": crawl})


def delete_pages(backends: Backends, crawl: str, takes: Callable[[str], bool]) -> int:
    """Removes all that the crawl knows of these URLs, and the files that only they attach. Returns how many pages.

    A page goes after its history, and before its visit, so that the work can be repeated after a crash.
    """
    store, where = backends.store, {"crawl": crawl}
    ids = {row["_id"] for row in store.scan(PAGES, where, 1000, ["url"]) if takes(row["url"])}
    ids |= (files := _own_files(store, crawl, ids))

    def is_doomed(row: Row) -> bool:
        url = row.get("url") or (row.get("item") or {}).get("url")
        pages = {page_of(row["_id"]), row.get("page")}
        return not ids.isdisjoint(pages) or bool(url and takes(url))

    def sweep(table: Table) -> None:
        for rows in store.batches(table, where, 1000, ["url", "page", "item"]):
            _delete(backends, crawl, table, [row["_id"] for row in rows if is_doomed(row)])

    for table in (SKIPS, VERSIONS, PARTS, HELD, DATES, UNANNOUNCED, MATCHES):
        sweep(table)
    _delete(backends, crawl, FORMS, [row["_id"] for row in store.scan(FORMS, where) if takes(row["page"])])
    # Files first, since only their pages lead to them.
    ordered = sorted(ids, key=lambda key: key not in files)
    for start in range(0, len(ordered), _BATCH):
        doubt(store, batch := ordered[start : start + _BATCH])
        _delete(backends, crawl, PAGES, batch)
        store.delete(ATTACHMENTS, {"page": AnyOf(batch)})
    sweep(VISITS)
    correct_marks(store, crawl)
    clean_up(store, crawl, Retention(0, 0), lambda: finished_run(backends, crawl))
    return len(ids)


def _own_files(store: Store, crawl: str, pages: set[str]) -> set[str]:
    ties = [
        (row["page"], row["file"])
        for row in store.scan(ATTACHMENTS, {"crawl": crawl}, 2000, ["page", "file"])
    ]
    id_of = Keys.load(store, crawl).id_of

    def stored(links: set[str]) -> set[str]:
        ordered = sorted(links)
        batches = (ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH))
        return {visit.id for batch in batches for visit in final_visits(store, id_of, batch).values()}

    if not (own := stored({file for page, file in ties if page in pages})):
        return set()
    own -= stored({file for page, file in ties if page not in pages})
    return {key for key in own if store.get(PAGES, [key], ["attached_to"]).get(key, {}).get("attached_to")}


def _delete(backends: Backends, crawl: str, table: Table, ids: list[str]) -> None:
    if ids:
        finished_run(backends, crawl)
        backends.store.delete(table, {"_id": AnyOf(ids)})


def renew_identity(backends: Backends, crawl: str) -> None:
    """The change log does not show a deleted row. With a new identity, every machine builds its search index anew."""
    while not advance(backends.store, finished_run(backends, crawl), identity=secrets.token_hex(8)):
        pass
