"""Sends leased requests, and settles each lease when its job is through."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from crawler.addon.jobs import Job
from crawler.addon.turns import Grant
from crawler.engine.blocking import Batcher
from crawler.engine.pump import Pump, Turn
from crawler.errors import CrawlerError
from crawler.frontier.values import Lease, Settlement
from crawler.model.entries import Entry
from crawler.policy.retries import MAX_EXPIRIES, Blame, Fault, next_try
from crawler.util.redact import one_line, without_secrets

if TYPE_CHECKING:
    from crawler.addon.worker import Worker

logger = logging.getLogger(__name__)

_MOST_HELD = 1000
_ITEM_ERROR = Fault("item_error", "an item pipeline or a feed failed", Blame.PAGE)


class Leasing:
    def __init__(self, worker: "Worker") -> None:
        self._worker = worker
        self._concurrency = worker.crawler.settings.getint("CONCURRENT_REQUESTS") or _MOST_HELD
        self._retries = worker.crawler.settings.getint("RETRY_TIMES")
        self._settle = Batcher(worker.blocking, self._settle_all)
        self._working: dict[str, Lease] = {}
        self.pump = Pump(worker.run.frontier, worker.run.plan, worker.blocking, self._room, self._take)

    def _room(self) -> int:
        engine = self._worker.crawler.engine
        if engine.paused or engine.needs_backout() or len(self.pump.leases) >= _MOST_HELD + self._concurrency:
            return 0
        sending = len(engine.downloader.active) + self._worker.scheduler.unsent
        return self._concurrency - max(sending, self.pump.in_flight)

    def _take(self, lease: Lease, turn: Turn) -> None:
        key = lease.entry.key
        if lease.expired and key in self._working:
            # The job has outlived its lease but is still going on here.
            self.pump.leases.remove(self._working[key])
            self._working[key] = lease
        else:
            self._worker.spawn(self._work(lease, turn) if lease.has_turn else self._take_over(lease))

    async def _take_over(self, lease: Lease) -> None:
        again: Entry | None = lease.entry.but(expiries=lease.entry.expiries + 1)
        if lease.entry.expiries >= MAX_EXPIRIES:
            again = self._give_up(lease.entry, f"{MAX_EXPIRIES + 1} workers stopped while they had it")
        await self._finish(Settlement(lease, again), self._worker.run.identity.epoch)

    async def _work(self, lease: Lease, turn: Turn) -> None:
        worker, entry = self._worker, lease.entry
        self._working[entry.key] = lease
        if worker.run.is_over:
            await worker.blocking.call(worker.run.look)
        job = Job(worker.run.identity.epoch)
        try:
            request = worker.packer.unpack(entry)
        except CrawlerError as error:
            worker.give_up(str(error))
            job.cut_short = True
            turn.end()
        else:
            worker.crawler.stats.inc_value("scheduler/dequeued")
            await worker.cookies.pull(request)
            if await self.pump.leases.holds(lease):
                await worker.send(request, job, Grant(lease, turn, request))
            else:
                job.cut_short = True
                turn.end()
        await job.through(worker.outbox)
        await worker.cookies.push()
        again, delay = None, 0.0
        if job.cut_short:
            again = entry
        elif job.lost_an_item:
            again, delay = next_try(entry, _ITEM_ERROR, 0, self._retries) or (
                self._give_up(entry, _ITEM_ERROR.detail),
                0.0,
            )
        if again:
            worker.local_keys.difference_update(job.local_keys)
        newest = self._working.pop(entry.key, lease)
        if newest.expired:
            self.pump.leases.remove(lease)
            lease = newest
        await self._finish(Settlement(lease, again, delay), job.epoch)

    def _give_up(self, entry: Entry, why: str) -> Entry | None:
        logger.error("Gave up %s: %s.", one_line(without_secrets(entry.request["values"]["url"])), why)
        self._worker.crawler.stats.inc_value("scheduler/given_up")
        return None

    async def _finish(self, settlement: Settlement, epoch: str) -> None:
        await self._settle((settlement, epoch))
        self.pump.leases.remove(settlement.lease)
        self.pump.wake()

    def _settle_all(self, batch: Sequence[tuple[Settlement, str]]) -> None:
        run = self._worker.run
        run.look()
        # After a restart, Redis may hold the lease but not the requests that came of it.
        settlements = [
            one if epoch == run.identity.epoch else one._replace(again=one.again or one.lease.entry)
            for one, epoch in batch
        ]
        run.frontier.settle(run.plan, settlements)
