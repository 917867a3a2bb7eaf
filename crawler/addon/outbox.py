"""Requests on their way from Scrapy's synchronous scheduler to the frontier."""

import asyncio
from collections.abc import Callable

from scrapy.statscollectors import StatsCollector

from crawler.addon.cookies import ScrapyJars
from crawler.addon.run import SharedRun
from crawler.frontier.values import Offer
from crawler.util.blocking import Blocking
from crawler.util.recent import Recent

_REMEMBERED = 100_000


class Outbox:
    def __init__(
        self, run: SharedRun, blocking: Blocking, cookies: ScrapyJars, stats: StatsCollector
    ) -> None:
        self._run = run
        self._blocking = blocking
        self._cookies = cookies
        self._stats = stats
        self._offers: list[Offer] = []
        self._offered: Recent[str, str] = Recent(_REMEMBERED)
        self._changed = asyncio.Condition()
        self._filled = asyncio.Event()
        self.taken = 0
        """How many offers were ever put."""
        self._delivered = 0

    def __len__(self) -> int:
        return self.taken - self._delivered

    def knows(self, key: str) -> bool:
        """Whether this worker has offered the key since the frontier could last have lost it."""
        return self._offered.get(key) == self._run.identity.epoch

    def put(self, offer: Offer) -> None:
        if not offer.force:
            self._offered[offer.entry.key] = self._run.identity.epoch
        self._offers.append(offer)
        self.taken += 1
        self._filled.set()

    async def delivered(self, count: int) -> None:
        """Waits until the first `count` offers are in the frontier."""
        async with self._changed:
            await self._changed.wait_for(lambda: self._delivered >= count)

    async def deliver(self, on_admitted: Callable[[], None]) -> None:
        while True:
            await self._filled.wait()
            self._filled.clear()
            offers, self._offers = self._offers, []
            # First, since the worker that takes a request needs the cookies that its parent was given.
            await self._cookies.push()
            admitted = await self._blocking.call(self._run.offer, offers)
            self._stats.inc_value("scheduler/enqueued", admitted)
            self._stats.inc_value("dupefilter/filtered", len(offers) - admitted)
            self._delivered += len(offers)
            on_admitted()
            async with self._changed:
                self._changed.notify_all()
