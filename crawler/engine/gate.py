"""The gate between Scrapy's last downloader middleware and its download handler.

No download of any spider passes without its host's turn, whichever handler sends it and whoever asked for it.
"""

import asyncio
import time
from dataclasses import dataclass, field

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.engine.compat import Download
from crawler.engine.messages import fault_of_error, plain_response
from crawler.engine.output import CURRENT
from crawler.engine.pump import Turn
from crawler.engine.turns import Turns
from crawler.errors import CrawlerError
from crawler.model.urls import host_of, resolve
from crawler.net.guard import PRIVATE
from crawler.net.jar import Jar
from crawler.net.messages import DownloadError, Terms
from crawler.policy.pacing import WAIT_CAP, after_request
from crawler.policy.retries import Blame, Fault

TICKET = "_siftnet_ticket"
"""The key in a request's meta."""
# Other handlers do not tell when a request is on the wire. It is by the response's headers, or after this long.
_CONNECT_SECONDS = 0.25
_NO_TURN = Fault("no_turn", f"its host gave no turn within {WAIT_CAP:.0f} s", Blame.HOST)


class NotSentError(Exception):
    """The worker is stopping, and has not sent the request or not waited for its answer."""


@dataclass(eq=False)
class Ticket:
    """What the gate knows of one request. A middleware's copy of the request has the same ticket."""

    gate: "Gate"
    url: str
    turn: Turn | None = None
    """The turn to use, if it is still open."""
    terms: Terms | None = None
    """None leaves the limits to Scrapy's settings."""
    jar: Jar | None = None
    crawl_delay: float | None = None
    """None if the sender has not read robots.txt."""
    is_first_try: bool = True
    counts_failures: bool = False
    """Whether a failure makes the host wait. Retry-After always does."""
    is_aborted: bool = False
    _deadlines: set[asyncio.Timeout] = field(default_factory=set)

    def abort(self) -> None:
        self.is_aborted = True
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)


class Gate:
    """One run's. The add-on uses it as it is, and `GuardedGate` adds the rules of a `site` crawl."""

    def __init__(self, crawler: Crawler, turns: Turns) -> None:
        self.turns = turns
        self.is_aborted = False
        self._tickets: list[Ticket] = []
        self._unreported: dict[Request, Turn] = {}
        crawler.signals.connect(self._report_sent, signals.headers_received)

    def abort(self) -> None:
        """Ends the downloads that are under way, and refuses all later ones."""
        self.is_aborted = True
        for ticket in self._tickets:
            ticket.abort()

    async def download(self, request: Request, handler: Download) -> Response:
        if (url := resolve(request.url)) is None:
            return await handler(request)
        try:
            ticket = await self._admit(request)
            return await self._download(request, host_of(url), ticket, handler)
        except (NotSentError, CrawlerError):
            if output := CURRENT.get():
                output.cut_short = True
            raise

    async def _admit(self, request: Request) -> Ticket:
        ticket: Ticket = request.meta.get(TICKET) or Ticket(self, request.url, crawl_delay=0.0)
        return ticket

    async def _download(self, request: Request, host: str, ticket: Ticket, handler: Download) -> Response:
        if self.is_aborted or ticket.is_aborted:
            raise NotSentError
        terms, deadline = ticket.terms, asyncio.timeout(None)
        turn: Turn | None = None
        fault: Fault | None = None
        latency: float | None = None
        self._tickets.append(ticket)
        try:
            async with deadline:
                ticket._deadlines.add(deadline)
                # Bounded, since two leases that hold their turns may each wait for the other's host.
                async with asyncio.timeout(WAIT_CAP if terms else None):
                    turn = await self.turns.take(host, ticket.turn)
                began = time.monotonic()
                response = await self._send(request, ticket, turn, handler)
            latency = request.meta.get("download_latency", time.monotonic() - began)
            fault = plain_response(response).fault if response.status >= 400 else None
            return response
        except Exception as error:
            if ticket.is_aborted:
                raise NotSentError from None
            if turn is None and isinstance(error, TimeoutError):
                raise DownloadError(_NO_TURN) from None
            fault = fault_of_error(error)
            raise
        finally:
            ticket._deadlines.discard(deadline)
            self._tickets.remove(ticket)
            self._report_sent(request)
            if turn:
                _end(turn, ticket, latency, fault)

    async def _send(self, request: Request, ticket: Ticket, turn: Turn, handler: Download) -> Response:
        self._unreported[request], loop = turn, asyncio.get_running_loop()
        # From the next pass of the loop, since Scrapy loads a handler on first use.
        loop.call_soon(loop.call_later, _CONNECT_SECONDS, self._report_sent, request)
        return await handler(request)

    def _report_sent(self, request: Request) -> None:
        if turn := self._unreported.pop(request, None):
            turn.sent()


def _end(turn: Turn, ticket: Ticket, latency: float | None, fault: Fault | None) -> None:
    if fault and not (ticket.counts_failures or fault.retry_after):
        fault = None
    if fault is PRIVATE or (fault is None and latency is None):
        turn.end()
    else:
        turn.end(after_request(turn.lease.host, ticket.crawl_delay, latency, fault, ticket.is_first_try))
