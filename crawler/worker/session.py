"""One worker's part in one run: from joining it until it ends, or the worker stops."""

import asyncio
import contextlib
import logging
import time
from collections import deque
from collections.abc import Coroutine
from typing import Any

from scrapy.crawler import Crawler

from crawler.engine.blocking import Batcher, Blocking
from crawler.engine.pump import Pump, Turn
from crawler.errors import CrawlerError, UnavailableError
from crawler.frontier.values import Lease
from crawler.keeper.keeper import Keeper
from crawler.parser.pool import ParserPool
from crawler.policy.retries import Blame, Fault
from crawler.runs.active import ActiveRun
from crawler.runs.heartbeats import HEARTBEAT_SECONDS, beat, sign_off
from crawler.runs.submit import release
from crawler.util.redact import one_line, without_secrets
from crawler.visit.commit import Committer
from crawler.visit.fetch import Fetcher
from crawler.visit.jobs import Job
from crawler.visit.stages import Stages
from crawler.visit.triage import triage
from crawler.worker.articles import hand_on_articles

logger = logging.getLogger(__name__)

_BACKLOG = 128
"""Downloaded pages that may wait for the parsers and the store before the worker stops leasing."""
_PLENTY = 500  # URLs in the frontier
_BUSY_TICK, _IDLE_TICK = 1.0, 0.1


class Session:
    def __init__(
        self,
        run: ActiveRun,
        crawler: Crawler,
        blocking: Blocking,
        parsers: ParserPool,
        parser_types: tuple[str, ...],
    ) -> None:
        self.run = run
        self._crawler = crawler
        self._blocking = blocking
        self._concurrency = crawler.settings.getint("CONCURRENT_REQUESTS") or 1000
        self.keeper = Keeper(run)
        self.jobs: dict[str, Job] = {}
        self._pump = Pump(run.frontier, run.plan, blocking, self._room, self._take, run.options.max_pages)
        self._leases = self._pump.leases
        self._fetcher = Fetcher(run, crawler, blocking, self._leases, parsers, parser_types)
        self.stages = Stages(
            run, blocking, self._leases, self._fetcher, parsers, self._leases.__len__, self._may_gather
        )
        self._triage: Batcher[Job] = Batcher(blocking, lambda jobs: triage(run, jobs))
        self._commit: Batcher[Job] = Batcher(blocking, Committer(run).commit, self._leases.__len__)
        self._work: set[asyncio.Task[None]] = set()
        self._leaving = asyncio.Event()
        self._grace = 0.0
        self._failure: BaseException | None = None
        self._done = 0
        self._history: deque[tuple[float, int]] = deque([(time.monotonic(), 0)], maxlen=6)

    def leave(self, grace: float) -> None:
        """Stops leasing. Downloads get `grace` seconds to end; what is left goes back to the queue."""
        if not self._leaving.is_set():
            self._grace, self._pump.leasing = grace, False
            self._leaving.set()

    async def serve(self) -> None:
        """Raises if a server stayed unreachable."""
        chores = [self._spawn(chore) for chore in (self._leases.keep_renewing(), self._keep(), self._beat())]
        pumping = self._spawn(self._pump.run())
        await self._leaving.wait()
        abort = asyncio.get_running_loop().call_later(self._grace, self._fetcher.abort)
        while self._work:
            await asyncio.wait(self._work)
        self._pump.stop()
        await asyncio.wait([pumping])
        abort.cancel()
        for chore in chores:
            chore.cancel()
        await asyncio.wait([*chores, *self._work])
        await self._fetcher.renderer.close()
        with contextlib.suppress(UnavailableError):
            if self.run.ended:
                await hand_on_articles(self.run, self._crawler, self._blocking)
            await self._blocking.once(self._sign_off)
        if self._failure:
            raise self._failure

    def _sign_off(self) -> None:
        sign_off(self.run.store, self.run.crawl)
        if self.run.ended:
            # A rebuild that was under way when the run ended may have put it back.
            release(self.run.backends, self.run.run.run_id)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def check(task: asyncio.Task[None]) -> None:
            self._work.discard(task)
            if not task.cancelled() and task.exception():
                self._failure = self._failure or task.exception()
                self.leave(0)

        task = asyncio.create_task(work)
        task.add_done_callback(check)
        return task

    def _room(self) -> int:
        engine = self._crawler.engine
        if self.run.run.paused or engine.paused or engine.needs_backout():
            return 0
        backlog = len(self._leases) - self._pump.in_flight
        # Scrapy's downloader is shared with the worker's other runs.
        downloading = max(self._pump.in_flight, len(engine.downloader.active))
        room = _BACKLOG - backlog
        # A worker that is this far behind loses nothing by waiting until it can lease a batch.
        return min(self._concurrency - downloading, room if room >= _BACKLOG // 8 else 0)

    def _may_gather(self) -> bool:
        """Whether pages may wait for those being downloaded: only while no one is waiting for their links."""
        return self._pump.in_flight > 0 and self.keeper.progress.pending > _PLENTY

    def _take(self, lease: Lease, turn: Turn) -> None:
        self._work.add(self._spawn(self._handle(Job(self.run, lease), turn)))

    async def _handle(self, job: Job, turn: Turn) -> None:
        try:
            if self.jobs.setdefault(job.id, job) is not job or self._leaving.is_set():
                job.give_back(_IDLE_TICK)
            else:
                await self._decide(job, turn)
            turn.end()
            if await self._leases.holds(job.lease):
                await self._commit(job)
                self._done += job.visit is not None
        except CrawlerError:
            raise
        except Exception:
            # Its lease will expire, which bounds its attempts. The other pages must go on.
            logger.exception("Cannot commit %s", job.entry.url)
        finally:
            turn.release()
            self._leases.remove(job.lease)
            if self.jobs.get(job.id) is job:
                del self.jobs[job.id]
            self._pump.wake()

    async def _decide(self, job: Job, turn: Turn) -> None:
        try:
            await self._triage(job)
            if not job.decided:
                await self._fetcher.fetch(job, turn)
        except CrawlerError:
            raise
        except Exception as error:
            logger.exception("Cannot fetch %s", job.entry.url)
            fault = Fault("internal", one_line(without_secrets(repr(error))), Blame.PAGE)
            job.fail(fault, self._fetcher.retries, of_host=False)

    async def _keep(self) -> None:
        while not self.run.ended:
            await self._blocking.call(self.keeper.tick)
            self._pump.wake()
            if self.run.joined and not self._leaving.is_set():
                self._work.add(self._spawn(hand_on_articles(self.run, self._crawler, self._blocking)))
            # A worker with nothing in hand may be at the end of the run, and someone is waiting for that.
            for _ in range(round(_BUSY_TICK / _IDLE_TICK)):
                await asyncio.sleep(0 if self.run.ended else _IDLE_TICK)
                if not self.jobs and self.keeper.progress.pending < 100:
                    break
        self.leave(0)

    async def _beat(self) -> None:
        run = self.run
        while True:
            now = time.monotonic()
            then, done_then = self._history[0]
            self._history.append((now, self._done))
            news = {
                "done": self._done,
                "rate": round((self._done - done_then) / max(now - then, 0.1), 1),
                "waiting": self._blocking.waiting,
                "frontier": self.keeper.frontier_identity,
                "frontier_at": run.frontier.location,
            }
            with contextlib.suppress(UnavailableError):
                await self._blocking.once(lambda: beat(run.store, run.crawl, **news))  # noqa: B023
            await asyncio.sleep(HEARTBEAT_SECONDS)
