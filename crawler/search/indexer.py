"""Keeps an index in step with the store.

1. One writer at a time: whoever holds `writer.lock`, and on a shared back end its lease too.
2. Pages are committed before the cursor that passes them. After a crash, changes are read again.
3. A follower stays the writer, so that merges run behind it, until someone holds `turn.lock`.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from filelock import FileLock, Timeout

from crawler.errors import CrawlerError, UnavailableError
from crawler.model.records import Record
from crawler.search.entries import digest, make_entry
from crawler.search.folder import Folder
from crawler.search.index import FORMAT, Index, State
from crawler.search.source import Source, is_gone
from crawler.text.terms import TermMaker

logger = logging.getLogger(__name__)

_BATCH = 200
_POLL_SECONDS = 0.25
_RETRY_SECONDS = 2.0
_COMMIT_SECONDS = 45.0  # each commit makes a segment to merge later, so a long catch-up makes few
_FOLLOWER_PATIENCE = 5.0
_TURN_SECONDS = 150.0

Progress = Callable[[int], None]


class Indexer:
    def __init__(
        self, source: Source, index: Index, folder: Folder, progress: Progress | None = None
    ) -> None:
        self._source = source
        self._index = index
        self._folder = folder
        self._progress = progress
        self._maker: TermMaker | None = None

    def maker(self) -> TermMaker:
        analyser = self._folder.analyser()
        if self._maker is None or self._maker.analyser is not analyser:
            self._maker = TermMaker(analyser)
        return self._maker

    def catch_up(self, wait: float | None = None) -> State:
        """Index what is new, or let the present writer do it. After `wait` seconds, settle for less."""
        started = time.monotonic()
        deadline = started + (float("inf") if wait is None else wait)
        state = self._index.state()
        if state and self._fits(state) and not state.behind and not self._source.changes(state.cursor, 1)[0]:
            return state

        def late() -> bool:
            return time.monotonic() > deadline

        while True:
            with self._writing() as writer:
                if writer:
                    return self._advance(self._current(followed=False), late)
            state = self._index.state()
            if state and state.followed:
                if not state.behind and self._fits(state):
                    return state
                deadline = min(deadline, started + _FOLLOWER_PATIENCE)
            if late():
                if state and state.format == FORMAT and state.identity == self._source.identity:
                    return replace(state, behind=True)
                raise UnavailableError("another process is starting the search index: try again")
            time.sleep(0.02)

    def follow(self, stop: threading.Event) -> None:
        """Index changes as they come, through outages of the store or the index, until `stop` is set."""
        self._index.state()  # a back end that is out of reach from the start is a mistake, not an outage
        said = ""
        while not stop.is_set():
            try:
                # Asking first keeps it from making the lock files of a deleted crawl again.
                if self._source.identity and not self._turn_wanted():
                    self._follow_while_writer(stop)
                stop.wait(_POLL_SECONDS)
            except CrawlerError as error:
                if said != (said := str(error)):
                    logger.warning("The search index is waiting: %s", said)
                stop.wait(_RETRY_SECONDS)

    def rebuild(self, compact: bool | None) -> State:
        with self._turn():
            old = self._index.state()
            state = self._start(bool(old and old.compact) if compact is None else compact, followed=False)
            return self._advance(state, lambda: False)

    def drop(self) -> None:
        with self._turn():
            self._index.drop()

    def _follow_while_writer(self, stop: threading.Event) -> None:
        def done() -> bool:
            return stop.is_set() or self._turn_wanted()

        with self._writing() as writer:
            while writer and not done() and self._index.claim():
                self._advance(self._current(followed=True), done)
                stop.wait(_POLL_SECONDS)

    def _fits(self, state: State) -> bool:
        wanted = (FORMAT, self._source.identity, self.maker().fingerprint)
        return (state.format, state.identity, state.analysis) == wanted

    def _current(self, followed: bool) -> State:
        state = self._index.state()
        if not (state and self._fits(state)):
            return self._start(bool(state and state.compact), followed)
        if state.followed != followed:
            state = replace(state, followed=followed)
            self._index.commit(state)
        return state

    def _start(self, compact: bool, followed: bool) -> State:
        analysis = self.maker().fingerprint
        state = State(FORMAT, self._source.identity, analysis, compact, uuid.uuid4().hex, followed=followed)
        self._index.reset(state)
        return state

    def _advance(self, state: State, give_up: Callable[[], bool]) -> State:
        cursor, read = state.cursor, 0
        written: dict[str, int | None] = {}  # since the last commit; None for a page removed
        committed, delivered = time.monotonic(), False
        while True:
            records, cursor, more = self._source.changes(cursor, _BATCH)
            self._write(records, written)
            read += len(records)
            delivered |= bool(records)
            if self._progress and records:
                self._progress(read)
            last = not more or give_up()
            if last or time.monotonic() - committed > _COMMIT_SECONDS:
                # Records that look unchanged may have been committed just before a crash, unseen by readers.
                changed = bool(written) or (delivered and cursor != state.cursor)
                if changed or state.behind != more:
                    state = replace(state, cursor=cursor, behind=more, generation=state.generation + changed)
                    self._index.commit(state)
                written.clear()
                committed, delivered = time.monotonic(), False
            if last:
                return state

    def _write(self, records: list[Record], written: dict[str, int | None]) -> None:
        if not records:
            return
        latest = {record["id"]: record for record in records}
        indexed = self._index.digests(list(latest))
        maker = self.maker()
        entries, removed = [], []
        for id_, record in latest.items():
            wanted = None if is_gone(record) else digest(record)
            if wanted == written.get(id_, indexed.get(id_)):
                continue
            written[id_] = wanted
            if wanted is None:
                removed.append(id_)
            else:
                entries.append(make_entry(record, maker))
        if entries or removed:
            self._index.write(entries, removed)

    @contextmanager
    def _writing(self) -> Iterator[bool]:
        with self._locked("writer.lock") as locked:
            if not (locked and self._index.claim()):
                yield False
                return
            try:
                yield True
            finally:
                self._index.release()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Be the writer, asking a follower to step aside."""
        deadline = time.monotonic() + _TURN_SECONDS
        with self._locked("turn.lock", _TURN_SECONDS):
            while time.monotonic() < deadline:
                with self._writing() as writer:
                    if writer:
                        yield
                        return
                time.sleep(0.05)
        raise UnavailableError("another process keeps writing the search index: stop it, or try later")

    def _turn_wanted(self) -> bool:
        with self._locked("turn.lock") as free:
            return not free

    @contextmanager
    def _locked(self, name: str, timeout: float = 0) -> Iterator[bool]:
        lock = FileLock(self._folder.path / name)
        try:
            self._folder.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=timeout)
        except Timeout:
            pass
        except OSError as error:
            raise UnavailableError(f"cannot write to {self._folder.path}: {error.strerror}") from None
        try:
            yield lock.is_locked
        finally:
            lock.release()
