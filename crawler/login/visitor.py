"""Sends the requests of a login: one after another, with a cookie jar of their own."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler import limits
from crawler.engine.handler import TERMS, DownloadError, Terms
from crawler.login.pages import LoginPage
from crawler.model.entries import Entry
from crawler.model.urls import host_of, origin_of
from crawler.net.cookies import Cookies
from crawler.policy.retries import Blame, Fault, fault_of_status
from crawler.visit.requests import header, header_values, is_redirect, location_of

if TYPE_CHECKING:
    from crawler.visit.fetch import Fetch

ReadLoginPage = Callable[[bytes, str, str | None], Awaitable[LoginPage]]


class LoginError(Exception):
    """Trying again would not help, and could lock the account."""


class Arrival(NamedTuple):
    url: str
    status: int
    shown: LoginPage
    moved: bool


class Visitor(ABC):
    cookies: list[list[str]]
    """Each URL and Set-Cookie value since `start_with`."""
    sent_password = False

    @abstractmethod
    def start_with(self, cookies: list[list[str]]) -> None: ...

    @abstractmethod
    async def send(
        self, url: str, request: dict[str, Any] | None = None, referrer: str | None = None
    ) -> Response: ...

    @abstractmethod
    async def login_page_of(self, url: str, response: Response) -> LoginPage: ...

    async def go(
        self, url: str, request: dict[str, Any] | None = None, referrer: str | None = None
    ) -> Arrival:
        """Follows redirects and refreshes. A body is repeated only to the origin that it was meant for."""
        for hop in range(limits.REDIRECT_HOPS):
            response = await self.send(url, request, referrer)
            if is_redirect(response):
                target = location_of(response, url)
            else:
                shown = await self.login_page_of(url, response)
                target = shown.moves_to
                if target in (None, url) or shown.login or shown.has_logout:
                    return Arrival(url, response.status, shown, hop > 0)
            if target is None:
                break
            if response.status not in (307, 308) or origin_of(target) != origin_of(url):
                request = None
            url = target
        raise LoginError("the login redirects in a loop, or to no valid URL")


class CrawlVisitor(Visitor):
    """Sends in one lease's turn, and raises DownloadError for trouble that may pass.

    `named` is a host that the user gave, which may be private.
    """

    def __init__(
        self, fetch: "Fetch", crawler: Crawler, read_login_page: ReadLoginPage, named: str | None
    ) -> None:
        self._fetch = fetch
        self._crawler = crawler
        self._read_login_page = read_login_page
        self._named = named
        self.start_with([])

    def start_with(self, cookies: list[list[str]]) -> None:
        self._jar, self.cookies = Cookies(), list(cookies)
        for url, value in cookies:
            self._jar.remember(url, [value])

    async def send(
        self, url: str, request: dict[str, Any] | None = None, referrer: str | None = None
    ) -> Response:
        fetch, host = self._fetch, host_of(url)
        entry = Entry(url, found_on=referrer, request=request or {})
        built = fetch.fetcher.requests.build(entry, {"dont_cache": True}, jar=self._jar)
        terms: Terms = built.meta[TERMS]
        terms.truncate, terms.on_sent = limits.BODY_BYTES, fetch.turn.sent
        terms.may_be_private |= host == self._named
        terms.aborted, fetch.terms = bool(fetch.terms and fetch.terms.aborted), terms
        while (wait := fetch.turn.wait_left()) and not terms.aborted:  # noqa: ASYNC110
            await asyncio.sleep(min(wait, 0.25))
        try:
            response = await self._crawler.engine.download_async(built)
        except IgnoreRequest:
            raise LoginError("a downloader middleware ignored the login's request") from None
        if response.status >= 500 or response.status == 429:
            fault = fault_of_status(
                response.status, header(response, "Retry-After"), header(response, "Date")
            )
            raise DownloadError(Fault(fault.reason, fault.detail, Blame.HOST, fault.retry_after))
        self.cookies += self._jar.remember(url, header_values(response, "Set-Cookie"))
        return response

    async def login_page_of(self, url: str, response: Response) -> LoginPage:
        return await self._read_login_page(response.body, url, header(response, "Content-Type"))
