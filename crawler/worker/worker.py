"""A `site` spider's worker: joins runs, serves them, and says how things ended."""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Mapping
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.config.option_types import LONGEST_TIMEOUT
from crawler.config.settings import Config
from crawler.engine.blocking import Blocking
from crawler.engine.scheduler import Dispatcher
from crawler.errors import CrawlerError, UnavailableError
from crawler.inputs.order import read_order
from crawler.parser.pool import ParserPool
from crawler.reports.summary import summary_line
from crawler.runs.backends import Backends
from crawler.visit.fetch import FETCH
from crawler.visit.jobs import Job
from crawler.visit.stages import Stages
from crawler.worker import tuning
from crawler.worker.articles import JoinedArticle
from crawler.worker.console import Console
from crawler.worker.membership import Joiner
from crawler.worker.session import Session

logger = logging.getLogger(__name__)

INTERRUPTED = 130
_TICK_SECONDS = 0.25
_INTERRUPT_GRACE, _DRAIN_GRACE = 2.0, 20.0


class Worker:
    """Building one checks the options and the servers, and starts or joins the run. It raises CrawlerError."""

    def __init__(self, crawler: Crawler, spider: str, arguments: Mapping[str, Any]) -> None:
        self._crawler = crawler
        config = Config(crawler.settings)
        _check_settings(config)
        self._stays = crawler.settings.getbool("SIFTNET_WORKER_STAYS")
        self._idle_limit = config.number("MAX_IDLE_TIME_BEFORE_CLOSE") or math.inf
        self._console = Console()
        order = read_order(arguments)
        for problem in order.problems[:20]:
            self._console.say(f"Bad seed: {problem}")
        if len(order.problems) > 20:
            self._console.say(f"... and {len(order.problems) - 20} more bad seeds")
        self._parser_types = _parser_types(crawler.settings.getlist("PARSERS"))
        self._parsers = ParserPool(config)
        self._blocking = Blocking(
            self._console.say, math.inf if self._stays else config.number("OUTAGE_SECONDS")
        )
        self._backends = Backends(config)
        only = None if self._stays and "crawl" not in arguments else order.crawl
        self._joiner = Joiner(self._backends, spider, order, self._stays, only, self._console.say)
        self._sessions: dict[str, tuple[Session, asyncio.Task[None]]] = {}
        self._closing = False
        self._task: asyncio.Task[None] | None = None
        self._last_words = "" if self._stays else "Interrupted. The same command resumes the run."
        self.exit_status = 0 if self._stays else INTERRUPTED
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._note_drop, signals.item_dropped)
        crawler.signals.connect(self._note_error, signals.item_error)
        crawler.signals.connect(self._note_error, signals.spider_error)
        crawler.signals.connect(self._say_last_words, signals.spider_closed)

    def find(self, item: Any) -> tuple[Stages, Job] | None:
        """The job behind one of the spider's items; None for any other item."""
        if isinstance(item, JoinedArticle):
            return None
        if isinstance(item, dict) and (served := self._sessions.get(item.get("crawl", ""))):
            job = served[0].jobs.get(item.get("id", ""))
            return (served[0].stages, job) if job else None
        return None

    def _note_drop(self, item: Any, response: Response | None) -> None:
        if self.find(item) and isinstance(response, Response) and FETCH in response.meta:
            response.meta[FETCH].dropped = True

    def _note_error(self, response: Response | None, failure: Failure) -> None:
        if isinstance(response, Response) and FETCH in response.meta:
            response.meta[FETCH].note_raised(failure.value)

    def _open(self) -> None:
        scheduler = self._crawler.engine.scheduler
        assert isinstance(scheduler, Dispatcher)
        scheduler.on_close = self._close
        tuning.prepare_to_crawl()
        self._console.share_with_log()
        self._task = asyncio.create_task(self._work())

    async def _work(self) -> None:
        reason = "finished"
        try:
            await self._serve()
        except CrawlerError as error:
            if not self._is_stopping():
                reason, self.exit_status = "failed", error.exit_status
                self._last_words = f"Error: {error}" + (
                    ". The same command resumes the run." if isinstance(error, UnavailableError) else ""
                )
        except Exception:
            logger.exception("The worker failed")
            reason, self.exit_status, self._last_words = (
                "failed",
                1,
                "Error: the worker failed; see the log above.",
            )
        finally:
            self._blocking.stop_waiting()
            for session, _ in self._sessions.values():
                session.leave(_DRAIN_GRACE if self._stays else _INTERRUPT_GRACE)
        if not self._closing and self._crawler.engine.running:
            # From a task of its own, since closing waits for this one.
            self._closer = asyncio.create_task(self._crawler.engine.close_spider_async(reason=reason))

    def _is_stopping(self) -> bool:
        return self._closing or not self._crawler.crawling

    async def _serve(self) -> None:
        idle_since = time.monotonic()
        joining: asyncio.Future[Any] | None = None
        try:
            while not self._is_stopping():
                # Not awaited here, so that Ctrl-C is noticed while a server is away.
                joining = joining or asyncio.ensure_future(self._blocking.call(self._joiner.poll))
                if (await asyncio.wait([joining], timeout=_TICK_SECONDS))[0]:
                    for run in joining.result():
                        session = Session(
                            run, self._crawler, self._blocking, self._parsers, self._parser_types
                        )
                        self._sessions[run.crawl] = session, asyncio.create_task(session.serve())
                    joining = None
                    pause = asyncio.ensure_future(asyncio.sleep(_TICK_SECONDS))
                    await asyncio.wait(
                        [pause, *(task for _, task in self._sessions.values())], return_when="FIRST_COMPLETED"
                    )
                    pause.cancel()
                if self._look_at_sessions():
                    return
                if self._sessions:
                    idle_since = time.monotonic()
                elif not self._stays and time.monotonic() - idle_since > self._idle_limit:
                    self.exit_status, self._last_words = 0, "No run came within MAX_IDLE_TIME_BEFORE_CLOSE."
                    return
        finally:
            if joining:
                joining.cancel()

    def _look_at_sessions(self) -> bool:
        """Shows progress and reaps ended sessions. Returns whether the worker is done."""
        for crawl, (session, task) in list(self._sessions.items()):
            run = session.run.run
            if not task.done():
                note = self._blocking.waiting or ("paused" if run.paused else None)
                self._console.progress(crawl, session.keeper.progress, note)
                continue
            del self._sessions[crawl]
            self._joiner.left(crawl)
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
                words = summary_line(run, self._backends.store.location)
            if not self._stays:
                self.exit_status, self._last_words = status, words
                return True
            self._console.say(words)
        return False

    async def _close(self) -> None:
        self._closing = True
        if self._task:
            await self._task
        await asyncio.gather(*(task for _, task in self._sessions.values()), return_exceptions=True)
        with contextlib.suppress(UnavailableError):
            await self._blocking.once(self._joiner.close)
        self._parsers.close()
        self._blocking.close()

    def _say_last_words(self, reason: str) -> None:
        if reason not in ("finished", "failed", "shutdown") and self.exit_status == INTERRUPTED:
            self.exit_status, self._last_words = 0, f"Stopped by {reason}. The same command resumes the run."
        if self._last_words:
            self._console.say(self._last_words)


def _check_settings(config: Config) -> None:
    """A bad one is refused before anything is started."""
    config.check_numbers()
    config.number("DOWNLOAD_TIMEOUT", 0.01, LONGEST_TIMEOUT)
    for name in ("CONCURRENT_REQUESTS", "RETRY_TIMES", "DOWNLOAD_MAXSIZE"):
        config.count(name)


def _parser_types(paths: list[str]) -> tuple[str, ...]:
    """The content types that the user's own parsers take, which are therefore downloaded."""
    if not paths:
        return ()
    from crawler.extraction import load_parser

    declared = [load_parser(path).content_types for path in paths]
    return tuple(
        name.lower() for types in declared for name in ([types] if isinstance(types, str) else types)
    )
