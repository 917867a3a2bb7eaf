"""Watches the shared run: whether it has drained, has to be started again, or waits in vain."""

import asyncio
import logging
import time
from typing import TYPE_CHECKING

from crawler.addon.run import token
from crawler.engine import compat
from crawler.frontier.values import Progress
from crawler.policy.pacing import WAIT_CAP

if TYPE_CHECKING:
    from crawler.addon.worker import Worker

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.2
_STARTING_SECONDS = 3


class Monitor:
    def __init__(self, worker: "Worker") -> None:
        self._worker = worker
        self._run = worker.run
        self._patience = worker.config.number("HOST_PATIENCE_SECONDS")
        self._name = token()
        self._start: asyncio.Task[None] | None = None
        self._restarts = self._losses = 0
        self._counts = (-1, -1, -1)
        self._told = False
        self._moved_at = time.monotonic()

    async def run(self) -> None:
        worker, run = self._worker, self._run
        while True:
            if self._start is None or run.restarts != self._restarts:
                self._start_again()
            taken, starting = worker.outbox.taken, not (self._start and self._start.done())
            progress, anyone_starting = await worker.blocking.call(self._look, starting)
            counts, before = (progress.admitted, progress.retired, taken), self._counts
            self._counts = counts
            # Two identical sweeps, since shards are not read at one instant.
            still = counts == before and taken == worker.outbox.taken and run.restarts == self._restarts
            run.is_drained = still and not (progress.pending or anyone_starting or worker.is_busy)
            if worker.is_idle and not self._told:
                compat.wake_engine(worker.crawler)
            self._told = worker.is_idle
            if not still or progress.leased:
                self._moved_at = time.monotonic()
            elif progress.pending and not worker.inbox and time.monotonic() - self._moved_at > self._patience:
                await self._leave_if_refused()
            await asyncio.sleep(_POLL_SECONDS)

    def _look(self, starting: bool) -> tuple[Progress, bool]:
        """While any worker is still in `start()`, an empty frontier is not the end."""
        board, note = self._run.frontier.board, f"{self._run.plan.run}:starting"
        if starting:
            board.put(note, self._name, _STARTING_SECONDS)
        elif (holder := board.get(note)) == self._name:
            board.remove(note, holder)
        else:
            starting = holder is not None
        return self._run.look(), starting

    def _start_again(self) -> None:
        worker, run = self._worker, self._run
        where = run.frontier.location
        if run.losses != self._losses and worker.inbox:
            worker.failed = True
            logger.error(
                "The frontier at %s came back empty. The start URLs that were taken from Redis, and the requests"
                " that came of them, are gone: push them again. This worker goes on, and will exit with 1.",
                where,
            )
        elif run.losses != self._losses:
            logger.warning(
                "The frontier at %s came back empty: starting again from the start requests.", where
            )
        elif self._start:
            logger.warning("The frontier at %s has restarted: going on from what it kept.", where)
        self._restarts, self._losses, run.is_drained = run.restarts, run.losses, False
        worker.local_keys.clear()
        if self._start:
            self._start.cancel()
        worker.sources.append(start := worker.runner.serve(worker.start.run()))
        self._start = start

    async def _leave_if_refused(self) -> None:
        self._moved_at = time.monotonic()
        hosts = await self._worker.blocking.call(self._run.frontier.hosts, self._run.plan)
        if hosts and all(host.state.asked > WAIT_CAP for host in hosts):
            self._worker.give_up(
                f"{hosts[0].host} asks for a wait of {hosts[0].state.asked:.0f} s, and the cap is {WAIT_CAP:.0f} s."
                f" {sum(host.pending for host in hosts)} requests stay queued for the next start",
                "host_unavailable",
            )
