"""One worker's part in one run: from joining it until it ends, or the worker stops."""

import asyncio
import contextlib
import logging
import time
from collections import deque
from collections.abc import Sequence

from scrapy.utils.defer import ensure_awaitable

from crawler.engine import compat
from crawler.engine.gate import NotSentError
from crawler.engine.output import Output
from crawler.engine.pump import Turn
from crawler.engine.runner import LeaseRunner
from crawler.engine.scheduler import Scheduler
from crawler.errors import CrawlerError, UnavailableError
from crawler.frontier.values import Lease
from crawler.keeper.keeper import Keeper
from crawler.model.records import Record
from crawler.parser.pool import ParserPool
from crawler.policy.retries import Blame, Fault
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt, Result, Visited
from crawler.runs.heartbeats import HEARTBEAT_SECONDS, beat, sign_off
from crawler.runs.seed_loader import SeedLoader
from crawler.runs.submit import release
from crawler.util.blocking import Batcher, Blocking
from crawler.util.redact import one_line, without_secrets
from crawler.visit.commit import Committer
from crawler.visit.fetch import Fetcher
from crawler.visit.stages import Stages
from crawler.visit.triage import triage
from crawler.worker.downloads import gate_for
from crawler.worker.feeds import complete_feeds

logger = logging.getLogger(__name__)

_BACKLOG = 128
"""Downloaded pages that may wait for the parsers and the store before the worker stops leasing."""
_FOCUSED_BACKLOG = 4
"""A focused crawl that ran far ahead of its parsers would spend its budget before it knew the better links."""
_PLENTY = 500  # URLs in the frontier
_BUSY_TICK, _IDLE_TICK = 1.0, 0.1


class Session:
    def __init__(
        self,
        run: ActiveRun,
        scheduler: Scheduler,
        blocking: Blocking,
        parsers: ParserPool,
        parser_types: tuple[str, ...],
    ) -> None:
        self.run = run
        self._scheduler = scheduler
        self._blocking = blocking
        self._loop = asyncio.get_running_loop()
        self.keeper = Keeper(run, self._announce_from_thread)
        self.gate = gate_for(run, scheduler.crawler, blocking, parser_types)
        has_budget = run.options.max_pages or run.options.max_pages_per_host
        self.runner = LeaseRunner(
            scheduler,
            self.gate,
            run.frontier,
            run.plan,
            blocking,
            work=self._visit,
            commit=Committer(run).commit,
            backlog=_FOCUSED_BACKLOG if run.options.topic and has_budget else _BACKLOG,
            budget=run.options.max_pages,
        )
        self.runner.is_paused = run.run.paused
        stages = Stages(run, blocking, parsers, self.runner.pump.leases.__len__, self._may_gather)
        self._fetcher = Fetcher(run, scheduler, self.gate, blocking, parsers, stages)
        self._triage: Batcher[Lease, tuple[Attempt, Result | None]] = Batcher(
            blocking, lambda leases: triage(run, leases)
        )
        self._done = 0
        self._is_loading = False
        self._in_hand: set[str] = set()

    async def serve(self) -> None:
        """Raises if a server stayed unreachable."""
        self.runner.serve(self._keep())
        self.runner.serve(self._beat())
        try:
            await self.runner.run()
            if self.run.run.state == "finished" and not compat.is_closing(self._scheduler.crawler):
                await complete_feeds(self.run, self._scheduler, self._blocking)
        finally:
            await self._fetcher.renderer.close()
            with contextlib.suppress(UnavailableError):
                await self._blocking.once(self._sign_off)

    def load_seeds(self, loader: SeedLoader) -> None:
        self._is_loading = True

        async def load() -> None:
            while not self.runner.is_stopping and await self._blocking.call(loader.step):
                self.runner.pump.wake()

        self.runner.spawn(load())

    def _sign_off(self) -> None:
        sign_off(self.run.store, self.run.crawl)
        if self.run.ended:
            # A rebuild that was under way when the run ended may have put it back.
            release(self.run.backends, self.run.run.run_id)

    def _may_gather(self) -> bool:
        """Whether pages may wait for those being downloaded: only while no one is waiting for their links."""
        return self.runner.pump.in_flight > 0 and self.keeper.progress.pending > _PLENTY

    async def _visit(self, lease: Lease, turn: Turn) -> tuple[Attempt, Result]:
        attempt, key = Attempt(self.run, lease), lease.entry.key
        if key in self._in_hand or self.runner.is_stopping:
            return attempt, attempt.given_back(_IDLE_TICK)
        # The key stays in hand until the commit, which is the end of this lease's task.
        self._in_hand.add(key)
        if task := asyncio.current_task():
            task.add_done_callback(lambda _: self._in_hand.discard(key))
        try:
            attempt, result = await self._triage(lease)
            result = result or await self._fetcher.fetch(attempt, turn)
        except CrawlerError:
            raise
        except Exception as error:
            logger.exception("Cannot fetch %s", without_secrets(lease.entry.url))
            fault = Fault("internal", one_line(without_secrets(repr(error))), Blame.PAGE)
            result = attempt.failed(fault, of_host=False)
        self._done += isinstance(result, Visited)
        return attempt, result

    def _announce_from_thread(self, records: Sequence[tuple[Record, bool]]) -> bool:
        announcing = asyncio.run_coroutine_threadsafe(self._announce(records), self._loop)
        while self._loop.is_running():
            with contextlib.suppress(TimeoutError):
                return announcing.result(1)
        return False

    async def _announce(self, records: Sequence[tuple[Record, bool]]) -> bool:
        """Hands on the records that the keeper has written: joined articles, believed pages and gone ones."""
        try:
            with self._scheduler.kept_open():
                for record, is_processed in records:
                    if record["change"] == "gone":
                        await self._announce_gone(record)
                        continue
                    with (output := Output(self.gate)).as_current():
                        await compat.process_item(
                            self._scheduler.crawler, record, "StorePipeline" if is_processed else None
                        )
                    if output.cut_short:
                        return False
                    if self.run.handled_here is not None:
                        self.run.handled_here.add(record["id"])
                    if output.item_error:
                        self.run.say(f"A pipeline failed on {record['url']}, which is stored all the same.")
                self._scheduler.feeds.flush()
        except NotSentError:
            return False
        return True

    async def _announce_gone(self, record: Record) -> None:
        for pipeline in compat.pipelines(self._scheduler.crawler):
            if process_gone := getattr(pipeline, "process_gone", None):
                try:
                    with Output(self.gate).as_current():
                        await ensure_awaitable(process_gone(record))
                except NotSentError:
                    raise
                except Exception:
                    logger.exception("%s.process_gone failed on %s", type(pipeline).__name__, record["url"])

    async def _keep(self) -> None:
        while not self.run.ended:
            await self._blocking.call(self.keeper.tick)
            self.runner.is_paused = self.run.run.paused
            self.runner.pump.wake()
            # A worker with nothing in hand may be at the end of the run, and someone is waiting for that.
            for _ in range(round(_BUSY_TICK / _IDLE_TICK)):
                await asyncio.sleep(0 if self.run.ended else _IDLE_TICK)
                self.runner.is_paused = self.run.run.paused
                if not self._in_hand and self.keeper.progress.pending < 100:
                    break
        self.runner.stop(0)

    async def _beat(self) -> None:
        run, history = self.run, deque([(time.monotonic(), 0)], maxlen=6)
        while True:
            now, (then, done_then) = time.monotonic(), history[0]
            history.append((now, self._done))
            news = {
                "done": self._done,
                "rate": round((self._done - done_then) / max(now - then, 0.1), 1),
                "is_loading": self._is_loading,
                "waiting": self._blocking.waiting,
                "frontier": self.keeper.frontier_identity,
                "frontier_at": run.frontier.location,
            }
            with contextlib.suppress(UnavailableError):
                await self._blocking.once(lambda: beat(run.store, run.crawl, **news))  # noqa: B023
            await asyncio.sleep(HEARTBEAT_SECONDS)
