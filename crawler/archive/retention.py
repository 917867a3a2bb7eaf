"""Bounds a crawl's storage: drops old versions, and the snapshots that nothing names any more."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby, islice
from typing import Self

from crawler.archive.snapshots import delete_snapshots
from crawler.archive.versions import page_of
from crawler.config.settings import Config
from crawler.store.base import AnyOf, Store
from crawler.store.schema import ATTACHMENTS, PAGES, PARTS, PIECES, SNAPSHOTS, VERSIONS, VISITS, Table

_BATCH = 500
_HOLDERS = ((PAGES, "_snapshot"), (VERSIONS, "_snapshot"), (PARTS, "_snapshot"), (VISITS, "snapshot"))


@dataclass(frozen=True)
class Retention:
    versions: int
    """Of each page, with the present one. 0 keeps all."""
    days: float
    """How long a replaced version or a gone page stays. 0 keeps them for good."""

    @classmethod
    def of(cls, config: Config, versions: int | None = None, days: float | None = None) -> Self:
        given = {"KEEP_VERSIONS": versions, "KEEP_DAYS": days}
        config = Config({name: config.get(name) if value is None else value for name, value in given.items()})
        return cls(int(config.number("KEEP_VERSIONS")), config.number("KEEP_DAYS"))


def clean_up(store: Store, crawl: str, keep: Retention, is_quiet: Callable[[], object]) -> dict[str, int]:
    """Returns how much it removed. Nothing is, unless `is_quiet` says that no worker is storing pages."""
    removed = Counter({"versions": 0, "gone_pages": 0, "snapshots": 0})

    def remove(name: str, table: Table, ids: Iterable[str]) -> None:
        rest = iter(ids)
        while (batch := list(islice(rest, _BATCH))) and is_quiet():
            if table is SNAPSHOTS:
                delete_snapshots(store, batch)
            else:
                store.delete(table, {"_id": AnyOf(batch)})
            if table is PAGES:
                store.delete(ATTACHMENTS, {"page": AnyOf(batch)})
            removed[name] += len(batch)

    if keep.days:
        cutoff = (datetime.now(UTC) - timedelta(days=keep.days)).isoformat(timespec="milliseconds")
        versions = store.scan(VERSIONS, {"crawl": crawl}, _BATCH, ["until"])
        remove("versions", VERSIONS, (row["_id"] for row in versions if row["until"] < cutoff))
        remove("gone_pages", PAGES, _long_gone(store, crawl, cutoff))
    if keep.versions:
        remove("versions", VERSIONS, _surplus(store, crawl, keep.versions))
    for rows in store.batches(SNAPSHOTS, {"crawl": crawl}, _BATCH, ()):
        remove("snapshots", SNAPSHOTS, _unheld(store, {row["_id"] for row in rows}))
    # A worker that died while it stored a large file has left pieces of no snapshot.
    for rows in store.batches(PIECES, {"crawl": crawl}, _BATCH, ["snapshot"]):
        named = {row["snapshot"] for row in rows}
        if (loose := named.difference(store.get(SNAPSHOTS, named, ()))) and is_quiet():
            delete_snapshots(store, loose)
    return dict(removed)


def _surplus(store: Store, crawl: str, most: int) -> Iterator[str]:
    ids = (row["_id"] for row in store.scan(VERSIONS, {"crawl": crawl}, 5000, ()))
    for _, versions in groupby(ids, page_of):
        yield from list(versions)[: 1 - most or None]


def _long_gone(store: Store, crawl: str, cutoff: str) -> Iterator[str]:
    """Their versions were replaced before they went, and so are past the cutoff too."""
    for row in store.scan(PAGES, {"crawl": crawl, "change": "gone"}, 100, ["changed_at"]):
        if row["changed_at"] < cutoff:
            yield row["_id"]


def _unheld(store: Store, snapshots: set[str]) -> set[str]:
    for table, field in _HOLDERS:
        while snapshots:
            rows = store.find(table, {field: AnyOf(snapshots)}, 2 * _BATCH, fields=[field])
            snapshots -= {row[field] for row in rows}
            if len(rows) < 2 * _BATCH:
                break
    return snapshots
