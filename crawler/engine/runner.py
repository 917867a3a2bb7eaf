"""The lease runner: takes a run's leases as the worker has room, and follows each one to its commit."""

import asyncio
import contextvars
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, Generic, TypeVar

from crawler.engine.gate import Gate
from crawler.engine.pump import Pump, Turn
from crawler.engine.scheduler import Scheduler
from crawler.errors import CrawlerError
from crawler.frontier.base import Frontier
from crawler.frontier.values import Lease, Plan
from crawler.util.blocking import Batcher, Blocking
from crawler.util.redact import without_secrets

logger = logging.getLogger(__name__)

R = TypeVar("R")
Work = Coroutine[Any, Any, None]
_SECONDS_AFTER_FAILURE = 3.0


class LeaseRunner(Generic[R]):
    """`work` decides what becomes of a lease. `commit` blocks, makes a batch of those lasting, and settles them.

    Leasing stops while `backlog` leases have been downloaded but not committed.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        gate: Gate,
        frontier: Frontier,
        plan: Plan,
        blocking: Blocking,
        *,
        work: Callable[[Lease, Turn], Awaitable[R]],
        commit: Callable[[Sequence[R]], None],
        backlog: int,
        budget: int | None = None,
    ) -> None:
        self._scheduler = scheduler
        self._gate = gate
        self._work = work
        self._backlog = backlog
        self._concurrency = scheduler.crawler.settings.getint("CONCURRENT_REQUESTS") or 1000
        self.pump = Pump(frontier, plan, blocking, self._room, self._take, budget)
        self._commit: Batcher[R, None] = Batcher(blocking, commit, self.pump.leases.__len__)
        self.tasks: set[asyncio.Task[None]] = set()
        """The work that stopping waits for."""
        self._services: set[asyncio.Task[None]] = set()
        self._stopping = asyncio.Event()
        self._failure: BaseException | None = None
        self.is_paused = False

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    def spawn(self, work: Work) -> asyncio.Task[None]:
        """Starts work that stopping waits for."""
        return self._start(work, self.tasks)

    def serve(self, work: Work) -> asyncio.Task[None]:
        """Starts work that is cancelled once the last lease is settled."""
        return self._start(work, self._services)

    def stop(self, grace: float | None) -> None:
        """Stops leasing. Downloads get `grace` seconds to end, and those that are left go back to the queue."""
        self.pump.leasing = False
        self._stopping.set()
        if grace is not None:
            asyncio.get_running_loop().call_later(grace, self._gate.abort)

    async def run(self) -> None:
        """Returns after `stop`, when all work is through. If any work raises, it stops and raises that."""
        self.serve(self.pump.leases.keep_renewing())
        pumping = self.serve(self.pump.run())
        await self._stopping.wait()
        while self.tasks:
            await asyncio.wait(self.tasks)
        self.pump.stop()
        await asyncio.wait([pumping])
        while self.tasks:
            await asyncio.wait(self.tasks)
        if not self._failure:
            await asyncio.wait([self.spawn(self.pump.run()), self.spawn(self._gate.turns.close())])
        for service in (services := list(self._services)):
            service.cancel()
        await asyncio.gather(*services, return_exceptions=True)
        if self._failure:
            raise self._failure

    def _start(self, work: Work, group: set[asyncio.Task[None]]) -> asyncio.Task[None]:
        task = asyncio.get_running_loop().create_task(work, context=contextvars.Context())
        group.add(task)
        task.add_done_callback(group.discard)
        task.add_done_callback(self._check)
        return task

    def _check(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception() and self._failure is None:
            self._failure = task.exception()
            self.stop(0)
            # What cannot end now waits for the failed task. Its leases run out, as if the worker had been killed.
            asyncio.get_running_loop().call_later(_SECONDS_AFTER_FAILURE, self._cancel_tasks)

    def _cancel_tasks(self) -> None:
        for task in self.tasks:
            task.cancel()

    def _room(self) -> int:
        if self.is_paused or self._scheduler.is_full:
            return 0
        # Scrapy's downloader is shared with the worker's other runs.
        downloading = max(self.pump.in_flight, self._scheduler.downloading)
        room = self._backlog - (len(self.pump.leases) - self.pump.in_flight)
        # A worker that is this far behind loses nothing by waiting until it can lease a batch.
        return min(self._concurrency - downloading, room if room >= self._backlog // 8 else 0)

    def _take(self, lease: Lease, turn: Turn) -> None:
        self.spawn(self._follow(lease, turn))

    async def _follow(self, lease: Lease, turn: Turn) -> None:
        try:
            result = await self._work(lease, turn)
            self._gate.turns.withdraw(turn, may_have_sent=False)
            turn.end_if_unused()
            if await turn.is_leased():
                await self._commit(result)
        except CrawlerError:
            raise
        except Exception:
            # Its lease will expire, which bounds its attempts. The other pages must go on.
            logger.exception("Cannot commit %s", without_secrets(lease.entry.url))
        finally:
            turn.release()
            self.pump.leases.remove(lease)
            self.pump.wake()
