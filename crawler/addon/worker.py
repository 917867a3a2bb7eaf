"""One process's part in a plain spider's run: what becomes of each lease, and where each new request goes."""

import asyncio
import logging
from collections.abc import Sequence

from scrapy import Request, signals
from scrapy.http import Response
from scrapy_redis.spiders import RedisMixin

from crawler.addon.cookies import ScrapyJars
from crawler.addon.jobs import Job
from crawler.addon.monitor import Monitor
from crawler.addon.outbox import Outbox
from crawler.addon.plan import plan_of
from crawler.addon.run import SharedRun, token
from crawler.addon.start import RedisStart, Start
from crawler.config.settings import Config
from crawler.engine.codec import CodecError
from crawler.engine.gate import TICKET, Gate, NotSentError, Ticket
from crawler.engine.output import CURRENT
from crawler.engine.pump import Turn
from crawler.engine.requests import Packer, origin
from crawler.engine.runner import LeaseRunner
from crawler.engine.scheduler import Scheduler
from crawler.engine.turns import Turns
from crawler.errors import CrawlerError
from crawler.frontier.redis.client import Client
from crawler.frontier.values import FIRST, Lease, Offer, Settlement
from crawler.model.entries import Entry
from crawler.policy.retries import MAX_EXPIRIES, Blame, Fault, next_try
from crawler.runs.backends import Backends
from crawler.util.blocking import Blocking
from crawler.util.redact import one_line, without_secrets

logger = logging.getLogger(__name__)

_BACKLOG = 1000
_ITEM_ERROR = Fault("item_error", "an item pipeline or a feed failed", Blame.PAGE)


class Worker:
    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler, self.crawler = scheduler, (crawler := scheduler.crawler)
        spider = crawler.spider
        assert spider is not None
        self.config = config = Config(crawler.settings)
        plan, frontier = plan_of(spider.name, crawler.settings), Backends(config).frontier
        self.blocking = blocking = Blocking(logger.warning, config.number("OUTAGE_SECONDS"))
        self.run = run = SharedRun(frontier, plan, config.flag("SCHEDULER_PERSIST"))
        if config.flag("SCHEDULER_FLUSH_ON_START"):
            run.flush()
        logger.info("The frontier is at %s, with %d requests waiting.", frontier.location, run.look().pending)
        self.gate = Gate(crawler, Turns(frontier, plan, run.notes, blocking))
        self.runner = LeaseRunner(
            scheduler,
            self.gate,
            frontier,
            plan,
            blocking,
            work=self._work,
            commit=self._settle,
            backlog=_BACKLOG,
        )
        self._packer = Packer(spider)
        self._cookies = ScrapyJars(crawler, run, blocking)
        self.outbox = Outbox(run, blocking, self._cookies, crawler.stats)
        self.start = Start(self)
        self.inbox: RedisStart | None = None
        if isinstance(spider, RedisMixin):
            self.inbox = RedisStart(self, spider, getattr(frontier, "client", None) or Client(config))
        self.local_keys: set[str] = set()
        """Not marked in the frontier: after a kill, their parent is fetched again and must yield them anew."""
        self.sources: list[asyncio.Task[None]] = []
        """The tasks that add requests. Closing cancels them first."""
        self._working: dict[str, asyncio.Future[tuple[Entry | None, float, str]]] = {}
        self._running: asyncio.Task[None] | None = None
        self._is_closing = False
        self.failed = False
        crawler.signals.connect(self._open, signals.engine_started)

    def _open(self) -> None:
        for warning in self.scheduler.feeds.warnings():
            logger.warning(warning)
        self._running = asyncio.create_task(self._serve())
        self.runner.serve(self.outbox.deliver(self.runner.pump.wake))
        self.sources.append(self.runner.serve(Monitor(self).run()))
        if self.inbox:
            self.sources.append(self.runner.serve(self.inbox.keep_reading()))

    async def _serve(self) -> None:
        try:
            await self.runner.run()
            if self.run.is_drained:
                await self.blocking.call(self.run.end)
        except Exception as error:
            if not isinstance(error, CrawlerError):
                logger.exception("The add-on failed")
            self.give_up(f"{error}. The run is not finished: start again to go on")

    @property
    def queued(self) -> int:
        return self.run.progress.pending - self.run.progress.leased + len(self.outbox)

    @property
    def is_busy(self) -> bool:
        return bool(self.runner.tasks or len(self.outbox))

    @property
    def is_idle(self) -> bool:
        has_more = self.is_busy or self.blocking.waiting or (self.inbox and not self.inbox.is_empty)
        return self.run.is_drained and not has_more and not self._is_closing

    def give_up(self, why: str, reason: str = "frontier_error") -> None:
        if not (self._is_closing and self.failed):
            logger.error("Error: %s.", why)
        self.failed = True
        self.stop(reason)

    def stop(self, reason: str) -> None:
        self.runner.pump.leasing = False
        if not self._is_closing:
            self._is_closing = True
            self._closer = asyncio.create_task(self.crawler.engine.close_spider_async(reason=reason))

    async def close(self, reason: str) -> None:
        self._is_closing = True
        if reason == "shutdown":
            self.blocking.stop_waiting()
        for task in self.sources:
            task.cancel()
        if self._running and not self._running.done():
            self.runner.spawn(self.outbox.delivered(self.outbox.taken))
            self.runner.stop(None)
            await self._running
        self.blocking.close()
        self.run.frontier.close()

    async def _work(self, lease: Lease, turn: Turn) -> tuple[Settlement, str]:
        entry = lease.entry
        if lease.expired and entry.key in self._working:
            # Its job has outlived its lease, but is still going on here.
            again, delay, epoch = await asyncio.shield(self._working[entry.key])
        elif not lease.has_turn:
            again, delay, epoch = entry.but(expiries=entry.expiries + 1), 0.0, self.run.identity.epoch
            if entry.expiries >= MAX_EXPIRIES:
                again = self._abandon(entry, f"{MAX_EXPIRIES + 1} workers stopped while they had it")
        else:
            self._working[entry.key] = asyncio.ensure_future(self._carry_out(entry, turn))
            try:
                again, delay, epoch = await self._working[entry.key]
            finally:
                self._working.pop(entry.key, None)
        return Settlement(lease, again, delay), epoch

    async def _carry_out(self, entry: Entry, turn: Turn) -> tuple[Entry | None, float, str]:
        """Returns the entry to queue again, if any, its delay, and the epoch in which the job began."""
        if self.run.is_over:
            await self.blocking.call(self.run.look)
        job = Job(self.run.identity.epoch)
        try:
            request = self._packer.unpack(entry)
        except CrawlerError as error:
            self.give_up(str(error))
            return entry, 0.0, job.epoch
        self.crawler.stats.inc_value("scheduler/dequeued")
        await self._send(request, job, turn)
        await job.through(self.outbox)
        await self._cookies.push()
        if not (job.cut_short or job.item_error):
            return None, 0.0, job.epoch
        self.local_keys.difference_update(job.local_keys)
        retries = self.crawler.settings.getint("RETRY_TIMES")
        again = (entry, 0.0) if job.cut_short else next_try(entry, _ITEM_ERROR, 0, retries)
        return *(again or (self._abandon(entry, _ITEM_ERROR.detail), 0.0)), job.epoch

    async def _send(self, request: Request, job: Job, turn: Turn | None) -> None:
        await self._cookies.pull(request)
        request.meta[TICKET] = Ticket(self.gate, request.url, turn, crawl_delay=0.0)
        try:
            if turn and not await turn.is_leased():
                raise NotSentError
            if turn:
                self.gate.turns.offer(turn)
            async with self.scheduler.download(request) as answer:
                if turn:
                    self.gate.turns.withdraw(
                        turn, isinstance(answer, Response) and "cached" not in answer.flags
                    )
                self._cookies.notice(request)
                await self.scheduler.scrape(answer, request, job)
        except NotSentError:
            job.cut_short = True

    def _abandon(self, entry: Entry, why: str) -> Entry | None:
        logger.error("Gave up %s: %s.", one_line(without_secrets(entry.request["values"]["url"])), why)
        self.crawler.stats.inc_value("scheduler/given_up")
        return None

    def _settle(self, batch: Sequence[tuple[Settlement, str]]) -> None:
        run = self.run
        run.look()
        # After a restart, Redis may hold the lease but not the requests that came of it.
        settlements = [
            one if epoch == run.identity.epoch else one._replace(again=one.again or one.lease.entry)
            for one, epoch in batch
        ]
        run.frontier.settle(run.plan, settlements)

    def enqueue(self, request: Request) -> bool:
        job = CURRENT.get()
        if not (isinstance(job, Job) and job.is_open):
            job = Job("")
        key = self.crawler.request_fingerprinter.fingerprint(request).hex()
        if not request.dont_filter and (key in self.local_keys or self.outbox.knows(key)):
            self.crawler.stats.inc_value("dupefilter/filtered")
            return False
        self.run.is_drained = False
        try:
            entry = self._packer.pack(request)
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
        # A copy, since one object can be yielded twice with `dont_filter`.
        task = self.runner.spawn(self._send_from_here(request.copy(), job, key))
        job.tasks.add(task)
        task.add_done_callback(job.tasks.discard)

    async def _send_from_here(self, request: Request, job: Job, key: str) -> None:
        if not request.dont_filter and (site := origin(request)):
            offer = Offer(Entry(f"{site}/", request={"key": key}))
            if await self.blocking.call(self.run.has_seen, offer):
                return
        await self._send(request, job, None)
