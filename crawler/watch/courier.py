"""Delivers the outbox. Every worker has a courier, and a short lock lets one at a time serve each watch."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from crawler.errors import UnavailableError
from crawler.runs.backends import Backends
from crawler.runs.heartbeats import worker_id
from crawler.store.base import Row
from crawler.store.schema import MATCHES, OUTBOX, WATCHES
from crawler.watch.outbox import is_digest_due, waiting_messages

logger = logging.getLogger(__name__)

_LOCK_SECONDS = 6.0
"""How long a dead worker holds a watch up. A live one renews its lock."""
_POLL_SECONDS = 1.0
_FIRST_RETRY, _LAST_RETRY = 2.0, 900.0
_AT_ONCE = 8
_DONE = -1


class Courier:
    def __init__(self, backends: Backends, crawl: str | None, say: Callable[[str], None]) -> None:
        self._backends = backends
        self._where = {"crawl": crawl} if crawl else {}
        self._say = say
        self._is_serving = False
        self._stop = threading.Event()
        self._threads = ThreadPoolExecutor(_AT_ONCE, thread_name_prefix="courier")

    def serve(self) -> None:
        """Until `stop`. A receiver that hangs delays no other watch."""
        rounds: dict[str, Future[bool]] = {}
        self._is_serving = True
        while not self._stop.wait(_POLL_SECONDS):
            rounds = {key: future for key, future in rounds.items() if not future.done()}
            with contextlib.suppress(UnavailableError):
                for watch in self._with_work(is_patient=True):
                    if watch["_id"] not in rounds:
                        rounds[watch["_id"]] = self._threads.submit(self._round, watch, True)
        self._threads.shutdown(cancel_futures=True)

    def flush(self) -> None:
        """For a worker that ends with its run: one try for each receiver, however lately it has failed."""
        watches, deadline = list(self._with_work(is_patient=False)), time.monotonic() + _LOCK_SECONDS + 1
        while True:
            served = list(self._threads.map(lambda watch: self._round(watch, False), watches))
            watches = [watch for watch, was_served in zip(watches, served, strict=True) if not was_served]
            if not watches or time.monotonic() > deadline or self._stop.wait(0.25):
                return

    def stop(self) -> None:
        self._stop.set()

    def _with_work(self, is_patient: bool) -> Iterator[Row]:
        store = self._backends.store
        for watch in store.scan(WATCHES, self._where):
            own = {"watch": watch["token"]}
            if is_patient and not _ready_receivers(watch):
                continue
            has_news = is_digest_due(watch) and store.find(MATCHES, own | {"is_waiting": True}, 1, fields=())
            if has_news or store.find(OUTBOX, own, 1, fields=()):
                yield watch

    def _round(self, watch: Row, is_patient: bool) -> bool:
        """False if another courier has the watch."""
        store = self._backends.store
        try:
            with _Lock(self._backends, f"watch:{watch['token']}") as lock:
                current = store.get(WATCHES, [watch["_id"]]).get(watch["_id"]) if lock.is_held else None
                if current and current["token"] == watch["token"]:
                    messages = waiting_messages(store, current)
                    for number in _ready_receivers(current) if is_patient else range(len(current["notify"])):
                        self._deliver(current, number, messages, lock)
                return lock.is_held
        except UnavailableError:
            return False
        except Exception:
            logger.exception("Cannot deliver the messages of the watch '%s'", watch["name"])
            self._stop.wait(_LOCK_SECONDS)
            return True

    def _deliver(self, watch: Row, number: int, messages: list[Row], lock: "_Lock") -> None:
        from crawler.watch.receivers import NotDeliveredError, Receiver

        store, key, failures = self._backends.store, str(number), watch["failures"]
        before = failures.get(key)
        try:
            receiver = Receiver(watch["notify"][number], watch["is_remote"], self._backends.config)
            for message in messages:
                sent = message["sent"]
                row = (
                    store.get(OUTBOX, [message["_id"]]).get(message["_id"])
                    if sent.get(key) != _DONE
                    else None
                )
                parts = receiver.parts(row["body"]) if row else []
                for position in range(sent.get(key, 0), len(parts)) if row else ():
                    if self._stop.wait(receiver.wait_left()) or not lock.is_held:
                        return
                    parts[position]()
                    sent[key] = _DONE if position == len(parts) - 1 else position + 1
                    store.update(OUTBOX, {message["_id"]: {"sent": sent}})
                if list(sent.values()).count(_DONE) == len(watch["notify"]):
                    store.delete(OUTBOX, {"_id": message["_id"]})
            failures.pop(key, None)
        except NotDeliveredError as error:
            pause = min(2 * before["pause"], _LAST_RETRY) if before else _FIRST_RETRY
            failures[key] = {"error": str(error), "pause": pause, "at": time.time() + pause}
            if not before or before["error"] != str(error) or not self._is_serving:
                self._say(
                    f"The watch '{watch['name']}' keeps its messages for receiver {number + 1}: {error}."
                )
        if failures.get(key) != before:
            store.update(WATCHES, {watch["_id"]: {"failures": failures}}, {"token": watch["token"]})


def _ready_receivers(watch: Row) -> list[int]:
    waits = {int(key): failure["at"] for key, failure in watch["failures"].items()}
    return [number for number in range(len(watch["notify"])) if waits.get(number, 0) <= time.time()]


class _Lock:
    def __init__(self, backends: Backends, name: str) -> None:
        self._board = backends.frontier.board
        self._name = name
        self._ended = threading.Event()
        self._renewer = threading.Thread(target=self._renew, daemon=True)
        self.is_held = False

    def _claim(self) -> None:
        self.is_held = self._board.claim(self._name, worker_id(), _LOCK_SECONDS) == worker_id()

    def _renew(self) -> None:
        while self.is_held and not self._ended.wait(_LOCK_SECONDS / 6):
            try:
                self._claim()
            except UnavailableError:
                self.is_held = False

    def __enter__(self) -> "_Lock":
        self._claim()
        self._renewer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._renewer.join()
        self._board.remove(self._name, worker_id())
