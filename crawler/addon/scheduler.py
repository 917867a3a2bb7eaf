"""The add-on's face to Scrapy's engine. It touches memory only; the worker does the rest."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.utils.asyncio import is_asyncio_available
from twisted.internet.defer import Deferred

from crawler.addon.jobs import CURRENT, Job
from crawler.addon.worker import Worker
from crawler.engine.scheduler import Dispatcher, NotSentError
from crawler.errors import BadInputError, CrawlerError

logger = logging.getLogger(__name__)


class Scheduler(Dispatcher):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._worker: Worker | None = None
        self._owners: dict[Request, tuple[Job, Callable[[], None]]] = {}
        self._failed = False

    def open(self, spider: Spider) -> None:
        crawler = self._crawler
        # The worker runs `start()` itself, since it may have to do so again.
        crawler.engine._start = None
        crawler.signals.connect(self._set_exit_status, signals.engine_stopped)
        try:
            if not is_asyncio_available():
                raise BadInputError(
                    "the add-on needs Scrapy's default, asyncio reactor: unset TWISTED_REACTOR"
                )
            self._worker = Worker(crawler, self)
        except CrawlerError as error:
            logger.error("Error: %s", error)
            self._failed = True
            # A RedisSpider's idle handler would keep the spider open.
            crawler.signals.disconnect_all(signals.spider_idle)
            crawler.signals.connect(self._refuse, signals.spider_idle)
        else:
            self.on_close = self._worker.close

    def _refuse(self) -> None:
        raise CloseSpider("frontier_error")

    def _set_exit_status(self) -> None:
        if self._failed or (self._worker and self._worker.failed):
            # The one thing, short of a traceback, that makes Scrapy's commands exit with 1.
            self._crawler.spider = None

    def __len__(self) -> int:
        return len(self._queue) + (self._worker.queued if self._worker else 0)

    @property
    def unsent(self) -> int:
        return len(self._queue)

    def wake(self) -> None:
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()

    async def send(self, request: Request, job: Job, on_downloaded: Callable[[], None]) -> Request | None:
        """Like `process`, for a request that has been through `request_scheduled` already."""
        if self._closed:
            raise NotSentError
        # One object can be yielded twice, with `dont_filter`.
        request = request.copy() if request in self._waiting else request
        future: asyncio.Future[Request | None] = asyncio.get_running_loop().create_future()
        self._waiting[request] = future
        self._owners[request] = job, on_downloaded
        self._queue.append(request)
        self.wake()
        try:
            return await future
        finally:
            del self._waiting[request], self._owners[request]

    def _handle_output(self, result: Any, request: Request) -> Deferred[None] | None:
        if request not in self._owners:
            return None  # Its job was cancelled, and will be done again.
        job, on_downloaded = self._owners[request]
        on_downloaded()
        mark = CURRENT.set(job)
        try:
            return super()._handle_output(result, request)
        finally:
            CURRENT.reset(mark)

    def enqueue_request(self, request: Request) -> bool:
        return self._worker is not None and self._worker.enqueue(request)

    def has_pending_requests(self) -> bool:
        return self._worker is not None and not self._worker.is_idle

    def close(self, reason: str) -> Deferred[None] | None:
        if self._worker:
            self._worker.reason = reason
        return super().close(reason)
