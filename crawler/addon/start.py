"""Where a run's first requests come from: the spider's `start()`, and a RedisSpider's key."""

import asyncio
import json
import logging
import os
import time
from collections import Counter
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.exceptions import CloseSpider
from twisted.python.failure import Failure

from crawler.addon.jobs import Job
from crawler.addon.run import START, token
from crawler.config.settings import Config
from crawler.engine import compat
from crawler.engine.output import CURRENT
from crawler.frontier.redis.client import Client
from crawler.frontier.redis.inbox import Inbox
from crawler.model.entries import Entry
from crawler.model.urls import digest
from crawler.util.redact import one_line, without_secrets

if TYPE_CHECKING:
    from crawler.addon.worker import Worker

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_BATCH = 1000


class Start:
    """Every worker runs `start()`, and the frontier admits each of its requests once.

    So no worker is special, one that dies half way loses nothing, and workers with other arguments add their own.
    """

    def __init__(self, worker: "Worker") -> None:
        self._worker = worker
        self._high_water = int(worker.config.number("FRONTIER_HIGH_WATER"))
        self._counts: Counter[str] = Counter()
        self.request: Request | None = None
        """The start request that is being scheduled."""

    def key(self, entry: Entry) -> str:
        """For a `dont_filter` request: the same in each worker, but not for the next one like it."""
        content = digest(json.dumps(entry.request))
        self._counts[content] += 1
        return f"{START}{content} {self._counts[content]}"

    async def run(self) -> None:
        worker, crawler = self._worker, self._worker.crawler
        self._counts.clear()
        CURRENT.set(job := Job(worker.run.identity.epoch))
        try:
            async for result in compat.start_results(crawler):
                if isinstance(result, Request):
                    self.request = result
                    crawler.engine.crawl(result)
                    self.request = None
                elif result is not None:
                    await compat.process_item(crawler, result)
                await self._wait_for_room(job)
        except CloseSpider as stop:
            worker.stop(stop.reason)
        except Exception:
            logger.exception("Error while reading start items and requests")
            failure = Failure()  # type: ignore[no-untyped-call]
            crawler.signals.send_catch_log(
                signals.spider_error, failure=failure, response=None, spider=crawler.spider
            )
            crawler.stats.inc_value("spider_exceptions/count")
            compat.note_start_error(crawler)
        await job.through(worker.outbox)

    async def _wait_for_room(self, job: Job) -> None:
        worker = self._worker
        await asyncio.sleep(0)
        if len(worker.outbox) >= min(_BATCH, self._high_water):
            await worker.outbox.delivered(worker.outbox.taken)
        while worker.run.progress.pending >= self._high_water or len(job.tasks) >= _BATCH:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_SECONDS)


class RedisStart:
    """Reads a RedisSpider's key in its place. An entry is removed only once its requests are in the frontier."""

    def __init__(self, worker: "Worker", spider: Any, client: Client) -> None:
        self._worker = worker
        self._spider = spider
        self._inbox = Inbox(client, Config({"REDIS_START_URLS_KEY": spider.redis_key.replace("%", "%%")}), "")
        self._lock, self._holder = f"lock:{spider.redis_key}", token()
        self._handed: list[bytes] = []
        self._found = 0
        # The spider's idle handler stays, but must not reach Redis: an error there would close it as finished.
        spider.fetch_data = self._hand_over
        spider.count_size = lambda key: self._found
        self._decode = spider.server.get_encoder().decode
        # scrapy-redis knows neither clusters nor the environment variable.
        if worker.config.flag("REDIS_CLUSTER") or worker.config.text("REDIS_URL") == os.getenv("REDIS_URL"):
            spider.server = client.redis
        self.is_empty = False

    def _hand_over(self, key: str, size: int) -> list[Any]:
        handed, self._handed = self._handed, []
        return [*map(self._decode, handed)]

    async def keep_reading(self) -> None:
        worker = self._worker
        while True:
            progress = worker.run.progress
            # As in scrapy-redis, the key is read when the queue has run low.
            if progress.pending - progress.leased < self._spider.redis_batch_size:
                self._found = len(await worker.blocking.call(self._inbox.peek))
                self.is_empty = not self._found
                if self._found:
                    self._spider.spider_idle_start_time = int(time.time())
                    await self._take()
            else:
                self.is_empty = False
            await asyncio.sleep(_POLL_SECONDS)

    async def _take(self) -> None:
        worker, call, board = self._worker, self._worker.blocking.call, self._worker.run.frontier.board
        if await call(board.claim, self._lock, self._holder, worker.run.plan.lease_seconds) != self._holder:
            return
        await call(worker.run.look, True)
        entries = await call(self._inbox.peek)
        CURRENT.set(job := Job(worker.run.identity.epoch))
        for entry in entries:
            self._handed = [entry]
            try:
                for request in self._spider.next_requests():
                    worker.crawler.engine.crawl(request)
            except Exception as error:
                shown = one_line(without_secrets(entry[:1000].decode("utf-8", "replace")), 80)
                why = one_line(without_secrets(str(error)))
                logger.error("Dropped the entry '%s' of %s: %s", shown, self._inbox.key, why)
        await job.through(worker.outbox)
        await call(worker.run.look)
        if not job.cut_short and job.epoch == worker.run.identity.epoch:
            await call(self._inbox.remove, entries)
        await call(board.remove, self._lock, self._holder)
