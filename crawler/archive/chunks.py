"""The chunks of selected pages; of changed pages, only those that came and went."""

from collections.abc import Iterable, Iterator

from crawler.archive.selection import Mark, is_after
from crawler.archive.versions import content_of, markdown_of, versions_of
from crawler.export.chunks import chunks_of
from crawler.model.records import Record
from crawler.store.base import Row, Store


def chunk_changes(store: Store, rows: Iterable[Row], size: int, mark: Mark) -> Iterator[Record]:
    """Each chunk has `change`: `gone` for an id to remove, and `new` for a chunk to add or replace."""
    for row in rows:
        earlier = None if row["change"] == "new" else _as_it_was(store, row, mark)
        old = {chunk["id"]: chunk for chunk in chunks_of(earlier, size)} if earlier else {}
        new = [] if row["change"] == "gone" else chunks_of(row, size)
        kept = {chunk["id"] for chunk in new}
        for key, chunk in old.items():
            if key not in kept:
                yield dict.fromkeys(chunk) | {"id": key, "url": row["url"], "change": "gone"}
        for chunk in new:
            # An earlier version has no HTML, and so no anchors to compare.
            if old.get(chunk["id"]) != chunk | {"anchor": None}:
                yield chunk | {"change": "new"}


def _as_it_was(store: Store, row: Row, mark: Mark) -> Record | None:
    """None if the page was not there at the mark, or if that version has been cleaned away."""
    states = [one for one in (*versions_of(store, row), row) if not is_after(one, mark)]
    if not states or states[-1]["_change"] == "gone":
        return None
    title = content_of(states[-1])["title"]
    return {"id": row["_id"], "url": row["url"], "title": title, "markdown": markdown_of(states[-1])}
