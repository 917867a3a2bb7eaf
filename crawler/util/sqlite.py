"""One SQLite file, shared by threads and by processes."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from crawler.errors import BadInputError, CrawlerError, UnavailableError

_BUSY_SECONDS = 5.0
_REWRITTEN_BYTES = 256 * 2**20
_INCREMENTAL, _FREED_AT_ONCE = 2, 5000
_OLDEST_SQLITE = (3, 24, 0)
"""The first with upserts."""


class Database:
    def __init__(self, path: Path, synchronous: Literal["NORMAL", "FULL"]) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise CrawlerError(f"this Python has SQLite {sqlite3.sqlite_version}; 3.24 or later is needed")
        self.path = path
        self._lock = threading.RLock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._use_wal()
            self._connection.execute(f"PRAGMA synchronous={synchronous}")
            # Ids are hashes, so look-ups land anywhere; the default 2 MB soon loses an index's upper levels.
            self._connection.execute("PRAGMA cache_size=-16000")
        except OSError as error:
            raise BadInputError(f"cannot write to the data folder {path.parent}: {error.strerror}") from None
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                raise BadInputError(f"cannot write to the data folder {path.parent}: {error}") from None
            raise self._failure(error) from None

    def _use_wal(self) -> None:
        # The switch does not wait for locks, and workers that start together all try it.
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                if not self._number("page_count"):
                    # It can be chosen only before the first page is written.
                    self._connection.execute("PRAGMA auto_vacuum=INCREMENTAL")
                self._connection.execute("PRAGMA journal_mode=WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._connection
            except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
                raise
            except sqlite3.DatabaseError as error:
                raise self._failure(error) from None

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.reading() as connection:
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def _number(self, pragma: str) -> int:
        return int(self._connection.execute(f"PRAGMA {pragma}").fetchone()[0])

    def compact(self) -> None:
        """If the file is busy, or there is no room to rewrite it, its free pages stay for later rows."""
        with suppress(UnavailableError), self.reading() as sql:
            total, free = self._number("page_count"), self._number("freelist_count")
            is_small = (total - free) * self._number("page_size") < _REWRITTEN_BYTES
            can_shrink = self._number("auto_vacuum") == _INCREMENTAL
            if is_small or (not can_shrink and free > total / 4):
                # Rewriting keeps writers out, but also packs the pages that are half empty.
                sql.execute("PRAGMA auto_vacuum=INCREMENTAL")
                sql.execute("VACUUM")
            elif can_shrink:
                for _ in range(0, free, _FREED_AT_ONCE):
                    sql.executescript(f"PRAGMA incremental_vacuum({_FREED_AT_ONCE})")
            sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def _failure(self, error: sqlite3.DatabaseError) -> CrawlerError:
        if isinstance(error, sqlite3.OperationalError):
            return UnavailableError(f"cannot use {self.path}: {error}")
        return CrawlerError(f"{self.path} is damaged or is not Siftnet's: {error}")

    def close(self) -> None:
        with self._lock:
            self._connection.close()
