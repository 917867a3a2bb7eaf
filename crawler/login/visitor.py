"""Sends the requests of a login: one after another, with a cookie jar of their own."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple

from crawler.login.pages import LoginPage
from crawler.net.jar import Jar
from crawler.net.messages import DownloadError, Request, Response
from crawler.net.redirects import follow
from crawler.policy.retries import Blame

SendWith = Callable[[Request, str | None, Jar], Awaitable[Response]]
"""Sends a request, with its referrer, and with the cookies of the jar in place of the crawl's."""


class LoginError(Exception):
    """Trying again would not help, and could lock the account."""


class Arrival(NamedTuple):
    url: str
    status: int
    shown: LoginPage
    moved: bool


class Visitor:
    """It raises DownloadError for trouble that may pass."""

    def __init__(self, send: SendWith, read: Callable[[Response], Awaitable[LoginPage]]) -> None:
        self._send = send
        self.read = read
        self.sent_password = False
        self.start_with([])

    def start_with(self, cookies: list[list[str]]) -> None:
        self._jar = Jar()
        self.cookies = list(cookies)
        """Each URL and Set-Cookie value since then."""
        for url, value in cookies:
            self._jar.remember(url, [value])

    async def send(self, request: Request, referrer: str | None = None) -> Response:
        response = await self._send(request, referrer, self._jar)
        if response.status >= 500 or response.status == 429:
            raise DownloadError(replace(response.fault, blame=Blame.HOST))
        self.cookies += [[request.url, value] for value in response.header_values("Set-Cookie")]
        return response

    async def go(self, request: Request, referrer: str | None = None) -> Arrival:
        """Follows redirects and refreshes."""
        responses: list[Response] = []
        pages: list[LoginPage] = []

        async def send(hop: Request) -> Response:
            responses.append(await self.send(hop, referrer))
            return responses[-1]

        async def refresh(response: Response) -> str | None:
            pages.append(shown := await self.read(response))
            return (
                None if shown.moves_to == response.url or shown.login or shown.has_logout else shown.moves_to
            )

        last = await follow(send, request, refresh=refresh)
        return Arrival(last.url, last.status, pages[-1], len(responses) > 1)
