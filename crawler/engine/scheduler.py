"""The Scrapy scheduler of every spider that runs on the frontier. It touches memory only.

A lease's request comes in through `download`, and its response goes on to the spider through `scrape`. The requests
that the spider yields go to the scheduler's owner, who puts them into the frontier.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, Protocol, Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from crawler.engine import compat
from crawler.engine.feeds import Feeds
from crawler.engine.gate import TICKET, Gate, NotSentError
from crawler.engine.output import CURRENT, Output
from crawler.errors import CrawlerError

scheduler_opened = object()
"""The signal on which a worker makes itself the `owner` of the `scheduler`."""

Downloaded = Response | Request | Failure
"""A Request is what a downloader middleware has put in the place of the first."""


class Owner(Protocol):
    @property
    def queued(self) -> int: ...

    @property
    def is_idle(self) -> bool:
        """Whether Scrapy may close the spider."""

    @property
    def gate(self) -> Gate | None:
        """For downloads that belong to no lease."""

    def enqueue(self, request: Request) -> bool: ...

    async def close(self, reason: str) -> None:
        """It is called once nothing is left in the engine."""


class Scheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.owner: Owner | None = None
        self.feeds = Feeds(crawler)
        self._queue: deque[Request] = deque()
        self._waiting: dict[Request, tuple[asyncio.Future[Downloaded], Deferred[None]]] = {}
        self._bytes_in_hand = 0
        self._most_bytes = crawler.settings.getint("SCRAPER_SLOT_MAX_ACTIVE_SIZE")
        self._closed = False
        self._to_spider = compat.intercept_output(crawler, self._downloaded)
        self._to_handler = compat.intercept_downloads(crawler, self._through_gate)
        Output.listen(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        compat.take_over_start(self.crawler)
        self.crawler.signals.send_catch_log(scheduler_opened, scheduler=self)

    @property
    def downloading(self) -> int:
        return compat.active_downloads(self.crawler) + len(self._queue)

    @property
    def is_full(self) -> bool:
        engine = self.crawler.engine
        return engine.paused or engine.needs_backout() or self._bytes_in_hand > self._most_bytes

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """For work that needs the engine but is no lease's own request. `download` must not be awaited inside it."""
        if compat.is_closing(self.crawler):
            raise NotSentError
        with compat.counted_as_a_request(self.crawler):
            yield

    def is_refused(self, request: Request) -> bool:
        """Tells extensions of a request that no callback has yielded, and returns whether one of them objects."""
        answers = self.crawler.signals.send_catch_log(
            signals.request_scheduled, request=request, spider=self.crawler.spider, dont_log=IgnoreRequest
        )
        return any(isinstance(one, Failure) and isinstance(one.value, IgnoreRequest) for _, one in answers)

    @asynccontextmanager
    async def download(self, request: Request) -> AsyncIterator[Downloaded]:
        """Takes a request through the middlewares and the handler. The engine stays open until the block ends."""
        if self._closed:
            raise NotSentError
        future, finished = asyncio.get_running_loop().create_future(), Deferred[None]()
        self._waiting[request], size = (future, finished), 0
        self._queue.append(request)
        compat.wake_engine(self.crawler)
        try:
            result = await future
            # These are the worker's own troubles, and no failure of the request.
            if isinstance(result, Failure) and isinstance(result.value, NotSentError | CrawlerError):
                raise result.value
            size = len(result.body) if isinstance(result, Response) else 0
            self._bytes_in_hand += size
            yield result
        finally:
            self._bytes_in_hand -= size
            self._waiting.pop(request, None)
            finished.callback(None)

    def _downloaded(self, result: Downloaded, request: Request) -> Deferred[None] | None:
        future, finished = self._waiting.get(request, (None, None))
        if future and not future.done():
            future.set_result(result)
        return finished

    async def scrape(self, result: Downloaded, request: Request, output: Output) -> None:
        """Returns when the callback has ended, and its items have passed every pipeline and are in the feed files."""
        with output.as_current():
            await maybe_deferred_to_future(self._to_spider(result, request))
        self.feeds.flush()

    async def _through_gate(self, request: Request) -> Response:
        source = request.meta.get(TICKET) or CURRENT.get()
        gate: Gate | None = getattr(source, "gate", None) or (self.owner.gate if self.owner else None)
        return await (gate.download(request, self._to_handler) if gate else self._to_handler(request))

    def enqueue_request(self, request: Request) -> bool:
        return self.owner is not None and self.owner.enqueue(request)

    def next_request(self) -> Request | None:
        return self._queue.popleft() if self._queue else None

    def has_pending_requests(self) -> bool:
        return self.owner is not None and not self.owner.is_idle

    def __len__(self) -> int:
        return len(self._queue) + (self.owner.queued if self.owner else 0)

    def close(self, reason: str) -> Deferred[Any] | None:
        self._closed = True
        for future, _ in self._waiting.values():
            if not future.done():
                future.set_exception(NotSentError())
        return deferred_from_coro(self.owner.close(reason)) if self.owner else None
