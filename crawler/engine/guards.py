"""The gate of a `site` crawl. Beside turns it holds robots.txt, cookies, the private-address rule and the limits."""

import asyncio
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from crawler.engine.compat import Download
from crawler.engine.gate import TICKET, Gate, NotSentError, Ticket
from crawler.engine.handler import SENDING, HttpHandler
from crawler.engine.messages import fault_of_error, plain_response, scrapy_request
from crawler.engine.pump import Turn
from crawler.engine.turns import Turns
from crawler.errors import CrawlerError
from crawler.html.sniff import declared_type, needs_a_look
from crawler.model.urls import host_of, origin_of, resolve, url_key
from crawler.net import messages
from crawler.net.bodies import decompressed
from crawler.net.guard import PRIVATE, is_private, refuse_private_name
from crawler.net.jar import Jar
from crawler.net.messages import DownloadError, Terms
from crawler.net.profile import Profile
from crawler.net.proxies import EnvironmentProxies, refused_login, shown
from crawler.net.robots import DISALLOWED, RobotsFiles
from crawler.net.shared_cookies import SharedCookies
from crawler.policy.retries import Blame, Fault
from crawler.util.blocking import Blocking

Sign = Callable[[messages.Request], tuple[messages.Request, str]]
"""Adds a login's Authorization header, and names the session whose cookies the request takes."""
_OF_THE_HOST = ("may_be_private", "networks", "verify", "certificates")
_IS_AUXILIARY = ContextVar("is_auxiliary", default=False)


def foreign_schemes(settings: BaseSettings) -> list[str]:
    """The schemes that a handler other than Siftnet's downloads."""
    paths = settings.getwithbase("DOWNLOAD_HANDLERS")
    return [s for s in ("http", "https") if not (paths[s] and issubclass(load_object(paths[s]), HttpHandler))]


class GuardedGate(Gate):
    def __init__(
        self,
        crawler: Crawler,
        turns: Turns,
        blocking: Blocking,
        profile: Profile,
        cookies: SharedCookies | None,
        robots: RobotsFiles | None,
    ) -> None:
        super().__init__(crawler, turns)
        self.profile = profile
        self.cookies = cookies
        self.robots = robots
        self.sign: Sign = lambda request: (request, "")
        self._crawler = crawler
        self._blocking = blocking
        self._environment = EnvironmentProxies()
        self._foreign = tuple(f"{scheme}:" for scheme in foreign_schemes(crawler.settings))
        crawler.signals.connect(self._stop_unwanted_body, signals.headers_received)

    def prepare(self, request: messages.Request, **details: Any) -> tuple[messages.Request, Ticket]:
        """Gives a request its login and its ticket. `details` are the ticket's fields, where they are not the run's."""
        jar = None
        if "jar" not in details:
            request, session = self.sign(request)
            jar = Jar(self.cookies, session) if self.cookies else None
        details = {"terms": self.profile.terms_for(host_of(request.url)), "jar": jar} | details
        return request, Ticket(self, request.url, **details)

    def to_scrapy(self, request: messages.Request, ticket: Ticket, meta: dict[str, Any]) -> Request:
        proxy = {"proxy": ticket.terms.proxy} if ticket.terms and ticket.terms.proxy else {}
        return scrapy_request(request, meta | proxy | {TICKET: ticket})

    async def send(
        self, request: messages.Request, ticket: Ticket, *, cache: bool = True
    ) -> messages.Response:
        """Downloads robots.txt, a login's page or a script's request through Scrapy's middlewares and handler."""
        built, mark = self.to_scrapy(request, ticket, {"dont_cache": not cache}), _IS_AUXILIARY.set(True)
        try:
            response = await self._crawler.engine.download_async(built)
        except (NotSentError, CrawlerError):
            raise
        except Exception as error:
            raise DownloadError(fault_of_error(error)) from None
        finally:
            _IS_AUXILIARY.reset(mark)
        return plain_response(response, request.url, built.meta.get("download_latency"))

    async def send_for_robots(self, request: messages.Request, turn: Turn | None = None) -> messages.Response:
        terms = RobotsFiles.terms(self.profile.terms_for(host_of(request.url)))
        return await self.send(*self.prepare(self.profile.dressed(request), terms=terms, turn=turn))

    async def _admit(self, request: Request) -> Ticket:
        """A request that a user's middleware or pipeline has made, or has given another URL, needs a new ticket."""
        old: Ticket | None = request.meta.get(TICKET)
        if old and old.url == request.url:
            return old
        url = resolve(request.url) or request.url
        terms = self.profile.terms_for(host_of(url))
        if old and old.terms:
            terms = replace(old.terms, **{name: getattr(terms, name) for name in _OF_THE_HOST})
        request.headers.setdefault("User-Agent", self.profile.agent_for(host_of(url)))
        ticket = self.prepare(messages.Request(url), terms=terms, turn=old and old.turn)[1]
        is_exempt = _IS_AUXILIARY.get() or request.meta.get("dont_obey_robotstxt")
        if self.robots and not is_exempt:
            robots = await self.robots.wait_for(origin_of(url), self.send_for_robots)
            if not robots.allows(url):
                raise DownloadError(DISALLOWED)
            ticket.crawl_delay = robots.crawl_delay
        return ticket

    async def _send(self, request: Request, ticket: Ticket, turn: Turn, handler: Download) -> Response:
        terms, jar = ticket.terms or Terms(), await self._jar_for(request, ticket)
        given = request.headers.getlist("Cookie")
        if jar and (header := jar.header(ticket.url, b"; ".join(given))):
            request.headers["Cookie"] = header
        if proxy := request.meta.get("proxy"):
            request.meta["proxy"] = self._as_meant(proxy, ticket.url)
        try:
            if request.url.startswith(self._foreign):
                response = await self._send_by_another(request, ticket, turn, handler)
            else:
                SENDING.set((terms, turn.sent))
                response = await handler(request)
        finally:
            if proxy:
                request.meta["proxy"] = proxy
            # A middleware that retries copies the request, and the copy is to have the cookies of its own time.
            request.headers.setlist("Cookie", given) if given else request.headers.pop("Cookie", None)
        if jar:
            jar.remember(
                ticket.url, [value.decode("latin-1") for value in response.headers.getlist("Set-Cookie")]
            )
        if response.status == 304 and "cached_response" not in request.meta:
            request.meta["dont_cache"] = True
        return response

    def _as_meant(self, proxy: str, url: str) -> str:
        """Scrapy reads `https_proxy=host:port` as a proxy that speaks TLS, where other programs read http."""
        meant = self._environment.of(url) or ""
        is_misread = meant.startswith("http:") and proxy == f"https://{shown(meant)}"
        return f"http://{shown(meant)}" if is_misread else proxy

    async def _jar_for(self, request: Request, ticket: Ticket) -> Jar | None:
        """Scrapy's `cookies`, `cookiejar` and `dont_merge_cookies` work as they do there."""
        jar = None if request.meta.get("dont_merge_cookies") else ticket.jar
        if jar and self.cookies:
            if "cookiejar" in request.meta:
                jar = Jar(self.cookies, repr(request.meta["cookiejar"]))
            # Triage has pulled the cookies that have no session.
            if jar.session and jar.store is self.cookies:
                await self._blocking.call(self.cookies.pull, [jar.name_for(host_of(ticket.url))])
        if jar and (given := request.cookies):
            pairs = (
                given.items() if isinstance(given, dict) else [(one["name"], one["value"]) for one in given]
            )
            jar.remember(
                ticket.url, [f"{_as_bytes(name)}={_as_bytes(value)}; Path=/" for name, value in pairs]
            )
        return jar

    async def _send_by_another(
        self, request: Request, ticket: Ticket, turn: Turn, handler: Download
    ) -> Response:
        """Holds a handler that knows nothing of the terms to them, from outside."""
        terms = ticket.terms or Terms()
        if not terms.may_be_private:
            await refuse_private_name(ticket.url, terms.networks)
        request.meta.update(download_timeout=terms.timeout, download_warnsize=0)
        if terms.file_bytes and terms.content_types == ("*",):
            request.meta["download_maxsize"] = max(terms.file_bytes, terms.max_bytes)
        try:
            async with asyncio.timeout(terms.timeout + 1):
                response = await super()._send(request, ticket, turn, handler)
        except TimeoutError:
            raise DownloadError(
                Fault("timeout", f"it took longer than {terms.timeout:g} s", Blame.PAGE)
            ) from None
        if response.status == 407 and request.meta.get("proxy"):
            raise refused_login(request.meta["proxy"], "answered 407")
        # The name may have resolved otherwise for the handler than it did above.
        is_direct = response.ip_address and not request.meta.get("proxy")
        if is_direct and not terms.may_be_private and is_private(str(response.ip_address), terms.networks):
            raise DownloadError(PRIVATE)
        if (final := resolve(response.url)) and url_key(final) != url_key(ticket.url.partition("#")[0]):
            # The handler has followed a redirect. Scope and robots.txt have yet to pass its target.
            return Response(request.url, status=302, headers={"Location": final})
        if "download_stopped" in response.flags:
            request.meta["dont_cache"] = True
        elif codings := response.headers.pop("Content-Encoding", None):
            most = max(terms.max_bytes, self.profile.terms.max_bytes)
            response = response.replace(
                body=decompressed(response.body, [c.decode("latin-1") for c in codings], most)
            )
        return response

    def _stop_unwanted_body(self, headers: Headers, request: Request) -> None:
        ticket: Ticket | None = request.meta.get(TICKET)
        if ticket and ticket.gate is self and ticket.terms and (wanted := ticket.terms.content_types):
            declared = declared_type((headers.get("Content-Type") or b"").decode("latin-1"))
            if not needs_a_look(declared, wanted, ticket.url):
                raise StopDownload(fail=False)


def _as_bytes(value: object) -> str:
    """As the jar holds text: each character stands for one byte."""
    return (value if isinstance(value, bytes) else str(value).encode()).decode("latin-1")
