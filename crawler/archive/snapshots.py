"""Downloaded bodies, compressed. A crawl's equal bodies share one."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import replace

from crawler import limits
from crawler.model.urls import digest
from crawler.parser.reading import Download
from crawler.store.base import Row, Store
from crawler.store.schema import SNAPSHOTS
from crawler.util.compression import compress, decompress


def body_key(download: Download) -> str:
    """Equal for two downloads of one URL that must read the same."""
    return digest(hashlib.sha256(download.body).hexdigest(), repr(replace(download, body=b"")))[:24]


def write_snapshots(store: Store, crawl: str, bodies: Sequence[bytes]) -> list[str | None]:
    """Each body's snapshot id, or None for one too large to keep."""
    ids: list[str | None] = []
    rows = {}
    for body in bodies:
        snapshot, data = digest(crawl, hashlib.sha256(body).hexdigest()), compress(body)
        if len(data) <= limits.ROW_BYTES:
            rows[snapshot] = {"_id": snapshot, "crawl": crawl, "data": data}
        ids.append(snapshot if snapshot in rows else None)
    store.add(SNAPSHOTS, list(rows.values()))
    return ids


def attach_snapshots(store: Store, crawl: str, rows: Sequence[tuple[Download, Row]]) -> None:
    """Stores each download's body, and names it in the row beside it."""
    snapshots = write_snapshots(store, crawl, [download.body for download, _ in rows])
    for (download, row), snapshot in zip(rows, snapshots, strict=True):
        row |= {"_snapshot": snapshot, "_header": download.content_type}


def load_downloads(store: Store, rows: Collection[Row]) -> dict[str, Download]:
    """By id, what each stored page or version was read from, where its snapshot is kept."""
    found = store.get(SNAPSHOTS, {row["_snapshot"] for row in rows if row.get("_snapshot")})
    return {
        row["_id"]: Download(
            row["url"], decompress(snapshot["data"]), row["_header"], row["content_type"] or "text/html"
        )
        for row in rows
        if (snapshot := found.get(row.get("_snapshot") or ""))
    }
