"""Makes a page's requests for it. The browser has no network, so the crawl's own rules cover all that it asks for."""

import asyncio
import re
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler import limits
from crawler.config.options import HARMLESS_HEADERS
from crawler.engine.handler import TERMS, DownloadError, Terms
from crawler.engine.pump import Turn
from crawler.html.shells import TRACKER
from crawler.model.entries import Entry
from crawler.model.sites import site_of
from crawler.model.urls import host_of, origin_of, resolve, split, take_credentials
from crawler.net.connections import PRIVATE
from crawler.policy.login_urls import looks_like_login
from crawler.policy.retries import Blame, Fault, fault_of_status
from crawler.policy.robots import Robots
from crawler.visit.jobs import Job
from crawler.visit.requests import Requests, header, is_redirect, location_of

_FILES, _DATA = ("script", "stylesheet"), ("xhr", "fetch")
_MOST_REQUESTS = 500
_CACHE_BYTES = 64 * 2**20
_OTHER_HOSTS_AT_ONCE = 4
# A request that stays open this long, or is made this often, is a poll that would never let the page settle.
_LONG_POLL_SECONDS, _POLLS = 10.0, 5
_NOT_FORWARDED = re.compile(
    r"host|connection|cookie|user-agent|accept-(?:encoding|language)|sec-ch-.*|proxy-.*|if-.*|:.*"
    r"|content-(?:length|encoding)|transfer-encoding"
)
_MAX_AGE = re.compile(r"max-age=[1-9]")


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class Cache:
    """Scripts and styles, which every page of a site asks for again."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, str], Answer] = {}
        self._size = 0

    def get(self, key: tuple[str, str]) -> Answer | None:
        return self._answers.get(key)

    def put(self, key: tuple[str, str], answer: Answer) -> None:
        if self._answers.setdefault(key, answer) is answer:
            self._size += len(answer.body) + 1000
        while self._size > _CACHE_BYTES:
            self._size -= len(self._answers.pop(next(iter(self._answers))).body) + 1000


class Relay:
    """Requests to the page's own host go one at a time, in the page's turn, and keep the host's delay."""

    def __init__(
        self, job: Job, turn: Turn, robots: Robots | None, crawler: Crawler, requests: Requests, cache: Cache
    ) -> None:
        self._job, self._turn, self._robots = job, turn, robots
        self._crawler, self._requests, self._cache = crawler, requests, cache
        self._host, self.origin = job.entry.host, origin_of(job.entry.url)
        self._terms: Terms = requests.build(Entry(job.entry.url)).meta[TERMS]
        self._slots = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(_OTHER_HOSTS_AT_ONCE))
        self._slots[self._host] = asyncio.Semaphore(1)
        self._open: set[Terms] = set()
        self._asked = Counter[tuple[str, bytes | None]]()
        self._awaited: dict[object, float | None] = {}
        self._closed = asyncio.Event()
        self.most_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE") or 2**40
        self.timeout = self._terms.timeout
        self.paced = 0.0
        """Seconds spent keeping the delay, which the time-out does not count."""
        self.fault: Fault | None = None
        """A failure of the page's own site that may pass."""
        self.warnings: dict[str, str] = {}
        self.was_refused = False
        """Whether the page's own site answered a script with 401."""
        self.met_login_page = False

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    @property
    def busy(self) -> bool:
        now = time.monotonic()
        return any(sent is None or now - sent < _LONG_POLL_SECONDS for sent in self._awaited.values())

    def close(self) -> None:
        self._closed.set()
        for terms in self._open:
            terms.abort()

    async def answer(
        self, kind: str, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> Answer | None:
        """`kind` is the browser's resource type. None refuses the request."""
        is_wanted = kind in (*_FILES, *_DATA, "other") if method in ("GET", "HEAD") else kind in _DATA
        if not is_wanted or method not in ("GET", "HEAD", "POST") or "prefetch" in str(list(headers)):
            return None
        key = self._host, url
        if method == "GET" and (cached := self._cache.get(key)):
            return cached
        polled = re.sub(r"\d{10,}|0\.\d+", "", url), body
        self._asked[polled] += 1
        if self._asked[polled] > _POLLS:
            return None
        if self._asked.total() > _MOST_REQUESTS:
            self.warnings["many"] = f"its scripts' requests past the limit of {_MOST_REQUESTS} were not sent"
            return None
        ticket = object()
        try:
            answer = await self._follow(ticket, kind, method, url, headers, body)
        finally:
            self._awaited.pop(ticket, None)
        if answer and answer.status == 200 and method == "GET" and "set-cookie" not in answer.headers:
            control = answer.headers.get("cache-control", "")
            if "no-store" not in control and (kind in _FILES or _MAX_AGE.search(control)):
                self._cache.put(key, answer)
        return answer

    async def _follow(
        self,
        ticket: object,
        kind: str,
        method: str,
        first: str,
        headers: Mapping[str, str],
        body: bytes | None,
    ) -> Answer | None:
        """Follows redirects itself: the browser would not show it the next hop."""
        url = resolve(first)
        for _ in range(limits.REDIRECT_HOPS):
            if url is None or (request := self.build(method, url, headers, body)) is None:
                return None
            try:
                response = await self._send(ticket, request)
            except DownloadError as error:
                self.note(request.url, error.fault)
                return None
            except IgnoreRequest:
                return None
            if self._is_own(url):
                self._requests.take_cookies(url, response)
            if not is_redirect(response):
                break
            if response.status not in (307, 308):
                method, body = "GET", None
            url = location_of(response, url)
            if url and origin_of(url) != origin_of(first):
                headers = {name: headers[name] for name in ("accept", "origin") if name in headers}
        else:
            return None
        if kind in _DATA and self._is_own(first):
            self.was_refused |= response.status == 401
            self.met_login_page |= looks_like_login(url) and not looks_like_login(first)
        if response.status >= 400:
            self.note(url, fault_of_status(response.status, header(response, "Retry-After")))
        if len(response.body) > self.most_bytes:
            self.warnings["large"] = f"{_shown(url)} is larger than {self.most_bytes / 2**20:g} MiB"
            return None
        sent = {
            name.decode("latin-1").lower(): ("\n" if name == b"Set-Cookie" else ", ").join(
                value.decode("latin-1") for value in values
            )
            for name, values in response.headers.items()
        }
        if origin_of(url) != origin_of(first):
            sent.pop("set-cookie", None)
        # Playwright would add the header that is missing, and so let the page read what a browser keeps from it.
        is_foreign = origin_of(url) != self.origin
        if kind in _DATA and is_foreign and "access-control-allow-origin" not in sent:
            return None
        return Answer(response.status, _forwarded(sent), response.body)

    def _is_own(self, url: str) -> bool:
        return site_of(host_of(url)) == site_of(self._host)

    def build(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> Request | None:
        """The request as the crawl would send it, or None where a rule forbids it."""
        url, run = take_credentials(url)[0], self._job.run
        if run.scope.ends_session(url):
            return None
        if self.closed or (TRACKER.search(url.partition("?")[0]) and host_of(url) != self._host):
            return None
        if self._robots and origin_of(url) == self.origin and not self._robots.allows(url):
            self.warnings.setdefault(
                "robots", f"robots.txt disallows {_shown(url)}, which its scripts ask for"
            )
            return None
        request = self._requests.build(Entry(url, request={"method": method, "body": body}))
        terms: Terms = request.meta[TERMS]
        terms.truncate = self.most_bytes + 1
        # A stranger's page gets neither into the seeds' network nor the use of their credentials.
        terms.may_be_private &= self._terms.may_be_private
        if not (self._is_own(url) or (run.scope.trusts(self._host) and run.options.site_entry(host_of(url)))):
            for name in [name for name in request.headers if name.decode().lower() not in HARMLESS_HEADERS]:
                del request.headers[name]
        request.headers.update(_forwarded(headers))
        ours = (request.headers.get("Cookie") or b"").decode("utf-8", "replace")
        pairs = f"{ours}; {headers.get('cookie', '')}".split("; ")
        if cookies := {pair.partition("=")[0]: pair for pair in pairs if pair}:
            request.headers["Cookie"] = "; ".join(cookies.values())
        return request

    @asynccontextmanager
    async def slot(self, host: str) -> AsyncIterator[None]:
        """The right to send one request."""
        async with self._slots[host]:
            if host == self._host:
                wait = self._turn.wait_left()
                self.paced += wait
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._closed.wait(), wait)
                if not self.closed:
                    self._turn.sent()
            yield

    async def _send(self, ticket: object, request: Request) -> Response:
        terms, host = request.meta[TERMS], host_of(request.url)
        self._awaited[ticket] = None
        async with self.slot(host):
            if host == self._host:
                terms.on_sent = self._turn.sent
            if self.closed:
                raise IgnoreRequest
            self._awaited[ticket] = time.monotonic()
            self._open.add(terms)
            download = asyncio.ensure_future(self._crawler.engine.download_async(request))
            download.add_done_callback(lambda _: self._open.discard(terms))
            await asyncio.wait([download], timeout=_LONG_POLL_SECONDS)
        return await download

    def note(self, url: str, fault: Fault) -> None:
        if fault is PRIVATE:
            self.warnings["private"] = (
                f"its scripts ask {host_of(url)}, which has a private address (allow_private=true allows that)"
            )
        elif fault.blame is not Blame.FINAL and self._is_own(url) and not self.closed:
            detail = f"its scripts could not load {_shown(url)}: {fault.detail}"
            self.fault = Fault("render", detail, Blame.PAGE, fault.retry_after)
            self.warnings["failed"] = detail
            if fault.retry_after:
                self.close()


def _forwarded(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if not _NOT_FORWARDED.fullmatch(name)}


def _shown(url: str) -> str:
    """Without the query, where a script may have put a token."""
    return origin_of(url) + split(url)[2][:200]
