"""Writes records, with their snapshots and what has changed since the last run."""

import hashlib
from collections.abc import Sequence

from crawler.compression import compress
from crawler.records import Record, now, record_of
from crawler.runs.active import ActiveRun
from crawler.runs.jobs import Job
from crawler.store.base import Row
from crawler.store.schema import PAGES, SNAPSHOTS
from crawler.urls import digest
from crawler.visits import Visit

_SNAPSHOT_BYTES = 15 * 2**20
_HISTORY = ("content_hash", "title", "change", "version", "first_seen", "changed_at")


def new_record(job: Job, content: Record) -> Record:
    """The record of a page that has been read, before the fingerprint and store pipelines add their fields."""
    entry = job.entry
    record = record_of(content) | {
        "id": job.id,
        "crawl": job.run.crawl,
        "url": entry.url,
        "aliases": [url for url in dict.fromkeys(entry.via) if url != entry.url],
        "type": "sitemap" if entry.type == "index" else entry.type,
        "depth": entry.depth,
        "found_on": entry.found_on,
        "status": content.get("status") or job.notes["status"],
        "fetched_at": now(),
    }
    if entry.type == "feed" and not record["published"]:
        record["published"] = entry.date
    return record


def load_records(run: ActiveRun, jobs: Sequence[Job]) -> list[Record | None]:
    rows = run.store.get(PAGES, [job.id for job in jobs])
    return [record_of(rows[job.id]) if job.id in rows else None for job in jobs]


def write_pages(run: ActiveRun, pages: Sequence[tuple[Job, Record]]) -> None:
    """Fills in each record's change fields, and stores it."""
    before = run.store.get(
        PAGES, [job.id for job, _ in pages], [*_HISTORY, "_run", "_stamp", "_snapshot", "_header"]
    )
    rows, changed = [], []
    for job, record in pages:
        old = before.get(job.id, {})
        is_same = _note_change(record, old, replay=old.get("_run") == run.number)
        # One page is charged once, even where a crash made the run fetch it twice.
        job.counted = old.get("_run") != run.number or old["_stamp"] == job.stamp
        row = record | {"_id": job.id, "_run": run.number, "_stamp": job.stamp}
        row |= {"_snapshot": old.get("_snapshot"), "_header": old.get("_header")}
        rows.append(row)
        if job.download and not (is_same and row["_snapshot"]):
            row["_header"] = job.download.content_type
            changed.append((job, row))
    for (_, row), snapshot in zip(changed, write_snapshots(run, [job for job, _ in changed]), strict=True):
        row["_snapshot"] = snapshot
    run.store.put(PAGES, rows)
    for job, _ in pages:
        job.stored = True


def _note_change(record: Record, old: Row, replay: bool) -> bool:
    """Returns whether the content is what the store already has."""
    when = record["fetched_at"]
    is_same = bool(old) and all(record[name] == old.get(name) for name in ("content_hash", "title"))
    if not old or old["change"] == "gone":
        change = "new"
    elif replay and old["change"] != "unchanged":
        change = old["change"]
    else:
        change = "unchanged" if is_same else "changed"
    record["change"] = change
    record["version"] = old.get("version", 0) + (not is_same)
    record["first_seen"] = old.get("first_seen", when)
    record["changed_at"] = old["changed_at"] if is_same and old["change"] != "gone" else when
    return is_same


def write_snapshots(run: ActiveRun, jobs: Sequence[Job]) -> list[str | None]:
    """Each job's snapshot id, or None for a body too large to keep. Equal bodies share one."""
    ids: list[str | None] = []
    rows = {}
    for job in jobs:
        assert job.download
        data = compress(job.download.body)
        snapshot = digest(run.crawl, hashlib.sha256(job.download.body).hexdigest())
        if len(data) <= _SNAPSHOT_BYTES:
            rows[snapshot] = {"_id": snapshot, "crawl": run.crawl, "data": data}
        ids.append(snapshot if snapshot in rows else None)
    run.store.add(SNAPSHOTS, list(rows.values()))
    return ids


def mark_gone(run: ActiveRun, visits: Sequence[Visit]) -> None:
    """The record keeps its last text."""
    rows = run.store.get(PAGES, [visit.id for visit in visits], ["change"])
    changes = {
        visit.id: {
            "change": "gone",
            "status": visit.status,
            "fetched_at": visit.at,
            "changed_at": visit.at,
            "_run": run.number,
            "_stamp": visit.stamp,
        }
        for visit in visits
        if rows.get(visit.id, {}).get("change", "gone") != "gone"
    }
    run.store.update(PAGES, changes)
