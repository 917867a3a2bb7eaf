"""Which stored pages an export holds."""

from collections.abc import Generator, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice

from crawler.archive.snapshots import load_downloads
from crawler.config.durations import seconds_in
from crawler.errors import BadInputError
from crawler.model.records import Record, record_of
from crawler.model.sites import site_name, twinless
from crawler.model.urls import digest, host_of, name_of
from crawler.runs.keys import Keys
from crawler.runs.run import Run
from crawler.store.base import Row, Store
from crawler.store.schema import PAGES, PARTS
from crawler.util.redact import one_line

Since = int | str | datetime


def select(
    store: Store, run: Run, changes: bool, since: Since | None, unique: bool, site: str | None
) -> Iterator[Row]:
    if changes and since is not None:
        raise BadInputError("give either changes or since: changes is all since the run before the last")
    if changes:
        last_run = {"crawl": run.crawl, "_run": run.number}
        rows = (
            row
            for change in ("new", "changed", "gone")
            for row in store.scan(PAGES, last_run | {"change": change}, 100)
        )
    elif since is not None:
        rows = _changed_since(store, run.crawl, _mark(since, run))
    else:
        rows = (row for row in store.scan(PAGES, {"crawl": run.crawl}, 100) if row["change"] != "gone")
    wanted = site_name(site) if site else None
    return (row for row in rows if not (unique and row["duplicate_of"]) and _is_on(row, wanted))


def _is_on(row: Row, wanted: str | None) -> bool:
    return wanted is None or wanted in (host := twinless(host_of(row["url"])), name_of(host))


def _changed_since(store: Store, crawl: str, mark: int | str) -> Generator[Row, None, None]:
    """`change` says what became of each page since then, which may not be what its last fetch found."""
    first, last = ("_first_run", "_changed_run") if isinstance(mark, int) else ("first_seen", "changed_at")
    for row in store.scan(PAGES, {"crawl": crawl}, 100):
        if row[last] > mark:
            yield row | {"change": "new" if row[first] > mark and row["change"] != "gone" else row["_change"]}


def _mark(since: Since, run: Run) -> int | str:
    """A run's number, or a time as records state it."""
    typed = str(since).strip()
    if typed.isdecimal() and len(typed) < 20:
        if int(typed) > run.number:
            raise BadInputError(
                f"there is no run {typed}: the last of the crawl '{run.crawl}' is {run.number}"
            )
        return int(typed)
    for read in (datetime.fromisoformat, _ago):
        try:
            return read(typed).astimezone(UTC).isoformat(timespec="milliseconds")
        except (ValueError, OverflowError, OSError):
            continue
    raise BadInputError(
        f"bad since '{one_line(typed, 40)}': it takes a run's number, a time such as 2025-03-05T14:00, "
        "or a length of time such as 2d"
    )


def _ago(typed: str) -> datetime:
    return datetime.now(UTC) - timedelta(seconds=seconds_in(typed.lower().removesuffix("ago")))


def with_snapshots(store: Store, rows: Iterator[Row]) -> Iterator[Record]:
    """Each record with `snapshot`, its body or None, and `snapshot_type`, that body's Content-Type.

    `later_parts` has the same two, and the `url`, for each part of an article after its first.
    """
    while batch := list(islice(rows, 20)):
        downloads = load_downloads(store, batch)
        for row in batch:
            body = downloads[row["_id"]].body if row["_id"] in downloads else None
            own = {"snapshot": body, "snapshot_type": row["_header"], "later_parts": _later_parts(store, row)}
            yield record_of(row) | own


def _later_parts(store: Store, row: Row) -> list[Record]:
    if not row.get("_series"):
        return []
    keys = Keys.load(store, row["crawl"])
    ids = [digest(row["_series"], keys.id_of(url)) for url in row["parts"][1:]]
    parts = store.get(PARTS, ids, ["url", "content_type", "_snapshot", "_header"])
    downloads = load_downloads(store, parts.values())
    return [
        {"url": part.url, "snapshot": part.body, "snapshot_type": part.content_type}
        for key in ids
        if (part := downloads.get(key))
    ]
