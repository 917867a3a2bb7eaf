"""One process's part in a spider's run: its parts, its tasks, and where each new request goes."""

import asyncio
import contextvars
import logging
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy_redis.spiders import RedisMixin

from crawler.addon.codec import CodecError
from crawler.addon.cookies import SharedCookies
from crawler.addon.feeds import Feeds
from crawler.addon.jobs import CURRENT, Job
from crawler.addon.leasing import Leasing
from crawler.addon.outbox import Outbox
from crawler.addon.plan import plan_of
from crawler.addon.requests import Packer, origin
from crawler.addon.run import SharedRun, token
from crawler.addon.starting import RedisStart, Start
from crawler.addon.turns import Grant, Turns
from crawler.addon.watch import Watch
from crawler.config.settings import Config
from crawler.engine.blocking import Blocking
from crawler.engine.scheduler import NotSentError
from crawler.errors import CrawlerError
from crawler.frontier.redis.client import Client
from crawler.frontier.values import FIRST, Offer
from crawler.model.entries import Entry
from crawler.runs.backends import Backends

if TYPE_CHECKING:
    from crawler.addon.scheduler import Scheduler

logger = logging.getLogger(__name__)

Work = Coroutine[Any, Any, None]


class Worker:
    def __init__(self, crawler: Crawler, scheduler: "Scheduler") -> None:
        spider, self.crawler, self.scheduler = crawler.spider, crawler, scheduler
        assert spider is not None
        self.config = config = Config(crawler.settings)
        plan = plan_of(spider.name, crawler.settings)
        self.blocking = Blocking(logger.warning, config.number("OUTAGE_SECONDS"))
        frontier = Backends(config).frontier
        self.run = SharedRun(frontier, plan, config.flag("SCHEDULER_PERSIST"))
        if config.flag("SCHEDULER_FLUSH_ON_START"):
            self.run.flush()
        pending = self.run.look().pending
        logger.info("The frontier is at %s, with %d requests waiting.", frontier.location, pending)
        self.packer = Packer(spider)
        self.cookies = SharedCookies(crawler, self.run, self.blocking)
        self.outbox = Outbox(self.run, self.blocking, self.cookies, crawler.stats)
        self.start = Start(self)
        self.inbox: RedisStart | None = None
        if isinstance(spider, RedisMixin):
            self.inbox = RedisStart(self, spider, getattr(frontier, "client", None) or Client(config))
        self._watch = Watch(self)
        self._leasing = Leasing(self)
        self._turns = Turns(crawler, self.run, self.blocking)
        self._feeds = Feeds(crawler)
        self.local_keys: set[str] = set()
        """Not marked in the frontier: after a kill, their parent is fetched again and must yield them anew."""
        self._jobs: set[asyncio.Task[None]] = set()
        self._services: set[asyncio.Task[None]] = set()
        self._sources: set[asyncio.Task[None]] = set()
        self._pumps: list[asyncio.Task[None]] = []
        self._broken = asyncio.Event()
        self._stopping: asyncio.Task[None] | None = None
        self.failed = False
        self.reason = ""
        crawler.signals.connect(self._open, signals.engine_started)
        crawler.signals.connect(self._item_scraped, signals.item_scraped)
        crawler.signals.connect(self._item_error, signals.item_error)

    def _open(self) -> None:
        for warning in self._feeds.warnings():
            logger.warning(warning)
        for pump in (self._leasing.pump, self._turns.pump):
            self._pumps.append(self.serve(pump.run()))
            self.serve(pump.leases.keep_renewing())
        self.serve(self._turns.keep_asking())
        self.serve(self.outbox.deliver(self._leasing.pump.wake))
        self.serve(self._watch.run(), is_source=True)
        if self.inbox:
            self.serve(self.inbox.keep_reading(), is_source=True)

    @property
    def queued(self) -> int:
        return self.run.progress.pending - self.run.progress.leased + len(self.outbox)

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs or len(self.outbox))

    @property
    def is_idle(self) -> bool:
        has_more = self.is_busy or self.blocking.waiting or (self.inbox and not self.inbox.is_empty)
        return self.run.is_drained and not has_more and not self._stopping

    def _task(self, work: Work, group: set[asyncio.Task[None]]) -> asyncio.Task[None]:
        task = asyncio.get_event_loop().create_task(work, context=contextvars.Context())
        group.add(task)
        task.add_done_callback(group.discard)
        task.add_done_callback(self._check)
        return task

    def spawn(self, work: Work) -> asyncio.Task[None]:
        """For work that closing waits for."""
        return self._task(work, self._jobs)

    def serve(self, work: Work, is_source: bool = False) -> asyncio.Task[None]:
        """For work that closing cancels: a source of requests first, the rest last."""
        return self._task(work, self._sources if is_source else self._services)

    def _check(self, task: asyncio.Task[None]) -> None:
        if task.cancelled() or (error := task.exception()) is None or self._broken.is_set():
            return
        if not isinstance(error, CrawlerError):
            logger.error("The add-on failed", exc_info=error)
        # Nothing more is acked, and the leases run out as if the worker had been killed.
        self._broken.set()
        self.blocking.stop_waiting()
        self._turns.abandon()
        for job in self._jobs:
            job.cancel()
        self.give_up(f"{error}. The run is not finished: start again to go on")

    def give_up(self, why: str, reason: str = "frontier_error") -> None:
        if not (self._stopping and self.failed):
            logger.error("Error: %s.", why)
        self.failed = True
        self.stop(reason)

    def stop(self, reason: str) -> None:
        self._leasing.pump.leasing = False
        if self._stopping is None and not self.reason:
            self._stopping = asyncio.create_task(self.crawler.engine.close_spider_async(reason=reason))

    def enqueue(self, request: Request) -> bool:
        job = CURRENT.get()
        if job is None or not job.is_open:
            job = Job("")
        key = self.crawler.request_fingerprinter.fingerprint(request).hex()
        if not request.dont_filter and (key in self.local_keys or self.outbox.knows(key)):
            self.crawler.stats.inc_value("dupefilter/filtered")
            return False
        self.run.is_drained = False
        try:
            entry = self.packer.pack(request)
        except CodecError as error:
            self._keep_here(request, job, key, error)
            return True
        force = request.dont_filter and request is not self.start.request
        if request.dont_filter:
            key = token() if force else self.start.key(entry)
        rank = max(FIRST, min(-int(request.priority), -FIRST))
        self.outbox.put(Offer(entry.but(request=entry.request | {"key": key}), rank, force))
        job.offered = self.outbox.taken
        return True

    def _keep_here(self, request: Request, job: Job, key: str, why: CodecError) -> None:
        if not self.crawler.stats.get_value("scheduler/unserializable"):
            logger.warning("A request stays in this worker, since %s. Others like it are not logged.", why)
        self.crawler.stats.inc_value("scheduler/unserializable")
        if not request.dont_filter:
            self.local_keys.add(key)
            job.local_keys.append(key)
        task = self.spawn(self._send_from_here(request, job, key))
        job.tasks.add(task)
        task.add_done_callback(job.tasks.discard)

    async def _send_from_here(self, request: Request, job: Job, key: str) -> None:
        if not request.dont_filter and (site := origin(request)):
            offer = Offer(Entry(f"{site}/", request={"key": key}))
            if await self.blocking.call(self.run.has_seen, offer):
                return
        await self.cookies.pull(request)
        await self.send(request, job)

    async def send(self, request: Request, job: Job, grant: Grant | None = None) -> None:
        def on_downloaded() -> None:
            if grant:
                self._turns.withdraw(grant)
            self.cookies.notice(request)

        if grant:
            self._turns.add(grant)
        try:
            replacement = await self.scheduler.send(request, job, on_downloaded)
        except NotSentError:
            job.cut_short = True
            on_downloaded()
            return
        if replacement is not None:
            CURRENT.set(job)
            self.crawler.engine.crawl(replacement)

    def _item_scraped(self) -> None:
        try:
            self._feeds.flush()
        except OSError as error:
            self.give_up(f"cannot write a feed: {error}", "feed_error")
            if job := CURRENT.get():
                job.cut_short = True

    def _item_error(self) -> None:
        if job := CURRENT.get():
            job.lost_an_item = True

    async def close(self) -> None:
        self._leasing.pump.leasing = False
        if self.reason == "shutdown":
            self.blocking.stop_waiting()
        for task in self._sources:
            task.cancel()
        endings = [self.serve(self._wind_down()), self.serve(self._until_broken())]
        await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        for task in self._services | self._jobs:
            task.cancel()
        self.blocking.close()
        self.run.frontier.close()

    async def _until_broken(self) -> None:
        await self._broken.wait()

    async def _wind_down(self) -> None:
        pumps = (self._leasing.pump, self._turns.pump)
        for pump in pumps:
            pump.stop()
        await asyncio.wait(self._pumps)
        while self._jobs:
            await asyncio.wait(self._jobs)
        for pump in pumps:
            await pump.run()  # Delivers the reports of those last jobs.
        await self.outbox.delivered(self.outbox.taken)
        await self.blocking.call(self._turns.close)
        if self.run.is_drained:
            await self.blocking.call(self.run.end)
