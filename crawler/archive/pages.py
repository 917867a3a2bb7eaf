"""Writes records, with their snapshots and what has changed since the last run.

Beside the record's fields, a stored page has:

    _run, _stamp             the last run that fetched it, and that lease
    _first_run               the run that first stored it
    _changed_run, _change    the last run that found it new, changed or gone, and which of those
    _snapshot, _header       its body, and the Content-Type that came with it
    _reading                 what it was extracted with
    _series, _source         if it was made of parts: their series, and a hash of their snapshots
    _joined_run              the last run that joined those
"""

from collections.abc import Sequence

from crawler import __version__
from crawler.archive.duplicates import doubt
from crawler.archive.snapshots import load_downloads, write_snapshots
from crawler.archive.versions import archive, says_the_same
from crawler.model.records import RECORD_FIELDS, Record, now, record_of
from crawler.model.visits import Visit
from crawler.parser.reading import Download
from crawler.runs.active import ActiveRun
from crawler.store.base import Row
from crawler.store.schema import PAGES, PARTS
from crawler.visit.jobs import Job

_COMPARED = ("url", "content_type", "content_hash", "title", "fields", "_reading", "_snapshot", "_header")


def new_record(job: Job, content: Record) -> Record:
    """The record of a page that has been read, before the fingerprint and store pipelines add their fields."""
    entry = job.entry
    record = record_of(content) | {
        "id": job.id,
        "crawl": job.run.crawl,
        "url": entry.url,
        "status": content.get("status") or job.notes["status"],
        **_sighting(job),
    }
    if entry.type == "feed" and not record["published"]:
        record["published"] = entry.date
    return record


def _sighting(job: Job) -> Record:
    entry = job.entry
    assert job.visit
    return {
        "aliases": [url for url in dict.fromkeys(entry.via) if url != entry.url],
        "type": "sitemap" if entry.type == "index" else entry.type,
        "depth": entry.depth,
        "found_on": entry.found_on,
        "fetched_at": job.visit.at if job.download is None else now(),
    }


def how_read(job: Job) -> str:
    return f"{__version__} {job.notes.get('reading')}"


def read_otherwise(run: ActiveRun, pages: Sequence[tuple[Job, Record, list[Download]]]) -> None:
    """Adds the old body to the list of each page whose stored text differs, but was extracted another way."""
    rows = run.store.get(PAGES, [job.id for job, _, _ in pages], _COMPARED)
    parts = {job.earlier.part_id: job.id for job, _, _ in pages if job.earlier and job.earlier.series}
    for key, part in run.store.get(PARTS, parts, _COMPARED).items():
        rows[parts[key]] = part | {"_id": parts[key]}
    doubtful = [
        row
        for job, content, _ in pages
        if (row := rows.get(job.id)) and row["_reading"] != how_read(job) and not says_the_same(content, row)
    ]
    downloads = load_downloads(run.store, doubtful)
    for job, _, found in pages:
        found[:] = [downloads[job.id]] if job.id in downloads else []


def load_unchanged(run: ActiveRun, jobs: Sequence[Job]) -> list[Record | None]:
    """The records as `keep_unchanged` will leave them."""
    rows = run.store.get(PAGES, [job.id for job in jobs])
    return [record_of(row | _unchanged(job, row)) if (row := rows.get(job.id)) else None for job in jobs]


def keep_unchanged(run: ActiveRun, jobs: Sequence[Job]) -> None:
    """Notes that these pages were fetched, and were what the store has."""
    rows = run.store.get(PAGES, [job.id for job in jobs], ["_run", "change"])
    rows |= run.store.get(PAGES, [key for key, row in rows.items() if row["_run"] == run.number])
    changes = {}
    for job in jobs:
        if old := rows.get(job.id):
            job.counted = _is_charged(job, old)
            changes[job.id] = _unchanged(job, old) | {"_run": run.number, "_stamp": job.stamp}
    run.store.update(PAGES, changes)


def _unchanged(job: Job, old: Row) -> Record:
    return _sighting(job) | {"change": old["change"] if old["_run"] == job.run.number else "unchanged"}


def _is_charged(job: Job, old: Row) -> bool:
    """One page is charged once, even where a crash made the run fetch it twice."""
    return bool(old.get("_run") != job.run.number or old["_stamp"] == job.stamp)


def write_pages(run: ActiveRun, pages: Sequence[tuple[Job, Record]]) -> None:
    """Fills in each record's change fields, and stores it."""
    # An unchanged record has been through the pipelines before: only fields of their own are taken again.
    extras = {
        job.id: own
        for job, record in pages
        if job.download is None and (own := {k: v for k, v in record.items() if k not in RECORD_FIELDS})
    }
    run.store.update(PAGES, extras)
    _write_read(run, [(job, record) for job, record in pages if job.download])
    for job, _ in pages:
        job.stored = True


def _write_read(run: ActiveRun, pages: Sequence[tuple[Job, Record]]) -> None:
    before = run.store.get(PAGES, [job.id for job, _ in pages])
    rows, superseded, unsaved = [], [], []
    for job, record in pages:
        assert job.download
        old = before.get(job.id, {})
        is_same = bool(old) and (job.reads_as_before or says_the_same(record, old))
        is_news = not is_same or old["change"] == "gone"
        _note_change(record, old, is_same, replay=old.get("_run") == run.number)
        job.counted, job.changed = _is_charged(job, old), record["change"] != "unchanged"
        row = record | {"_id": job.id, "_run": run.number, "_stamp": job.stamp, "_reading": how_read(job)}
        row |= {name: old.get(name) for name in ("_snapshot", "_header", "_change", "_changed_run")}
        row["_first_run"] = old.get("_first_run", run.number)
        rows.append(row)
        if is_news:
            row |= {"_change": record["change"], "_changed_run": run.number}
            superseded += [old] if old else []
        if not (is_same and row["_snapshot"]):
            row["_header"] = job.download.content_type
            unsaved.append((job.download.body, row))
    snapshots = write_snapshots(run.store, run.crawl, [body for body, _ in unsaved])
    for (_, row), snapshot in zip(unsaved, snapshots, strict=True):
        row["_snapshot"] = snapshot
    archive(run.store, superseded)
    run.store.put(PAGES, rows)


def _note_change(record: Record, old: Row, is_same: bool, replay: bool) -> None:
    when = record["fetched_at"]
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


def mark_gone(run: ActiveRun, visits: Sequence[Visit]) -> None:
    """The record keeps its last text."""
    known = run.store.get(PAGES, [visit.id for visit in visits], ["change"])
    rows = run.store.get(PAGES, [key for key, row in known.items() if row["change"] != "gone"])
    changes = {
        visit.id: {
            "change": "gone",
            "status": visit.status,
            "fetched_at": visit.at,
            "changed_at": visit.at,
            "_change": "gone",
            "_changed_run": run.number,
            "_run": run.number,
            "_stamp": visit.stamp,
        }
        for visit in visits
        if visit.id in rows
    }
    archive(run.store, list(rows.values()))
    doubt(run.store, changes)
    run.store.update(PAGES, changes)
