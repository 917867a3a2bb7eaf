"""Logs in for one question, as a crawl does. The session is kept in memory only."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from scrapy.http import Response

from crawler.config.login import Login, expand
from crawler.config.options import Options
from crawler.errors import BadInputError, PageError
from crawler.forms.live.client import Client
from crawler.html.forms import Submission
from crawler.login import echoes, methods
from crawler.login.pages import LoginPage, read_login_page
from crawler.login.visitor import LoginError, Visitor
from crawler.model.sites import site_of
from crawler.model.urls import host_of, origin_of


class Logins:
    """The forms that share a login share its session, or its failure: a password is sent once."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._sessions: dict[str, list[list[str]] | str] = {}

    async def enter(self, client: Client, page: str, trusted: Collection[str]) -> None:
        """Gives the client the session of the site of a form's `page`."""
        host = host_of(page)
        login = self._options.login_for(host, host in trusted)
        if login is None:
            return
        await client.robots(origin_of(page))  # Its Crawl-delay holds for the login too.
        name = f"{login!r} {site_of(host) if login.cookies else ''}"
        try:
            login.check_variables()
        except BadInputError as error:
            client.no_login = f": {error}"
            return
        user, password = expand(login.user), expand(login.password)
        async with self._locks[name]:
            if name not in self._sessions:
                try:
                    self._sessions[name] = await self._cookies(client, login, host)
                except (LoginError, BadInputError) as error:
                    self._sessions[name] = f"cannot log in: {error}"
        if isinstance(cookies := self._sessions[name], str):
            raise PageError(cookies)
        client.start_with(cookies)
        client.secrets = echoes.spellings(user, password, (value for _, value in cookies))
        if login.kind == "http":
            client.credentials[origin_of(page)] = user, password

    async def _cookies(self, client: Client, login: Login, host: str) -> list[list[str]]:
        if login.cookies:
            return methods.by_file(login, host).cookies
        if not login.url:
            return []
        visitor = _Visitor(client, self._options, host_of(login.url))
        return (await methods.by_form(visitor, login))[0].cookies


class _Visitor(Visitor):
    """Sends through a client, where a crawl's visitor sends through Scrapy."""

    def __init__(self, client: Client, options: Options, named: str) -> None:
        self._client, self._options, self._named = client, options, named

    def start_with(self, cookies: list[list[str]]) -> None:
        self.cookies = list(cookies)
        self._client.start_with(cookies)

    async def send(
        self, url: str, request: dict[str, Any] | None = None, referrer: str | None = None
    ) -> Response:
        request = request or {}
        body = request["body"].encode(request.get("codec", "utf-8")) if "body" in request else None
        status, headers, body = await self._client.exchange(
            Submission(request.get("method", "GET"), url, body),
            referrer,
            request.get("headers", {}),
            is_named=host_of(url) == self._named,
        )
        if status >= 500 or status == 429:
            raise LoginError(f"{origin_of(url)} answered {status}")
        self.cookies += [[url, value] for name, value in headers if name.lower() == "set-cookie"]
        sent = [(name, value.encode("utf-8", "surrogateescape")) for name, value in headers]
        return Response(url, status, sent, body)

    async def login_page_of(self, url: str, response: Response) -> LoginPage:
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        encoding = self._options.for_host(host_of(url)).encoding
        return await asyncio.to_thread(read_login_page, response.body, url, content_type, encoding)
