"""A `site` spider's worker: joins runs, serves them, and says how things ended."""

import asyncio
import contextlib
import logging
import math
import secrets
import threading
import time
from dataclasses import replace
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler

from crawler.config.settings import Config
from crawler.engine import compat
from crawler.engine.codec import CodecError
from crawler.engine.gate import Gate
from crawler.engine.output import CURRENT
from crawler.engine.scheduler import Scheduler, scheduler_opened
from crawler.errors import BadInputError, CrawlerError, UnavailableError
from crawler.inputs.order import Order
from crawler.model.entries import Entry
from crawler.parser.pool import ParserPool
from crawler.reports.summary import summary_line
from crawler.runs.active import ActiveRun
from crawler.runs.backends import Backends
from crawler.runs.seed_loader import SeedLoader
from crawler.runs.seeds import add_seeds
from crawler.util.blocking import Blocking
from crawler.visit.callbacks import Callbacks
from crawler.visit.scrape import Scrape
from crawler.watch.courier import Courier
from crawler.worker import tuning
from crawler.worker.console import Console
from crawler.worker.downloads import parser_types
from crawler.worker.membership import Membership
from crawler.worker.session import Session

logger = logging.getLogger(__name__)

INTERRUPTED = 130
_TICK_SECONDS = 0.25
_INTERRUPT_GRACE, _DRAIN_GRACE = 2.0, 20.0


class Worker:
    """Building one checks the servers, and starts or joins the run. It raises CrawlerError.

    A spider with a `start` of its own has yet to give its seeds, so its run starts when the engine does.
    """

    def __init__(
        self,
        crawler: Crawler,
        spider: Spider,
        backends: Backends,
        order: Order,
        console: Console,
        only: str | None,
    ) -> None:
        settings, config = crawler.settings, Config(crawler.settings)
        self._crawler = crawler
        self._spider = spider
        self._backends = backends
        self._order = order
        self._console = console
        self._stays = settings.getbool("SIFTNET_WORKER_STAYS")
        self._is_a_service = self._stays or settings.getbool("SIFTNET_GUEST")
        self._idle_limit = config.number("MAX_IDLE_TIME_BEFORE_CLOSE") or math.inf
        self._parser_types = parser_types(settings.getlist("PARSERS"))
        self._parsers = ParserPool(config)
        self._blocking = Blocking(
            console.say, math.inf if self._is_a_service else config.number("OUTAGE_SECONDS")
        )
        self._membership = Membership(backends, settings, self._stays, only, console.say)
        self._has_own_start = type(spider).start is not Spider.start and not self._is_a_service
        if not self._has_own_start:
            self._membership.enter(order)
        self._sessions: dict[str, tuple[Session, asyncio.Task[None]]] = {}
        self._courier = Courier(backends, only if self._stays else order.crawl, console.say)
        self._closing = False
        self._task: asyncio.Task[None] | None = None
        self._delivering: threading.Thread | None = None
        self._last_words = "" if self._is_a_service else "Interrupted. The same command resumes the run."
        self.exit_status = 0 if self._is_a_service else INTERRUPTED
        self.has_failed = False
        crawler.signals.connect(self._own, scheduler_opened)
        crawler.signals.connect(self._open, signals.engine_started)
        crawler.signals.connect(self._say_last_words, signals.spider_closed)

    # The scheduler's owner. The spider stays open until the worker closes it.
    is_idle = False
    queued = 0

    @property
    def gate(self) -> Gate | None:
        return next((session.gate for session, _ in self._sessions.values()), None)

    def enqueue(self, request: Request) -> bool:
        """A callback's request is written with its page's visit. Any other becomes a seed of the run."""
        scrape = CURRENT.get()
        if isinstance(scrape, Scrape) and scrape.requests is not None:
            scrape.requests.append(request)
            return True
        try:
            seed = Callbacks(self._spider).entry_of(request, secrets.token_hex(8))
            if len(self._sessions) != 1:
                raise CodecError("no callback yielded it, and the worker is not serving exactly one run")
        except CodecError as error:
            logger.error("A request cannot be queued, since %s.", error)
            return False
        ((session, _),) = self._sessions.values()
        session.runner.spawn(self._add_seed(session.run, seed))
        return True

    async def _add_seed(self, run: ActiveRun, seed: Entry) -> None:
        await self._blocking.call(add_seeds, run.store, run.run, [seed])

    def _own(self, scheduler: Scheduler) -> None:
        self._scheduler, scheduler.owner = scheduler, self

    def _open(self) -> None:
        tuning.prepare_to_crawl()
        self._console.share_with_log()
        self._task = asyncio.create_task(self._work())

    async def _work(self) -> None:
        try:
            if self._has_own_start:
                seeds = [*self._order.seeds, *await self._start_seeds()]
                await self._blocking.once(self._membership.enter, replace(self._order, seeds=seeds))
            if self._stays:
                self._delivering = threading.Thread(target=self._courier.serve, daemon=True)
                self._delivering.start()
            await self._serve()
            if not (self._is_a_service or self._is_stopping()):
                await self._deliver_messages()
        except CrawlerError as error:
            if not self._is_stopping():
                resumes = ". The same command resumes the run." if isinstance(error, UnavailableError) else ""
                self._fail(error.exit_status, f"{error}{resumes}")
        except Exception:
            logger.exception("The worker failed")
            self._fail(1, "the worker failed; see the log above.")
        finally:
            self._blocking.stop_waiting()
            for session, _ in self._sessions.values():
                session.runner.stop(_DRAIN_GRACE if self._is_a_service else _INTERRUPT_GRACE)
        if not self._closing and self._crawler.crawling:
            # From a task of its own, since closing waits for this one.
            reason = "failed" if self.has_failed else "finished"
            self._closer = asyncio.create_task(self._crawler.engine.close_spider_async(reason=reason))

    async def _deliver_messages(self) -> None:
        """The run has ended. What cannot be sent now waits in the store for the next worker."""
        flushing = asyncio.ensure_future(self._blocking.once(self._courier.flush))
        while not (await asyncio.wait([flushing], timeout=_TICK_SECONDS))[0]:
            if self._is_stopping():
                self._courier.stop()
        with contextlib.suppress(UnavailableError):
            flushing.result()

    def _fail(self, status: int, why: str) -> None:
        self.has_failed, self.exit_status, self._last_words = True, status, f"Error: {why}"

    async def _start_seeds(self) -> list[Entry]:
        seeds, callbacks = list[Entry](), Callbacks(self._spider)
        async for result in compat.start_results(self._crawler):
            if isinstance(result, Request):
                try:
                    seeds.append(callbacks.entry_of(result, f"start {len(seeds)}"))
                except CodecError as error:
                    raise BadInputError(f"a request of start() cannot be queued, since {error}") from None
            elif result is not None:
                await compat.process_item(self._crawler, result)
        return seeds

    def _is_stopping(self) -> bool:
        return self._closing or not self._crawler.crawling or compat.is_closing(self._crawler)

    async def _serve(self) -> None:
        idle_since = time.monotonic()
        joining: asyncio.Future[Any] | None = None
        try:
            while not self._is_stopping():
                # Not awaited here, so that Ctrl-C is noticed while a server is away.
                joining = joining or asyncio.ensure_future(self._blocking.call(self._membership.poll))
                if (await asyncio.wait([joining], timeout=_TICK_SECONDS))[0]:
                    for run in joining.result():
                        self._join(run)
                    self._membership.start_guests()
                    joining, pause = None, asyncio.ensure_future(asyncio.sleep(_TICK_SECONDS))
                    tasks = [task for _, task in self._sessions.values()]
                    await asyncio.wait([pause, *tasks], return_when="FIRST_COMPLETED")
                    pause.cancel()
                if self._look_at_sessions():
                    return
                if self._sessions:
                    idle_since = time.monotonic()
                elif not self._stays and time.monotonic() - idle_since > self._idle_limit:
                    words = "" if self._is_a_service else "No run came within MAX_IDLE_TIME_BEFORE_CLOSE."
                    self.exit_status, self._last_words = 0, words
                    return
        finally:
            if joining:
                joining.cancel()

    def _join(self, run: ActiveRun) -> None:
        # A spider that has waited for its run was made without that run's arguments.
        for name in run.arguments.keys() - self._order.arguments.keys():
            setattr(self._spider, name, run.arguments[name])
        session = Session(run, self._scheduler, self._blocking, self._parsers, self._parser_types)
        if self._scheduler.feeds and not self._is_a_service:
            run.handled_here = set()
        if self._order.more_seeds:
            session.load_seeds(
                SeedLoader(run, self._order.more_seeds, len(self._order.seeds), self._console.say)
            )
        self._sessions[run.crawl] = session, asyncio.create_task(session.serve())

    def _look_at_sessions(self) -> bool:
        """Shows progress and reaps ended sessions. Returns whether the worker is done."""
        for crawl, (session, task) in list(self._sessions.items()):
            run = session.run.run
            if not task.done():
                note = self._blocking.waiting or ("paused" if run.paused else None)
                self._console.progress(crawl, session.keeper.progress, note)
                continue
            del self._sessions[crawl]
            self._membership.left(crawl)
            if self._stays and (error := task.exception()):
                if not isinstance(error, CrawlerError):
                    logger.error("The crawl '%s' failed", crawl, exc_info=error)
                self._membership.put_off(run, str(error))
                continue
            task.result()
            status, words = (
                0,
                f"The run of the crawl '{crawl}' has ended: it was deleted, or another has begun.",
            )
            if run.state == "finished" and run.summary:
                for note in run.summary["notes"]:
                    self._console.say(note)
                if cause := run.summary["nothing_fetched"]:
                    status = 1
                    self._console.say(f"Error: nothing could be fetched: {cause}")
                elif cause := run.summary.get("proxy_failed"):
                    status = 1
                    self._console.say(f"Error: URLs are left for the next run: {cause}")
                words = summary_line(run, self._backends.store.location)
            if not self._stays:
                self.exit_status, self._last_words = status, words
                return True
            self._console.say(words)
        return False

    async def close(self, reason: str) -> None:
        self._closing = True
        self._courier.stop()
        if self._task:
            await self._task
        await asyncio.gather(*(task for _, task in self._sessions.values()), return_exceptions=True)
        with contextlib.suppress(UnavailableError):
            await self._blocking.once(self._membership.close)
        if self._delivering:
            await self._blocking.once(self._delivering.join)
        self._parsers.close()
        self._blocking.close()

    def _say_last_words(self, reason: str) -> None:
        if reason not in ("finished", "failed", "shutdown") and self.exit_status == INTERRUPTED:
            self.exit_status, self._last_words = 0, f"Stopped by {reason}. The same command resumes the run."
        if self._last_words:
            self._console.say(self._last_words)
