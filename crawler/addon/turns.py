"""Lets no download leave without its host's turn.

A leased request brings one. Others (robots.txt, media files, requests that stay in this process) take a turn
that is waiting to be used, or ask through a small run of this worker's own: turns are common to all runs.
"""

import asyncio
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, replace

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.addon.requests import origin
from crawler.addon.run import SharedRun, token
from crawler.engine.blocking import Blocking
from crawler.engine.pump import Pump, Turn
from crawler.frontier.values import Lease, Offer, RunLostError, Settlement
from crawler.model.entries import Entry
from crawler.model.urls import host_of
from crawler.policy.pacing import Pace, after_request
from crawler.policy.retries import fault_of_status

_UNUSED_SECONDS = 2.0
# Scrapy does not tell when a request is on the wire: by the response's headers, or once it had time to connect.
_CONNECT_SECONDS = 0.25


@dataclass(eq=False)
class Grant:
    lease: Lease
    turn: Turn
    request: Request | None = None
    """None for a turn that came without one."""


class Turns:
    def __init__(self, crawler: Crawler, run: SharedRun, blocking: Blocking) -> None:
        self._frontier = run.frontier
        self._plan = replace(run.plan, run=run.note("turns", token()))
        self._blocking = blocking
        self._unused: dict[str, list[Grant]] = defaultdict(list)
        self._waiting: dict[str, deque[asyncio.Future[Grant]]] = defaultdict(deque)
        self._sending: dict[Request, Turn] = {}
        self._asked: set[str] = set()
        self._spent: list[Lease] = []
        self._opened = False
        self._abandoned = False
        self._woken = asyncio.Event()
        self.pump = Pump(self._frontier, self._plan, blocking, lambda: len(self._asked), self._take)
        self.pump.leasing = False
        handlers = crawler.engine.downloader.handlers
        self._download = handlers.download_request_async
        handlers.download_request_async = self._download_in_turn  # type: ignore[method-assign]
        crawler.signals.connect(self._sent, signals.headers_received)

    def add(self, grant: Grant) -> None:
        host = grant.lease.entry.host
        while waiting := self._waiting.get(host):
            future = waiting.popleft()
            if not waiting:
                del self._waiting[host]
            if not future.done():
                future.set_result(grant)
                return
        if grant.request is None:
            self._end(grant)
        else:
            self._unused[host].append(grant)
            asyncio.get_running_loop().call_later(_UNUSED_SECONDS, self.withdraw, grant)

    def withdraw(self, grant: Grant) -> None:
        """Gives the turn back, if no download has used it."""
        if self._remove(grant):
            self._end(grant)

    def _remove(self, grant: Grant) -> bool:
        host = grant.lease.entry.host
        if found := grant in self._unused.get(host, ()):
            self._unused[host].remove(grant)
            if not self._unused[host]:
                del self._unused[host]
        return found

    def _end(self, grant: Grant, pace: Pace | None = None) -> None:
        grant.turn.end(pace)
        if grant.request is None:
            self._spent.append(grant.lease)
            self._woken.set()

    def _sent(self, request: Request) -> None:
        if turn := self._sending.pop(request, None):
            turn.sent()

    async def _download_in_turn(self, request: Request) -> Response:
        if (site := origin(request)) is None:
            return await self._download(request)
        host, loop = host_of(site), asyncio.get_running_loop()
        if self._abandoned:
            raise IgnoreRequest("the worker is stopping")
        if unused := self._unused.get(host):
            grant = next((grant for grant in unused if grant.request is request), unused[0])
            self._remove(grant)
        else:
            self._waiting[host].append(future := loop.create_future())
            self._woken.set()
            grant = await future
        self._sending[request] = grant.turn
        # From the next pass of the loop, since Scrapy loads a handler on first use.
        loop.call_soon(loop.call_later, _CONNECT_SECONDS, self._sent, request)
        pace = None
        try:
            response = await self._download(request)
            pace = _pace_after(grant.lease, request, response)
            return response
        finally:
            self._sent(request)
            self._end(grant, pace)

    def _take(self, lease: Lease, turn: Turn) -> None:
        self._asked.discard(lease.entry.host)
        self._woken.set()
        (self.add if lease.has_turn else self._end)(Grant(lease, turn))

    async def keep_asking(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), 1)
            self._woken.clear()
            spent, self._spent = self._spent, []
            if spent or self._waiting:
                hosts = self._waiting.keys() - self._asked
                self._asked |= hosts
                if not await self._blocking.call(self._ask, spent, hosts):
                    self._asked.clear()
                    self._woken.set()
                for lease in spent:
                    self.pump.leases.remove(lease)
            self.pump.leasing = bool(self._waiting)
            self.pump.wake()

    def _ask(self, spent: list[Lease], hosts: set[str]) -> bool:
        """False if the run had to be begun, and so holds none of what was asked."""
        frontier, plan = self._frontier, self._plan
        with suppress(RunLostError):
            if frontier.progress(plan).ready:
                frontier.settle(plan, [Settlement(lease) for lease in spent])
                entries = (Entry(f"http://{host}/{token()}", request={"key": ""}) for host in hosts)
                frontier.offer(plan, [Offer(entry, force=True) for entry in entries])
                return True
        # The note lets the run's end clear up after a worker that was killed.
        frontier.board.put(plan.run, "open")
        self._opened = True
        frontier.seal(plan, frontier.begin(plan))
        return False

    def close(self) -> None:
        """Blocks."""
        if self._opened:
            self._frontier.drop(self._plan.run)
            self._frontier.board.remove(self._plan.run)

    def abandon(self) -> None:
        """The frontier is gone for good: downloads that wait for a turn fail, so that the engine can close."""
        self._abandoned = True
        for waiting in self._waiting.values():
            for future in waiting:
                if not future.done():
                    future.set_exception(IgnoreRequest("the worker is stopping"))


def _pace_after(lease: Lease, request: Request, response: Response) -> Pace:
    retry_after, date = (
        (response.headers.get(name) or b"").decode("latin-1") for name in ("Retry-After", "Date")
    )
    fault = fault_of_status(response.status, retry_after, date)
    # Any other failure is for Scrapy's retry middleware: backing off as well would hold a run open for a dead host.
    latency = request.meta.get("download_latency")
    return after_request(lease.host, 0.0, latency, fault if fault.retry_after else None)
