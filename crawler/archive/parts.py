"""Holds the pages that may be parts of a longer article, until `articles` makes records of them.

1. A part has a row in PARTS, with its own record packed in `data`. The row counts only while the page's visit
   names its series, so writing the visit is what adds or withdraws a part.
2. Before such a visit is written, the row is `fresh` and has the visit's stamp. It is `waiting` once its series
   has been looked at, and `placed` when the records agree with it.
"""

import json
from collections.abc import Sequence

from crawler.archive.pages import how_read
from crawler.archive.snapshots import write_snapshots
from crawler.archive.versions import says_the_same
from crawler.model.records import Record
from crawler.model.urls import digest
from crawler.model.visits import Outcome, Visit
from crawler.runs.active import ActiveRun
from crawler.store.base import Row, Store
from crawler.store.schema import PARTS
from crawler.util.compression import compress, decompress
from crawler.visit.jobs import Job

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


def write_parts(run: ActiveRun, pages: Sequence[tuple[Job, Record]]) -> None:
    """A part keeps its snapshot until it changes, so the snapshots of an article's parts name its version."""
    visits = [job.visit for job, _ in pages if job.visit]
    before = run.store.get(PARTS, [visit.part_id for visit in visits])
    rows, unsaved = [], []
    for (job, record), visit in zip(pages, visits, strict=True):
        assert job.download
        old = before.get(visit.part_id)
        row = packed(record) | {
            "_id": visit.part_id,
            "crawl": run.crawl,
            "series": visit.series,
            "page": job.id,
        }
        row |= {"state": FRESH, "_stamp": job.stamp, "part": job.part, "_reading": how_read(job)}
        rows.append(row)
        if old and (job.reads_as_before or says_the_same(record, old)):
            row |= {name: old[name] for name in ("_snapshot", "_header")}
        else:
            job.changed, row["_header"] = True, job.download.content_type
            unsaved.append((job.download.body, row))
    snapshots = write_snapshots(run.store, run.crawl, [body for body, _ in unsaved])
    for (_, row), snapshot in zip(unsaved, snapshots, strict=True):
        row["_snapshot"] = snapshot
    run.store.put(PARTS, rows)


def wake_parts(run: ActiveRun, jobs: Sequence[Job]) -> None:
    """To be called before the visits are written: a part has answered 304, failed, gone or left its series."""
    changes = {
        job.earlier.part_id: {"state": FRESH, "_stamp": job.stamp}
        for job in jobs
        if job.earlier and job.earlier.series and job.visit and job.visit.outcome != Outcome.KNOWN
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
