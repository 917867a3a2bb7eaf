"""The one selection of stored pages, for exports, deletions, the API and the console."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

from crawler.archive.snapshots import load_downloads
from crawler.config.durations import seconds_in
from crawler.config.option_types import checked_regex
from crawler.errors import BadInputError, check_type
from crawler.model.records import Record, record_of
from crawler.model.sites import site_name, twinless
from crawler.model.urls import digest, host_of, name_of
from crawler.runs.keys import Keys
from crawler.runs.run import Run
from crawler.store.base import Row, Store
from crawler.store.schema import PAGES, PARTS
from crawler.util.patterns import Pattern
from crawler.util.redact import one_line

_CHANGES = ("new", "changed", "gone")

Since = int | str | datetime
Mark = int | str
"""A run's number, or a time as records state it."""
Search = Callable[[str], Sequence[str]]
"""Gives the ids of all pages that match a query, in the order wanted."""


@dataclass(frozen=True)
class Selection:
    changes: bool = False
    since: Since | None = None
    unique: bool = False
    site: str | None = None
    match: str | None = None
    """A regular expression for the URL."""
    query: str | None = None

    def __post_init__(self) -> None:
        for name in ("site", "match", "query"):
            check_type(name, getattr(self, name), str | None, "text")
        if self.changes and self.since is not None:
            raise BadInputError("give either changes or since: changes is all since the run before the last")

    @property
    def is_of_changes(self) -> bool:
        return self.changes or self.since is not None

    def mark(self, run: Run) -> Mark:
        """Where its changes begin."""
        return run.number - 1 if self.since is None else _mark(self.since, run)

    def url_test(self) -> Callable[[str], bool]:
        wanted, pattern = site_name(self.site) if self.site else None, _pattern(self.match)

        def takes(url: str) -> bool:
            is_on_site = wanted is None or wanted in (host := twinless(host_of(url)), name_of(host))
            return is_on_site and (pattern is None or bool(pattern.search(url)))

        return takes


def select(
    store: Store, run: Run, selection: Selection, search: Search | None = None, after: str = ""
) -> Iterator[Row]:
    """Bad input is refused by this call, and not by the first read. A query needs `search`.

    Without a query or `changes`, the rows come in order of id, from `after` on.
    """
    mark, takes = selection.mark(run), selection.url_test()
    rows: Iterable[Row]
    if selection.query is not None and search:
        rows = _by_id(store, search(selection.query))
    elif selection.changes and not selection.unique:
        last_run = {"crawl": run.crawl, "_run": run.number}
        rows = (row for change in _CHANGES for row in store.scan(PAGES, last_run | {"change": change}, 100))
    else:
        rows = store.scan(PAGES, {"crawl": run.crawl}, 100, after=after)
    rows = (row for row in rows if takes(row["url"]))
    if selection.is_of_changes:
        return (
            row | {"change": change} for row in rows if (change := _change_since(row, mark, selection.unique))
        )
    return (row for row in rows if _is_current(row, selection.unique))


def withdrawn(store: Store, crawl: str, selection: Selection) -> Iterator[Record]:
    """The `id` and `url` of the pages that an earlier export of this selection may hold, and now should not."""
    takes = selection.url_test()
    for row in store.scan(PAGES, {"crawl": crawl}, 1000, ("url", "change", "duplicate_of")):
        if not _is_current(row, selection.unique) and takes(row["url"]):
            yield {"id": row["_id"], "url": row["url"]}


def is_after(state: Row, mark: Mark) -> bool:
    """Whether a stored page, or an earlier version of one, came about after the mark."""
    return bool(state["_changed_run" if isinstance(mark, int) else "changed_at"] > mark)


def _is_current(row: Row, unique: bool) -> bool:
    return row["change"] != "gone" and not (unique and row["duplicate_of"])


def _change_since(row: Row, mark: Mark, unique: bool) -> str | None:
    """What became of the page since then, which may not be what its last fetch found.

    Among originals only, a copy that takes over is new, and a page that has become a copy is gone.
    """
    first, turned = ("_first_run", "run") if isinstance(mark, int) else ("first_seen", "at")
    has_turned = unique and row.get("_turn") and row["_turn"][turned] > mark
    if unique and row["duplicate_of"]:
        return "gone" if has_turned and row[first] <= mark else None
    if row["change"] != "gone" and (has_turned or row[first] > mark):
        return "new"
    return row["_change"] if is_after(row, mark) else None


def _by_id(store: Store, ids: Sequence[str]) -> Iterator[Row]:
    for start in range(0, len(ids), 100):
        rows = store.get(PAGES, batch := ids[start : start + 100])
        yield from (rows[key] for key in batch if key in rows)


def _pattern(typed: str | None) -> Pattern | None:
    try:
        return None if typed is None else Pattern(checked_regex(typed))
    except ValueError as error:
        raise BadInputError(one_line(f"bad match: {error}")) from None


def _mark(since: Since, run: Run) -> Mark:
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
    """Each record with `snapshot`, its body or None, and that response's `snapshot_type` and `snapshot_headers`.

    `later_parts` has the same three, and the `url`, for each part of an article after its first.
    """
    while batch := list(islice(rows, 20)):
        downloads = load_downloads(store, batch)
        for row in batch:
            body = downloads[row["_id"]].whole() if row["_id"] in downloads else None
            own = {"snapshot": body, "snapshot_type": row["_header"], "later_parts": _later_parts(store, row)}
            yield record_of(row) | own | {"snapshot_headers": _header_pairs(row.get("_headers"))}


def _header_pairs(lines: str | None) -> list[tuple[str, str]]:
    return [
        (name, value)
        for name, _, value in (line.partition(": ") for line in (lines or "").split("\n") if line)
    ]


def _later_parts(store: Store, row: Row) -> list[Record]:
    if not row.get("_series"):
        return []
    keys = Keys.load(store, row["crawl"])
    ids = [digest(row["_series"], keys.id_of(url)) for url in row["parts"][1:]]
    parts = store.get(PARTS, ids, ["url", "content_type", "_snapshot", "_header", "_headers"])
    downloads = load_downloads(store, parts.values())
    return [
        {
            "url": part.url,
            "snapshot": part.body,
            "snapshot_type": part.content_type,
            "snapshot_headers": _header_pairs(part.headers),
        }
        for key in ids
        if (part := downloads.get(key))
    ]
