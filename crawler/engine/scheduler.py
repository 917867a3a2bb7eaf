"""Sends a request through Scrapy's engine, and tells when all that came of it is through."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred


class NotSentError(Exception):
    """The engine closed, or a `request_scheduled` handler refused the request, before it was sent."""


@contextmanager
def engine_kept_open(crawler: Crawler) -> Iterator[None]:
    """Closing waits for this as for a request, since a download that begins after it fails inside Scrapy.

    Raises NotSentError once closing has begun. `Dispatcher.process` must not be awaited inside it.
    """
    slot = crawler.engine._slot
    if slot is None or slot.closing is not None:
        raise NotSentError
    mark: Any = object()
    slot.add_request(mark)
    try:
        yield
    finally:
        slot.remove_request(mark)


class Dispatcher(BaseScheduler):
    """Scrapy's scheduler for leased requests. It touches memory only, and the real queue is the frontier.

    The spider stays open until someone closes it. `on_close` runs once nothing is left in the engine.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._queue: deque[Request] = deque()
        self._waiting: dict[Request, asyncio.Future[Request | None]] = {}
        self._closed = False
        self.on_close: Callable[[], Awaitable[None]] | None = None
        # Scrapy has no signal for "this request's callback, errback and items are all done". The Deferred of
        # this engine method is just that, which is why the project pins Scrapy's minor version.
        self._engine_handles = crawler.engine._handle_downloader_output
        crawler.engine._handle_downloader_output = self._handle_output  # type: ignore[method-assign,assignment]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process(self, request: Request) -> Request | None:
        """Returns the request that a downloader middleware put in its place, if one did. It is not scheduled."""
        if self._closed:
            raise NotSentError
        future: asyncio.Future[Request | None] = asyncio.get_running_loop().create_future()
        self._waiting[request] = future
        try:
            self._crawler.engine.crawl(request)
            if not (self._queue and self._queue[-1] is request):
                raise NotSentError
            return await future
        finally:
            del self._waiting[request]

    def _handle_output(self, result: Any, request: Request) -> Deferred[None] | None:
        future = self._waiting.get(request)
        if future is None:
            return self._engine_handles(result, request)

        def finish(outcome: Any) -> Any:
            if not future.done():
                future.set_result(result if isinstance(result, Request) else None)
            return outcome

        if isinstance(result, Request):
            finish(None)
            return None
        return self._engine_handles(result, request).addBoth(finish)

    def enqueue_request(self, request: Request) -> bool:
        self._queue.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._queue.popleft() if self._queue else None

    def has_pending_requests(self) -> bool:
        return True

    def close(self, reason: str) -> Deferred[None] | None:
        self._closed = True
        for future in self._waiting.values():
            if not future.done():
                future.set_exception(NotSentError())
        return deferred_from_coro(self.on_close()) if self.on_close else None
