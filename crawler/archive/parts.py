"""Holds the pages that may be parts of a longer article, until `articles` makes records of them.

1. A part has a row in PARTS, with its own record packed in `data`. The row counts only while the page's visit
   names its series, so writing the visit is what adds or withdraws a part.
2. Before such a visit is written, the row is `fresh` and has the visit's stamp. It is `waiting` once its series
   has been looked at, and `placed` when the records agree with it.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from crawler.archive.pages import Capture, Written, how_read
from crawler.archive.snapshots import attach_snapshots
from crawler.archive.versions import says_the_same, shows_the_same
from crawler.model.records import Record
from crawler.model.urls import digest
from crawler.model.visits import Outcome, Visit
from crawler.runs.active import ActiveRun
from crawler.store.base import Row, Store
from crawler.store.schema import PARTS
from crawler.util.compression import compress, decompress

FRESH, WAITING, PLACED = "fresh", "waiting", "placed"
_BESIDE_THE_DATA = (
    "url",
    "title",
    "published",
    "page_type",
    "content_hash",
    "fields",
    "content_type",
    "encoding",
)


def packed(record: Record) -> Row:
    """The fields of a part's row that follow from its record."""
    shows = digest(record["content_hash"], *(item["url"] for item in record["media"]))
    data = compress(json.dumps(record, default=str).encode())
    return {name: record[name] for name in _BESIDE_THE_DATA} | {"shows": shows, "data": data}


def unpacked(row: Row) -> Record:
    record: Record = json.loads(decompress(row["data"]))
    return record


class PartWrite(NamedTuple):
    capture: Capture
    record: Record
    visit: Visit
    part: dict[str, Any]
    """As `Reading.part`."""


def write_parts(run: ActiveRun, parts: Sequence[PartWrite]) -> list[Written]:
    """A part keeps its snapshot until it changes, so the snapshots of an article's parts name its version."""
    before = run.store.get(PARTS, [part.visit.part_id for part in parts])
    rows, unsaved, written = [], [], []
    for capture, record, visit, part in parts:
        old = before.get(visit.part_id)
        row = packed(record) | {
            "_id": visit.part_id,
            "crawl": run.crawl,
            "series": visit.series,
            "page": visit.id,
        }
        row |= {"state": FRESH, "_stamp": visit.stamp, "part": part, "_reading": how_read(capture.rules)}
        rows.append(row)
        if old and (
            capture.reads_as_before or (says_the_same(record, old) and shows_the_same(record, unpacked(old)))
        ):
            row |= {name: old.get(name) for name in ("_snapshot", "_header", "_headers")}
            written.append(Written())
        else:
            unsaved.append((capture.download, row))
            written.append(
                Written(has_changed=not (old and says_the_same(record, unpacked(old), run.options.changes)))
            )
    attach_snapshots(run.store, run.crawl, unsaved)
    run.store.put(PARTS, rows)
    return written


def wake_parts(run: ActiveRun, visits: Sequence[tuple[Visit | None, Visit]]) -> None:
    """Takes each earlier visit with its new one, before that is written. A part may have failed, gone or left."""
    changes = {
        earlier.part_id: {"state": FRESH, "_stamp": visit.stamp}
        for earlier, visit in visits
        if earlier and earlier.series and visit.outcome != Outcome.KNOWN
    }
    run.store.update(PARTS, changes)


def place_of(store: Store, visit: Visit) -> tuple[str | None, str | None]:
    """The URL of the article that the page went into, and words for that. None for a page that stands alone."""
    if not visit.series:
        return None, None
    row = store.get(PARTS, [visit.part_id], ["state", "article", "place"]).get(visit.part_id)
    if row and row["state"] != PLACED:
        return None, "it may be part of a longer article, and waits for the other parts or the end of the run"
    if not row or not row.get("article"):
        return None, None
    return row["article"], f"it is {row['place']} of the article stored as {row['article']}"
