"""Runs the frontier's and the store's blocking calls off the event loop, and waits out their outages."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from crawler.errors import CrawlerError, UnavailableError

T = TypeVar("T")
R = TypeVar("R")

_REPEAT_SECONDS = 30.0
_LINGER_SECONDS, _LONGEST_LINGER_SECONDS = 0.02, 0.3
_ENOUGH, _BATCH = 32, 64


class Blocking:
    def __init__(self, say: Callable[[str], None], patience: float = math.inf) -> None:
        self._threads = ThreadPoolExecutor(32, thread_name_prefix="siftnet")
        self._say = say
        self._patience = patience
        self._outages: dict[object, str] = {}
        self._said_at = -math.inf

    @property
    def waiting(self) -> str | None:
        """Why calls are waiting, if any are."""
        return next(iter(self._outages.values()), None)

    def stop_waiting(self) -> None:
        self._patience = 0.0

    async def once(self, function: Callable[..., R], *args: Any) -> R:
        return await asyncio.get_running_loop().run_in_executor(self._threads, function, *args)

    async def call(self, function: Callable[..., R], *args: Any) -> R:
        """Repeats the call while it raises UnavailableError, until the patience runs out."""
        began, pause, ticket = time.monotonic(), 0.1, object()
        try:
            while True:
                try:
                    result = await self.once(function, *args)
                except UnavailableError as error:
                    now = time.monotonic()
                    if now - began >= self._patience:
                        raise
                    if now - self._said_at > (_REPEAT_SECONDS if self._outages else 2):
                        self._said_at = now
                        self._say(f"Waiting: {error}")
                    self._outages[ticket] = str(error)
                    await asyncio.sleep(pause)
                    pause = min(pause * 2, 1.0)
                else:
                    if self._outages.keys() == {ticket}:
                        self._say("The wait is over; going on.")
                    return result
        finally:
            self._outages.pop(ticket, None)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class Batcher(Generic[T, R]):
    """Gathers callers into one blocking call. Each waits for its own batch, and one bad item fails alone.

    The function returns a result for each item, or None.

    A call to a server costs as much as several items do, so a batch waits a little for more. `expected` says how
    many callers it could have in all, and `coming` whether some are sure to come soon.
    """

    def __init__(
        self,
        blocking: Blocking,
        function: Callable[[Sequence[T]], Sequence[R] | None],
        expected: Callable[[], int] = lambda: 0,
        coming: Callable[[], bool] = lambda: False,
    ) -> None:
        self._blocking = blocking
        self._function = function
        self._expected = expected
        self._coming = coming
        self._waiting: list[tuple[T, asyncio.Future[Any]]] = []
        self._task: asyncio.Task[None] | None = None

    async def __call__(self, item: T) -> R:
        future: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            await self._linger()
            batch, self._waiting = self._waiting[:_BATCH], self._waiting[_BATCH:]
            await self._run(batch)

    async def _linger(self) -> None:
        seen, until = 0, time.monotonic() + _LONGEST_LINGER_SECONDS
        while len(self._waiting) < min(self._expected(), _ENOUGH) and time.monotonic() < until:
            if len(self._waiting) == seen and not self._coming():
                return
            seen = len(self._waiting)
            await asyncio.sleep(_LINGER_SECONDS)

    async def _run(self, batch: list[tuple[T, asyncio.Future[Any]]]) -> None:
        results: Sequence[Any] | None
        try:
            results = await self._blocking.call(self._function, [item for item, _ in batch])
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, CrawlerError):
                for single in batch:
                    await self._run([single])
                return
            results = [error] * len(batch)
        for (_, future), result in zip(batch, results or [None] * len(batch), strict=True):
            if not future.done():
                future.set_exception(result) if isinstance(result, Exception) else future.set_result(result)
