"""Requests outside a crawl's frontier, under the crawl's rules: robots.txt, delay, private addresses and size."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from typing import NamedTuple, Self

import aiohttp
from yarl import URL

from crawler import limits
from crawler.api.fetching.sessions import cookie_jar, new_session, proxy_for
from crawler.api.fetching.transfer import Response
from crawler.config.options import Options
from crawler.errors import CrawlerError, PageError, UnavailableError
from crawler.html.forms import Submission
from crawler.html.page import Page
from crawler.login import echoes
from crawler.login.http import authorization, best_challenge
from crawler.model.sites import twinless
from crawler.model.urls import host_of, origin_of, resolve, take_credentials
from crawler.net import connections
from crawler.net.messages import DownloadError
from crawler.policy.login_urls import is_logout
from crawler.policy.robots import Robots, product_token, robots_text
from crawler.util.redact import MASK

_REDIRECTS = (301, 302, 303, 307, 308)
_ROBOTS_HOPS = 5
_CHUNK = 2**16


class Turns:
    """What the clients of one question share, so that two forms of a host are as polite as one."""

    def __init__(self) -> None:
        self.robots: dict[str, Robots] = {}
        self.locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.sent_at: dict[str, float] = {}


class _Moved(NamedTuple):
    status: int
    url: str


class Client:
    """One visitor of one form, with its own cookies. Only `trusted` hosts may be private, and get the headers."""

    def __init__(self, options: Options, trusted: Collection[str], turns: Turns) -> None:
        self._options = options
        self._trusted = {twinless(host) for host in trusted}
        self._turns = turns
        self.credentials: dict[str, tuple[str, str]] = {}
        """For HTTP authentication, by origin."""
        self.secrets: set[bytes] = set()
        self.no_login = ""
        """Why the crawl's login was not used."""
        self._jar = jar = cookie_jar()
        self._sessions = {
            private: new_session(connector=connections.connector(private), cookie_jar=jar)
            for private in (False, True)
        }

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for session in self._sessions.values():
            await session.close()

    def start_with(self, cookies: list[list[str]]) -> None:
        self._jar.clear()
        for url, value in cookies:
            self._jar.update_cookies_from_headers([value], URL(url, encoded=True))

    async def exchange(
        self, sent: Submission, referer: str | None, extra: Mapping[str, str], is_named: bool
    ) -> tuple[int, list[tuple[str, str]], bytes]:
        """One request of a login, whatever its status. A host that the user has named may be private."""
        robots = self._turns.robots.get(origin_of(sent.url))
        gap = robots.crawl_delay if robots else 0.0
        async with self._request(sent, gap, referer, extra=extra, is_named=is_named) as answer:
            response = await _read(Response(sent.url, 200, answer.headers), answer)
            return answer.status, list(answer.headers.items()), response.body()

    async def get(self, sent: Submission, referer: str | None = None) -> Page | None:
        """None for a 404, which is how some sites say that nothing matches."""
        proof: dict[str, str] = {}
        for _ in range(limits.REDIRECT_HOPS):
            robots = await self.robots(origin_of(sent.url))
            if not robots.allows(sent.url):
                raise PageError("robots.txt disallows it")
            async with self._request(sent, robots.crawl_delay, referer, extra=proof) as answer:
                if proof := {} if proof else self._proof(sent, answer):
                    continue
                if answer.status == 401:
                    raise PageError(f"it asks for a login (HTTP 401){self.no_login}")
                if answer.status == 404:
                    return None
                if (moved := _moved(answer, sent.url)) is None:
                    response = await _read(Response(sent.url, answer.status, answer.headers), answer)
                    body = echoes.without(self.secrets, response.body())
                    encoding = self._options.for_host(host_of(sent.url)).encoding
                    return Page(body, sent.url, response.content_type, encoding)
            if self.secrets and is_logout(moved.url):
                raise PageError("it redirects to a logout")
            repeats = moved.status in (307, 308) and origin_of(moved.url) == origin_of(sent.url)
            sent = sent._replace(url=moved.url) if repeats else Submission("GET", moved.url)
        raise PageError("more than 20 redirects")

    def _proof(self, sent: Submission, answer: aiohttp.ClientResponse) -> dict[str, str]:
        """The password goes only to an origin that has asked for it."""
        credentials = self.credentials.get(origin_of(sent.url))
        challenge = best_challenge(answer.headers.getall("WWW-Authenticate", []))
        if not (answer.status == 401 and credentials and challenge):
            return {}
        return {"Authorization": authorization(challenge, *credentials, sent.method, sent.url, 1)}

    async def robots(self, origin: str) -> Robots:
        async with self._turns.locks[origin]:
            if origin not in self._turns.robots:
                agent = product_token(self._headers(host_of(origin))["User-Agent"])
                self._turns.robots[origin] = Robots(await self._robots_text(origin), agent)
        return self._turns.robots[origin]

    async def _robots_text(self, origin: str) -> str:
        url = f"{origin}/robots.txt"
        for _ in range(_ROBOTS_HOPS + 1):
            async with self._request(Submission("GET", url), 0.0, None, inflate=True) as answer:
                if answer.status >= 500 or answer.status == 429:
                    raise UnavailableError(f"robots.txt answered {answer.status}")
                if (moved := _moved(answer, url)) is None:
                    body = b""
                    while answer.status < 300 and len(body) <= limits.ROBOTS_BYTES:
                        if not (chunk := await answer.content.read(_CHUNK)):
                            break
                        body += chunk
                    return robots_text(body)
            url = moved.url
        return ""

    def _headers(self, host: str) -> dict[str, str]:
        options, is_trusted = self._options, twinless(host) in self._trusted
        site = options.for_host(host)
        headers = {k: v for k, v in options.headers_for(host, is_trusted).items() if v != MASK}
        agent = headers.get("User-Agent") or site.user_agent or limits.USER_AGENT
        return headers | {"User-Agent": agent, "Accept-Encoding": "gzip, deflate"}

    @asynccontextmanager
    async def _request(
        self,
        sent: Submission,
        crawl_delay: float,
        referer: str | None,
        inflate: bool = False,
        extra: Mapping[str, str] | None = None,
        is_named: bool = False,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        host, url = host_of(sent.url), URL(sent.url, encoded=True)
        site, headers = self._options.for_host(host), self._headers(host) | dict(extra or {})
        may_be_private = is_named or twinless(host) in self._trusted or site.allow_private
        if sent.content_type:
            headers |= {"Content-Type": sent.content_type}
        if referer and origin_of(referer) == origin_of(sent.url):
            headers |= {"Referer": referer}
        proxy = site.proxy or proxy_for(url)
        if proxy and MASK in proxy:
            raise CrawlerError(
                "the crawl's proxy has a password, which is not stored: give it as ${VARIABLE}"
            )
        seconds = site.timeout or limits.TIMEOUT_SECONDS
        async with self._turns.locks[host]:
            gap = max(site.delay, crawl_delay)
            await asyncio.sleep(self._turns.sent_at.get(host, -gap) + gap - time.monotonic())
            self._turns.sent_at[host] = time.monotonic()
            try:
                if proxy and not may_be_private:
                    await connections.refuse_private_name(str(url))
                async with self._sessions[may_be_private or bool(proxy)].request(
                    sent.method,
                    url,
                    data=sent.body,
                    headers=headers,
                    allow_redirects=False,
                    auto_decompress=inflate,
                    ssl=site.verify_certificates,
                    proxy=proxy,
                    timeout=aiohttp.ClientTimeout(total=seconds),
                ) as answer:
                    yield answer
            except DownloadError as error:
                raise PageError(str(error)) from None
            except (TimeoutError, aiohttp.ClientError, OSError, ValueError) as error:
                raise UnavailableError(connections.fault_of(error, seconds).detail) from None


async def _read(response: Response, answer: aiohttp.ClientResponse) -> Response:
    async for chunk in answer.content.iter_chunked(_CHUNK):
        response.add(chunk)
    return response


def _moved(answer: aiohttp.ClientResponse, url: str) -> _Moved | None:
    if answer.status not in _REDIRECTS or "Location" not in answer.headers:
        return None
    if (target := resolve(answer.headers["Location"], url)) is None:
        raise PageError("bad redirect")
    return _Moved(answer.status, take_credentials(target)[0])
