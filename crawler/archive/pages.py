"""Writes records, with their snapshots and what has changed since the last run.

Beside the record's fields, a stored page has:

    _run, _stamp             the last run that fetched it, and that lease
    _first_run               the run that first stored it
    _changed_run, _change    the last run that found it new, changed or gone, and which of those
    _snapshot, _header       its body, and the Content-Type that came with it
    _headers                 that response's headers, without cookies
    _file                    as `Capture.file`
    _reading                 what it was extracted with
    _series, _source         if it was made of parts: their series, and a hash of their snapshots
    _turn                    when it last became a duplicate, or ceased to be one
    _joined_run              the last run that joined those
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from crawler import __version__
from crawler.archive.attachments import tie_pages, with_known
from crawler.archive.duplicates import doubt
from crawler.archive.marks import turn_of
from crawler.archive.snapshots import attach_snapshots, load_downloads, snapshot_id
from crawler.archive.versions import archive, says_the_same, shows_the_same
from crawler.html.dates import read_date
from crawler.html.relative_dates import resolve_date
from crawler.model.records import RECORD_FIELDS, Record, now, record_of
from crawler.model.visits import Visit
from crawler.parser.reading import Download
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt
from crawler.store.base import Row
from crawler.store.schema import PAGES, PARTS
from crawler.util.compression import decompress

# Raised whenever the same bytes come to read differently between releases, so that no page counts as changed for it.
_EXTRACTION = 2
_COMPARED = (
    "url",
    "content_type",
    "content_hash",
    "title",
    "fields",
    "_reading",
    "_snapshot",
    "_header",
    "change",
)


@dataclass(frozen=True)
class Capture:
    """What a record was read from."""

    id: str
    stamp: str
    download: Download
    rules: str | None
    """A hash of the rules that it was read with."""
    reads_as_before: bool = False
    """Whether its text differs from the stored one only because that was extracted another way."""
    is_dated: bool = False
    """Whether the page states its date. One that was inferred is kept as it was first stored."""
    file: Record | None = None
    """For a file: its `size`, and the `name`, `title` and `published` that it has without its page."""


class Written(NamedTuple):
    is_charged: bool | None = None
    """Whether the page counts against the budget. None leaves that to the commit."""
    has_changed: bool = False


def new_record(visit: Visit, content: Record) -> Record:
    """The record of a page that has been read, before the fingerprint and store pipelines add their fields."""
    own = {
        "id": visit.id,
        "crawl": visit.crawl,
        "url": visit.entry.page_url,
        "status": content.get("status") or visit.status,
    }
    record = record_of(content) | own | _sighting(visit) | {"fetched_at": now()}
    record["published"] = record["published"] or _inferred_date(visit, content)
    return record


def _inferred_date(visit: Visit, content: Record) -> str | None:
    """From a dateline such as "3 hours ago", else from the feed or the list's row that led to the page."""
    fetched = datetime.fromisoformat(visit.at)
    if (written := content.get("_dateline")) and (day := resolve_date(written, fetched, content["lang"])):
        return day
    if visit.type == "feed":
        return visit.date and visit.date[:10]
    # A sitemap's date is that of the last edit, and a row's may be a deadline.
    return read_date(visit.date) if visit.type == "link" and visit.date else None


def _sighting(visit: Visit) -> Record:
    return {
        "aliases": [url for url in dict.fromkeys(visit.via) if url != visit.url],
        "type": "sitemap" if visit.type == "index" else visit.type,
        "depth": visit.depth,
        "found_on": visit.found_on,
        **({"source": visit.source} if visit.source else {}),
        "fetched_at": visit.at,
    }


def how_read(rules: str | None) -> str:
    return f"{__version__}/{_EXTRACTION} {rules}"


class Before(NamedTuple):
    """What the store has of a page that now reads otherwise."""

    title: str | None
    text: str
    page_type: str
    content_type: str | None
    download: Download | None
    """The body that it came from, if that was extracted another way."""


def what_was_before(pages: Sequence[tuple[Attempt, Record]]) -> list[Before | None]:
    """None for a page that says the same as its record, or has none."""
    run, attempts = pages[0][0].run, [attempt for attempt, _ in pages]
    changes = run.options.changes
    compared = (*_COMPARED, "markdown") if changes == "content" else _COMPARED
    rows = run.store.get(PAGES, [attempt.id for attempt in attempts], compared)
    parts = {one.earlier.part_id: one.id for one in attempts if one.earlier and one.earlier.series}
    for key, part in run.store.get(PARTS, parts).items():
        rows[parts[key]] = json.loads(decompress(part["data"])) | part | {"_id": parts[key]}
    differing = [
        (attempt, row)
        for attempt, content in pages
        if (row := rows.get(attempt.id)) and not says_the_same(content, row, changes)
    ]
    texts = run.store.get(
        PAGES,
        [row["_id"] for _, row in differing if "text" not in row],
        ["text", "page_type"],
    )
    doubtful = [row for one, row in differing if row["_reading"] != how_read(run.rules_for(one.entry)[1])]
    downloads, found = load_downloads(run.store, doubtful), {}
    for attempt, row in differing:
        row = row | texts.get(attempt.id, {})
        text = "" if row.get("change") == "gone" else row.get("text") or ""
        found[attempt.id] = Before(
            row["title"], text, row.get("page_type", ""), row.get("content_type"), downloads.get(attempt.id)
        )
    return [found.get(attempt.id) for attempt in attempts]


def load_unchanged(run: ActiveRun, visits: Sequence[Visit]) -> list[Record | None]:
    """The records as `keep_unchanged` will leave them."""
    rows = run.store.get(PAGES, [visit.id for visit in visits])
    return [record_of(row | _unchanged(one, row)) if (row := rows.get(one.id)) else None for one in visits]


def keep_unchanged(run: ActiveRun, visits: Sequence[Visit]) -> dict[str, bool]:
    """Notes that these pages were fetched, and were what the store has. Returns by id whether each is charged."""
    rows = run.store.get(PAGES, [visit.id for visit in visits], ["_run", "change"])
    rows |= run.store.get(PAGES, [key for key, row in rows.items() if row["_run"] == run.number])
    found = [(visit, rows[visit.id]) for visit in visits if visit.id in rows]
    changes = {
        visit.id: _unchanged(visit, old) | {"_run": run.number, "_stamp": visit.stamp} for visit, old in found
    }
    run.store.update(PAGES, changes)
    return {visit.id: _is_charged(run, visit.stamp, old) for visit, old in found}


def _unchanged(visit: Visit, old: Row) -> Record:
    return _sighting(visit) | {"change": old["change"] if old["_run"] == visit.run else "unchanged"}


def _is_charged(run: ActiveRun, stamp: str, old: Row) -> bool:
    """One page is charged once, even where a crash made the run fetch it twice."""
    return bool(old.get("_run") != run.number or old["_stamp"] == stamp)


def write_own_fields(run: ActiveRun, records: Sequence[Record]) -> None:
    """An unchanged record has been through the pipelines before, so only the user's own fields are taken again."""
    own = {
        one["id"]: {name: value for name, value in one.items() if name not in RECORD_FIELDS}
        for one in records
    }
    run.store.update(PAGES, own)


def write_pages(run: ActiveRun, pages: Sequence[tuple[Capture, Record]]) -> list[Written]:
    """Fills in each record's change fields, and stores it."""
    before = run.store.get(PAGES, [capture.id for capture, _ in pages])
    rows, superseded, unsaved, written = [], [], [], []
    for capture, record in pages:
        old = before.get(capture.id, {})
        is_same = bool(old) and (capture.reads_as_before or says_the_same(record, old, run.options.changes))
        if capture.file and old.get("_snapshot"):
            is_same = old["_snapshot"] == snapshot_id(run.crawl, capture.download)
        if old.get("attachments"):
            record["attachments"] = with_known(record, old)
        if not capture.is_dated and old.get("published"):
            record["published"] = old["published"]
        record["source"] = record.get("source") or old.get("source")
        is_news = not is_same or old["change"] == "gone"
        _note_change(record, old, is_same, replay=old.get("_run") == run.number)
        written.append(Written(_is_charged(run, capture.stamp, old), record["change"] != "unchanged"))
        row = record | {"_id": capture.id, "_run": run.number, "_stamp": capture.stamp}
        row |= {
            name: old.get(name) for name in ("_snapshot", "_header", "_headers", "_change", "_changed_run")
        }
        row |= {"_reading": how_read(capture.rules), "_first_run": old.get("_first_run", run.number)}
        if turn := turn_of(old, record["duplicate_of"], run.number):
            row["_turn"] = turn
        if capture.file:
            row["_file"] = capture.file
        rows.append(row)
        if is_news:
            row |= {"_change": record["change"], "_changed_run": run.number}
            superseded += [old] if old else []
        if not (is_same and row["_snapshot"] and shows_the_same(record, old)):
            unsaved.append((capture.download, row))
    attach_snapshots(run.store, run.crawl, unsaved)
    archive(run.store, superseded)
    run.store.put(PAGES, rows)
    tie_pages(run, rows, before)
    return written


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
