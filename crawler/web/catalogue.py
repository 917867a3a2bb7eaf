"""A crawl's pages in a form that can be counted, sorted and filtered, which the store's order of ids cannot.

It is a temporary SQLite database that follows the store's log of changes. It holds ids and sort keys, and the
pages that are shown are read from the store.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

from crawler.archive.versions import versions_of
from crawler.runs.run import Run
from crawler.search.matcher import Matcher
from crawler.store.base import Row, Store
from crawler.store.schema import PAGES
from crawler.text import fold
from crawler.watch.matches import Notices

Order = Literal["date", "found", "changed", "title", "url"]

_BATCH = 200
_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE pages (id PRIMARY KEY, url, title, day, found, changed, source, change, run, is_notice);
CREATE INDEX by_day ON pages (day DESC, found DESC, id, change, is_notice, source);
CREATE TABLE events (page, run, change, version, PRIMARY KEY (page, run)) WITHOUT ROWID;
CREATE TABLE hits (record, watch, page, PRIMARY KEY (record, watch)) WITHOUT ROWID;
CREATE INDEX by_page ON hits (page);
CREATE INDEX by_run ON events (run, change);
"""
_ORDERS = {
    "date": "day DESC, found DESC",
    "found": "found DESC",
    "changed": "changed DESC",
    "title": "title = '', title",
    "url": "url",
}


@dataclass(frozen=True)
class Filter:
    """The default takes every page that is not gone."""

    words: str = ""
    """Each has to be in the title or the URL."""
    source: str = ""
    watch: str = ""
    found_since: str = ""
    notices: bool = False
    """Only what a watch may announce: no list, no copy and no attachment."""
    run: int = 0
    change: str = ""
    """What that run found; any change, if this is empty."""

    def sql(self) -> tuple[str, list[Any]]:
        tests: list[tuple[str, list[Any]]] = [
            ("(instr(title, ?) OR instr(lower(url), ?))", [word, word])
            for word in fold(self.words).split()[:20]
        ]
        if self.change == "unchanged":
            tests.append(("change = 'unchanged' AND run = ?", [self.run]))
        elif self.run:
            # The plus makes SQLite read the index in order, which is faster than a look-up for each event.
            events = "+id IN (SELECT page FROM events WHERE run = ? AND ? IN ('', events.change))"
            tests.append((events, [self.run, self.change]))
        else:
            tests.append(("change = 'gone'" if self.change == "gone" else "change != 'gone'", []))
        given = {
            "source = ?": self.source,
            "id IN (SELECT page FROM hits WHERE watch = ?)": self.watch,
            "found >= ?": self.found_since,
            "is_notice = ?": self.notices,
        }
        tests += [(test, [value]) for test, value in given.items() if value]
        return " AND ".join(test for test, _ in tests), [value for _, values in tests for value in values]


class Catalogue:
    """`watches` are names with their queries. Threads may share it."""

    def __init__(self, store: Store, crawl: str, watches: Sequence[tuple[str, str]] = ()) -> None:
        self._store, self._crawl = store, crawl
        self._matchers = {name: Matcher(query) for name, query in watches}
        self._lock = threading.RLock()
        self._checked = -1
        self._start()

    def _start(self) -> None:
        # With no name, SQLite keeps it in a file that goes with the connection.
        self._sql = sqlite3.connect("", check_same_thread=False)
        self._sql.executescript(_SCHEMA)
        self._cursor: str | None = None

    def catch_up(self, run: Run, seconds: float = float("inf")) -> bool:
        """Returns whether it has read all that the store has."""
        deadline = time.monotonic() + seconds
        while True:
            with self._lock:
                rows, cursor, more = self._store.changes(PAGES, self._crawl, self._cursor, _BATCH)
                self._take(run, rows)
                self._cursor = cursor
                if not more and self._checked != run.revision and self._has_deleted_pages():
                    self._start()
                elif not more:
                    self._checked = run.revision
                    return True
            if time.monotonic() > deadline:
                return False

    def _has_deleted_pages(self) -> bool:
        """The log does not tell of the pages that retention removes as a run ends."""
        own: int = self._rows("SELECT count(*) FROM pages", [])[0][0]
        return own > self._store.count(PAGES, {"crawl": self._crawl})

    def _take(self, run: Run, rows: Sequence[Row]) -> None:
        if not rows:
            return
        notices = list(Notices(self._store, self._crawl, run.number).among(rows))
        own = {row["_id"] for row, page, _ in notices if row is page}
        hits = [
            (row["_id"], name, page["_id"])
            for row, page, text in notices
            for name, matcher in self._matchers.items()
            if matcher.matches(text)
        ]
        events = [event for row in rows for event in self._events(row)]
        with self._sql as sql:
            sql.executemany(
                "REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(*_columns(row), row["_id"] in own) for row in rows],
            )
            sql.executemany("REPLACE INTO events VALUES (?, ?, ?, ?)", events)
            sql.executemany("DELETE FROM hits WHERE record = ?", [(row["_id"],) for row in rows])
            sql.executemany("REPLACE INTO hits VALUES (?, ?, ?)", hits)

    def _events(self, page: Row) -> Iterator[tuple[str, int, str, int]]:
        """Its first run is known even where retention has removed that version."""
        yield page["_id"], page["_first_run"], "new", 1
        if page["_changed_run"] != page["_first_run"]:
            for state in (*versions_of(self._store, page), page):
                yield page["_id"], state["_changed_run"], state["_change"], state["version"]

    def _rows(self, statement: str, values: Sequence[Any]) -> list[Any]:
        with self._lock:
            return self._sql.execute(statement, values).fetchall()

    def count(self, wanted: Filter) -> int:
        test, values = wanted.sql()
        return int(self._rows(f"SELECT count(*) FROM pages WHERE {test}", values)[0][0])

    def ids(self, wanted: Filter, order: Order = "date", offset: int = 0, limit: int = -1) -> list[str]:
        test, values = wanted.sql()
        statement = f"SELECT id FROM pages WHERE {test} ORDER BY {_ORDERS[order]}, id LIMIT ? OFFSET ?"
        return [key for (key,) in self._rows(statement, [*values, limit, offset])]

    def by_source(self, wanted: Filter) -> dict[str, int]:
        test, values = wanted.sql()
        statement = f"SELECT source, count(*) FROM pages WHERE {test} AND source != '' GROUP BY 1"
        return dict(self._rows(f"{statement} ORDER BY 2 DESC, 1", values))

    def by_watch(self, wanted: Filter) -> dict[str, int]:
        test, values = wanted.sql()
        statement = f"SELECT watch, count(DISTINCT id) FROM hits CROSS JOIN pages ON page = id WHERE {test} GROUP BY 1"
        return dict.fromkeys(self._matchers, 0) | dict(self._rows(statement, values))

    def watches_of(self, page: str) -> list[str]:
        return [name for (name,) in self._rows("SELECT DISTINCT watch FROM hits WHERE page = ?", [page])]

    def event_of(self, page: str, run: int) -> tuple[str, int] | None:
        """What the run found the page to be, and the version that it left."""
        found = self._rows("SELECT change, version FROM events WHERE page = ? AND run = ?", [page, run])
        return found[0] if found else None


def _columns(row: Row) -> tuple[Any, ...]:
    title = fold(row["title"] or "")[:300].encode(errors="replace").decode()
    # A page with no date, or with one to come, which is a deadline or a slip, counts from when it was found.
    found = date.fromisoformat(row["first_seen"][:10])
    day = str(row.get("published") or found)[:10]
    # It was already the next day in some time zones.
    day = day if day <= str(found + timedelta(days=1)) else str(found)
    when = (day, row["first_seen"], row["changed_at"])
    return row["_id"], row["url"], title, *when, row.get("source") or "", row["change"], row["_run"]
