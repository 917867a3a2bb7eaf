"""Holds a lease to its origin's robots.txt, and spends its turn on that file where nobody has it yet."""

import asyncio
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from crawler.engine.blocking import Blocking
from crawler.model.urls import origin_of, split
from crawler.model.visits import Outcome
from crawler.net.robots import RobotsFiles
from crawler.policy.pacing import after_request
from crawler.policy.retries import Blame, Fault
from crawler.policy.robots import Robots
from crawler.runs.active import ActiveRun
from crawler.visit.requests import Requests

if TYPE_CHECKING:
    from crawler.visit.fetch import Fetch

_ROBOTS_WAIT_SECONDS = 0.1


class RobotsGate:
    def __init__(self, run: ActiveRun, crawler: Crawler, blocking: Blocking, requests: Requests) -> None:
        self._run = run
        self._blocking = blocking
        self._files = RobotsFiles(run, crawler, blocking, requests)

    def abort(self) -> None:
        for terms in self._files.downloads:
            terms.abort()

    async def obey(self, fetch: "Fetch") -> None:
        """Leaves the job undecided if its request can go out."""
        job, origin = fetch.job, origin_of(fetch.job.entry.url)
        robots = await self._files.get_or_claim(origin, job.lease.token)
        if robots is False:
            # Holding the turn a moment keeps the queue in order, and the workers from spinning.
            await asyncio.sleep(_ROBOTS_WAIT_SECONDS)
            job.give_back()
        elif robots is True:
            try:
                await self._fetch_robots(fetch, origin)
            finally:
                await self._blocking.call(self._files.release, origin, job.lease.token)
        else:
            self._apply(robots, fetch)

    async def _fetch_robots(self, fetch: "Fetch", origin: str) -> None:
        job, host = fetch.job, fetch.job.lease.host
        download = asyncio.ensure_future(
            self._files.download(origin, max(self._run.plan.pace(job.entry.host)[0], host.gap))
        )
        while not (await asyncio.wait([download], timeout=self._run.plan.lease_seconds / 3))[0]:
            await self._blocking.call(self._files.keep_claim, origin, job.lease.token)
        answer, latency = download.result()
        # Counted from its end, since it may have been several requests.
        fetch.turn.sent_at = time.monotonic()
        if isinstance(answer, Fault):
            # Until robots.txt can be read, nothing on the host may be fetched.
            fetch.fetcher.fail(
                fetch, answer if answer.blame is Blame.FINAL else replace(answer, blame=Blame.HOST), latency
            )
            return
        robots = await self._blocking.once(self._files.parse, origin, answer)
        # Its latency says little about the pages', so it only shows that the host was reached.
        pace = after_request(host, robots.crawl_delay, None, None)
        # Until the entry is back in its place in the queue, so that no later one overtakes it.
        fetch.turn.hold()
        fetch.turn.end(replace(pace, health="well", latency=host.latency or latency or 0.0))
        await self._blocking.call(self._files.publish, origin, answer, robots)
        job.give_back()

    def _apply(self, robots: Robots, fetch: "Fetch") -> None:
        job, options = fetch.job, self._run.options
        entry, fetch.crawl_delay, fetch.robots = job.entry, robots.crawl_delay, robots
        if robots.crawl_delay > max(job.lease.host.gap, self._run.plan.pace(entry.host)[0]):
            # The turn was granted before the frontier knew of the Crawl-delay.
            fetch.turn.end(after_request(job.lease.host, robots.crawl_delay, None, None))
            job.give_back()
            return
        if entry.type == "seed":
            is_root = any(split(url)[2:] == ("/", "") for url in [*entry.via, entry.url])
            if options.sitemaps == "on" or (options.sitemaps == "auto" and is_root and options.depth is None):
                job.sitemaps = robots.sitemaps(entry.url)
        if not robots.allows(entry.url):
            job.conclude(Outcome.SKIPPED, "robots", "robots.txt disallows it")
