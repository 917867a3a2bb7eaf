"""Downloaded bodies, compressed. A crawl's equal bodies share one, and a large one is kept in pieces."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from crawler import limits
from crawler.errors import CrawlerError
from crawler.html.sniff import HEAD_BYTES
from crawler.model.urls import digest
from crawler.parser.reading import Download
from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import PIECES, SNAPSHOTS
from crawler.util.compression import compress, decompress
from crawler.util.spool import Spool

_PIECE_BYTES = 4 * 2**20


def body_key(download: Download) -> str:
    """Equal for two downloads of one URL that must read the same."""
    return digest(download.sha256, repr(replace(download, body=b"")))[:24]


def snapshot_id(crawl: str, download: Download) -> str:
    return digest(crawl, download.sha256)


def write_snapshots(store: Store, crawl: str, downloads: Sequence[Download]) -> list[str]:
    """Each body's snapshot id."""
    ids, rows = [snapshot_id(crawl, download) for download in downloads], {}
    for snapshot, download in zip(ids, downloads, strict=True):
        row: Row = {"_id": snapshot, "crawl": crawl}
        if download.size <= limits.BODY_BYTES:
            rows[snapshot] = row | {"data": compress(download.whole())}
        elif not store.get(SNAPSHOTS, [snapshot], ()):
            # The pieces come first, so that a snapshot that is there is whole.
            count = _write_pieces(store, row, download)
            rows[snapshot] = row | {"pieces": count, "data": compress(download.body[:HEAD_BYTES])}
        if download.spool:
            store.add(SNAPSHOTS, list(rows.values()))
            rows.clear()
    store.add(SNAPSHOTS, list(rows.values()))
    return ids


def _write_pieces(store: Store, snapshot: Row, download: Download) -> int:
    body, count = download.body, 0
    cut = (body[start : start + _PIECE_BYTES] for start in range(0, len(body), _PIECE_BYTES))
    for count, piece in enumerate(download.spool.pieces(_PIECE_BYTES) if download.spool else cut, 1):
        own = {"_id": f"{snapshot['_id']} {count}", "snapshot": snapshot["_id"], "data": compress(piece)}
        store.add(PIECES, [snapshot | own])
    return count


def pieces_of(store: Store, snapshot: Row) -> Iterator[bytes]:
    """The bytes of a row of SNAPSHOTS, a few MiB at a time."""
    if "pieces" not in snapshot:
        yield decompress(snapshot["data"])
    for key in (f"{snapshot['_id']} {number + 1}" for number in range(snapshot.get("pieces", 0))):
        if (piece := store.get(PIECES, [key]).get(key)) is None:
            raise CrawlerError("a stored file was deleted while it was being read")
        yield decompress(piece["data"])


def delete_snapshots(store: Store, ids: Collection[str]) -> None:
    store.delete(SNAPSHOTS, {"_id": AnyOf(ids)})
    store.delete(PIECES, {"snapshot": AnyOf(ids)})


def attach_snapshots(store: Store, crawl: str, rows: Sequence[tuple[Download, Row]]) -> None:
    """Stores each download's body, and names it in the row beside it."""
    snapshots = write_snapshots(store, crawl, [download for download, _ in rows])
    for (download, row), snapshot in zip(rows, snapshots, strict=True):
        row |= {"_snapshot": snapshot, "_header": download.content_type, "_headers": download.headers}


def load_downloads(store: Store, rows: Collection[Row]) -> dict[str, Download]:
    """By id, what each stored page or version was read from, where its snapshot is kept."""
    found = store.get(SNAPSHOTS, {row["_snapshot"] for row in rows if row.get("_snapshot")})
    return {
        row["_id"]: _download(store, row, snapshot)
        for row in rows
        if (snapshot := found.get(row.get("_snapshot") or ""))
    }


def _download(store: Store, row: Row, snapshot: Row) -> Download:
    spool = Spool() if "pieces" in snapshot else None
    if spool:
        for piece in pieces_of(store, snapshot):
            spool.write(piece)
    body, media_type = decompress(snapshot["data"]), row["content_type"] or "text/html"
    is_attachment = bool(row.get("attached_to"))
    return Download(
        row["url"],
        body,
        row["_header"],
        media_type,
        spool=spool,
        is_attachment=is_attachment,
        headers=row.get("_headers"),
    )
