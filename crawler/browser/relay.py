"""Makes a page's requests for it. The browser has no network, so the crawl's own rules cover all that it asks for."""

import asyncio
import re
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from crawler.config.options import HARMLESS_HEADERS
from crawler.engine.gate import NotSentError, Ticket
from crawler.engine.guards import GuardedGate
from crawler.engine.pump import Turn
from crawler.html.shells import TRACKER
from crawler.model.sites import site_of
from crawler.model.urls import host_of, origin_of, resolve, split, take_credentials
from crawler.net.guard import PRIVATE
from crawler.net.messages import DownloadError, Request, Response
from crawler.net.redirects import follow
from crawler.policy.login_urls import looks_like_login
from crawler.policy.retries import Blame, Fault
from crawler.policy.robots import Robots

_FILES, _DATA = ("script", "stylesheet"), ("xhr", "fetch")
_MOST_REQUESTS = 500
_CACHE_BYTES = 64 * 2**20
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
    """Requests go one at a time to each host, and each waits for a turn. The page's own host has the page's."""

    def __init__(self, url: str, turn: Turn, robots: Robots, gate: GuardedGate, cache: Cache) -> None:
        self._turn, self._robots, self._gate, self._cache = turn, robots, gate, cache
        self._host, self.origin = host_of(url), origin_of(url)
        self._terms = gate.profile.terms_for(self._host)
        self._slots = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._open: set[Ticket] = set()
        self._asked = Counter[tuple[str, bytes | None]]()
        self._awaited: dict[object, float | None] = {}
        self._is_closed = False
        self.most_bytes = min(self._terms.max_bytes, 2**40)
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
        return self._is_closed or self._gate.is_aborted

    @property
    def busy(self) -> bool:
        now = time.monotonic()
        return any(sent is None or now - sent < _LONG_POLL_SECONDS for sent in self._awaited.values())

    def close(self) -> None:
        self._is_closed = True
        for ticket in self._open:
            ticket.abort()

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
        if (first := resolve(url)) is None:
            return None
        given = {name.title(): value for name, value in headers.items()}
        answer = await self._follow(kind, Request(take_credentials(first)[0], method, given, body))
        if answer and answer.status == 200 and method == "GET" and "set-cookie" not in answer.headers:
            control = answer.headers.get("cache-control", "")
            if "no-store" not in control and (kind in _FILES or _MAX_AGE.search(control)):
                self._cache.put(key, answer)
        return answer

    async def _follow(self, kind: str, request: Request) -> Answer | None:
        """Follows redirects itself: the browser would not show it the next hop."""
        try:
            response = await follow(self._send, request)
        except (DownloadError, NotSentError):
            return None
        first, url = request.url, response.url
        if kind in _DATA and self._is_own(first):
            self.was_refused |= response.status == 401
            self.met_login_page |= looks_like_login(url) and not looks_like_login(first)
        if response.status >= 400:
            self.note(url, response.fault)
        if len(response.body) > self.most_bytes:
            self.warnings["large"] = f"{_shown(url)} is larger than {self.most_bytes / 2**20:g} MiB"
            return None
        names = {name.lower() for name, _ in response.headers}
        sent = {
            name: ("\n" if name == "set-cookie" else ", ").join(response.header_values(name))
            for name in names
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

    def prepare(self, request: Request) -> tuple[Request, Ticket]:
        """The request as the crawl would send it. It raises NotSentError where a rule forbids it."""
        url, host, profile = request.url, host_of(request.url), self._gate.profile
        is_tracker = TRACKER.search(url.partition("?")[0]) and host != self._host
        if self.closed or is_tracker or profile.scope.ends_session(url):
            raise NotSentError
        if origin_of(url) == self.origin and not self._robots.allows(url):
            self.warnings.setdefault(
                "robots", f"robots.txt disallows {_shown(url)}, which its scripts ask for"
            )
            raise NotSentError
        terms = replace(
            profile.terms_for(host), content_types=None, truncate=True, max_bytes=self.most_bytes + 1
        )
        # A stranger's page gets neither into the seeds' network nor the use of their credentials.
        terms = replace(terms, may_be_private=terms.may_be_private and self._terms.may_be_private)
        bare = profile.dressed(replace(request, headers={}))
        signed, ticket = self._gate.prepare(bare, terms=terms, turn=self._turn)
        headers = dict(signed.headers)
        if not (self._is_own(url) or (profile.scope.trusts(self._host) and profile.options.site_entry(host))):
            headers, ticket.jar = {k: v for k, v in headers.items() if k.lower() in HARMLESS_HEADERS}, None
        headers |= {k: v for k, v in request.headers.items() if not _NOT_FORWARDED.fullmatch(k.lower())}
        pairs = f"{headers.get('Cookie', '')!s}; {request.headers.get('Cookie', '')!s}".split("; ")
        if cookies := {pair.partition("=")[0]: pair for pair in pairs if pair}:
            headers["Cookie"] = "; ".join(cookies.values())
        return replace(request, headers=headers), ticket

    async def take_turn(self, host: str) -> Turn:
        """For a connection that does not go through the gate. The caller ends the turn."""
        return await self._gate.turns.take(host, self._turn)

    async def _send(self, request: Request) -> Response:
        request, ticket = self.prepare(request)
        host, options = host_of(request.url), self._gate.profile.options
        self._awaited[ticket] = None
        self._open.add(ticket)
        try:
            async with self._slots[host]:
                wait = self._turn.wait_left() if host == self._host else options.for_host(host).delay
                self.paced += wait
                self._awaited[ticket] = time.monotonic() + wait
                download = asyncio.ensure_future(self._gate.send(request, ticket))
                await asyncio.wait([download], timeout=wait + _LONG_POLL_SECONDS)
            return await download
        except DownloadError as error:
            self.note(request.url, error.fault)
            raise
        finally:
            self._open.discard(ticket)
            del self._awaited[ticket]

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
