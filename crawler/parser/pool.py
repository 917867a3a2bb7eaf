"""A bounded pool of parser processes, so that a page that hangs or crashes its parser fails alone.

Quick calls that are waiting go to a process together, which saves a wake-up for each. If anything goes wrong with
such a batch, its calls queue again, each to go alone.
"""

import asyncio
import contextlib
import math
import os
import pickle
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from crawler.config.settings import Config
from crawler.parser.child import Child, ParserError

__all__ = ["ParserError", "ParserPool"]

R = TypeVar("R")

_BATCH_CALLS, _BATCH_BYTES = 16, 2**19
_BATCH_SECONDS, _LONGEST_BATCH_SECONDS = 0.15, 5.0
_WATCH_SECONDS = 0.25
# A process costs half a second of imports, and its memory. So another one starts only when calls have been waiting
# this long: with a core to spare, with none, or behind calls that do not end.
_BEHIND_SECONDS, _CROWDED_SECONDS, _STUCK_SECONDS = 1.0, 30.0, 3.0


class _Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    future: asyncio.Future[Any]
    goes_alone: bool = False


class ParserPool:
    def __init__(self, config: Config) -> None:
        self._cores = (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        )
        self._most = min(int(config.number("PARSE_PROCESSES")), max(self._cores, 2))
        self._seconds = config.number("PARSE_SECONDS")
        self._show_output = config.get("LOG_LEVEL") == "DEBUG"
        self._calls: queue.SimpleQueue[_Call | None] = queue.SimpleQueue()
        self._children: list[Child] = []
        self._caught_up_at = 0.0
        self._watchdog: asyncio.Task[None] | None = None

    async def run(self, function: Callable[..., R], *arguments: Any) -> R:
        """`function` must be importable. Raises ParserError if it raises, crashes or takes too long."""
        if self._watchdog is None:
            self._watchdog = asyncio.create_task(self._watch())
            self._add_child()
        if self._calls.empty():
            self._caught_up_at = time.monotonic()
        future: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._calls.put(_Call(function, arguments, future))
        return await future

    def is_busy(self) -> bool:
        """Whether calls are being answered. One that has gone on for long says nothing of the near future."""
        now = time.monotonic()
        return any(now - (child.called_at or -math.inf) < 2 * _BATCH_SECONDS for child in self._children)

    def _add_child(self) -> None:
        self._children.append(child := Child(self._show_output))
        self._caught_up_at = time.monotonic()
        threading.Thread(target=self._serve, args=(child,), name="parser", daemon=True).start()

    def _serve(self, child: Child) -> None:
        taken: list[_Call | None] = []  # what ended the last batch
        while first := taken.pop() if taken else self._calls.get():
            self._answer(child, first, taken)
            del first  # an idle thread would hold on to its page

    def _answer(self, child: Child, first: _Call, taken: list[_Call | None]) -> None:
        calls = [first]
        try:
            batch = self._fill_batch(child, calls, taken)
            answers = child.call(batch, min(self._seconds, _LONGEST_BATCH_SECONDS if calls[1:] else math.inf))
        except Exception as error:
            if calls[1:]:
                for call in calls:
                    self._calls.put(call._replace(goes_alone=True))
                return
            answers = [error]
        # The loop may have closed meanwhile.
        with contextlib.suppress(RuntimeError):
            first.future.get_loop().call_soon_threadsafe(_deliver, [call.future for call in calls], answers)

    def _fill_batch(self, child: Child, calls: list[_Call], taken: list[_Call | None]) -> list[bytes]:
        """Adds to the one call as many waiting ones as fit, and pickles them."""
        most = min(_BATCH_SECONDS / (child.seconds_a_call or _BATCH_SECONDS), _BATCH_CALLS)
        batch = [pickle.dumps(calls[0][:2], pickle.HIGHEST_PROTOCOL)]
        with contextlib.suppress(queue.Empty):
            while not calls[0].goes_alone and len(batch) + 1 <= most and sum(map(len, batch)) < _BATCH_BYTES:
                if (call := self._calls.get_nowait()) is None or call.goes_alone:
                    taken.append(call)
                    break
                calls.append(call)
                batch.append(pickle.dumps(call[:2], pickle.HIGHEST_PROTOCOL))
        return batch

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(min(self._seconds / 4, _WATCH_SECONDS))
            for child in self._children:
                child.kill_if_late()
            if len(self._children) < self._most and self._is_behind():
                self._add_child()

    def _is_behind(self) -> bool:
        now, calls = time.monotonic(), [child.called_at for child in self._children]
        if self._calls.empty() or None in calls:
            return False
        # The worker's own process needs a core too.
        patience = _BEHIND_SECONDS if len(self._children) + 1 < self._cores else _CROWDED_SECONDS
        return now - self._caught_up_at > patience or all(at and now - at > _STUCK_SECONDS for at in calls)

    def close(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
        for child in self._children:
            self._calls.put(None)
            child.close()


def _deliver(futures: list[asyncio.Future[Any]], answers: list[Any]) -> None:
    for future, answer in zip(futures, answers, strict=True):
        if not future.done():
            future.set_exception(answer) if isinstance(answer, Exception) else future.set_result(answer)
