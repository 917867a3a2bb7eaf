"""Gets each origin's robots.txt once for all workers, in the turn of the first lease that needs it."""

import asyncio
import json
import random
import threading
import time
from datetime import datetime

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from crawler import limits
from crawler.engine.blocking import Blocking
from crawler.engine.handler import TERMS, DownloadError, Terms
from crawler.model.entries import Entry
from crawler.model.urls import host_of
from crawler.policy.pacing import WAIT_CAP
from crawler.policy.retries import Blame, Fault, fault_of_status
from crawler.policy.robots import Robots, product_token, robots_text
from crawler.runs.active import ActiveRun
from crawler.visit.requests import Requests, header, is_redirect, location_of

_REDIRECTS = 5
_KNOWN_CHARACTERS, _CHARACTERS_AN_ORIGIN = 2**22, 200


class _Known:
    """Files with the time until which each serves. Parsed, one takes twenty times its text.

    Room is made at random: hosts come round in turn, so the file unused for longest is the next one needed.
    """

    def __init__(self) -> None:
        self._files: dict[str, tuple[Robots, float, int]] = {}
        self._origins: list[str] = []
        self._size = 0
        self._lock = threading.Lock()

    def get(self, origin: str) -> Robots | None:
        known = self._files.get(origin)
        return known[0] if known and known[1] > time.time() else None

    def put(self, origin: str, robots: Robots, until: float, text: str) -> None:
        size, origins = len(text) + _CHARACTERS_AN_ORIGIN, self._origins
        with self._lock:
            while origins and self._size + size > _KNOWN_CHARACTERS:
                at = random.randrange(len(origins))
                origins[at], origins[-1] = origins[-1], origins[at]
                self._size -= self._files.pop(origins.pop())[2]
            if old := self._files.get(origin):
                self._size -= old[2]
            else:
                origins.append(origin)
            self._files[origin] = robots, until, size
            self._size += size


class RobotsFiles:
    """A file serves until it is ROBOTS_SECONDS old, and only runs that had started when it was fetched."""

    def __init__(self, run: ActiveRun, crawler: Crawler, blocking: Blocking, requests: Requests) -> None:
        self._run = run
        self._crawler = crawler
        self._blocking = blocking
        self._requests = requests
        self._board = run.frontier.board
        self._seconds = run.backends.config.number("ROBOTS_SECONDS")
        self._not_before = datetime.fromisoformat(run.run.started_at or "").timestamp()
        self._known = _Known()
        self.downloads: list[Terms] = []

    def parse(self, origin: str, text: str) -> Robots:
        return Robots(text, product_token(self._requests.user_agent(host_of(origin))))

    async def get_or_claim(self, origin: str, token: str) -> Robots | bool:
        """The rules; else True if the caller is to fetch them, or False while another lease does."""
        return self._known.get(origin) or await self._blocking.call(self._look_up, origin, token)

    def _look_up(self, origin: str, token: str) -> Robots | bool:
        if robots := self._read(origin):
            return robots
        if not self.keep_claim(origin, token):
            return False
        # The last holder may have finished between the two calls.
        if robots := self._read(origin):
            self.release(origin, token)
        return robots or True

    def keep_claim(self, origin: str, token: str) -> bool:
        return self._board.claim(f"lock:robots:{origin}", token, self._run.plan.lease_seconds) == token

    def release(self, origin: str, token: str) -> None:
        self._board.remove(f"lock:robots:{origin}", token)

    def _read(self, origin: str) -> Robots | None:
        at, until, text = json.loads(self._board.get(f"robots:{origin}") or '[0, 0, ""]')
        robots = self.parse(origin, text)
        # A host with a very long Crawl-delay gives a run one turn, which must not go to robots.txt every time.
        if at < self._not_before and robots.crawl_delay <= WAIT_CAP:
            return None
        self._known.put(origin, robots, until, text)
        return robots

    def publish(self, origin: str, text: str, robots: Robots) -> None:
        at = max(time.time(), self._not_before)
        # A delay longer than the file's life would otherwise give every turn to robots.txt.
        life = max(self._seconds, 3 * robots.crawl_delay, 3 * self._run.plan.pace(host_of(origin))[0])
        self._board.put(f"robots:{origin}", json.dumps([at, at + life, text]), life)
        self._known.put(origin, robots, at + life, text)

    async def download(self, origin: str, gap: float) -> tuple[str | Fault, float | None]:
        """The file's text, empty where RFC 9309 says that all is allowed; or why that is unknown. And the latency."""
        url: str | None = f"{origin}/robots.txt"
        latency = None
        for hop in range(_REDIRECTS + 1):
            if url is None:
                break
            if hop and host_of(url) == host_of(origin):
                await asyncio.sleep(min(gap, 30))
            request = self._requests.build(Entry(url))
            terms: Terms = request.meta[TERMS]
            terms.truncate = limits.ROBOTS_BYTES + 1
            self.downloads.append(terms)
            try:
                response = await self._crawler.engine.download_async(request)
            except DownloadError as error:
                return "" if hop and error.fault.blame is Blame.FINAL else error.fault, latency
            except IgnoreRequest:
                return Fault("ignored", "a downloader middleware ignored the request for robots.txt"), latency
            finally:
                self.downloads.remove(terms)
            latency = terms.latency
            if 200 <= response.status < 300:
                return robots_text(response.body), latency
            if response.status >= 500 or response.status == 429:
                fault = fault_of_status(
                    response.status, header(response, "Retry-After"), header(response, "Date")
                )
                return Fault(
                    fault.reason, f"robots.txt answered {response.status}", Blame.HOST, fault.retry_after
                ), latency
            url = location_of(response, url) if is_redirect(response) else None
        return "", latency
