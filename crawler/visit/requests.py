"""Builds a run's requests, and reads the headers of their responses."""

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from crawler.engine.handler import TERMS, Terms
from crawler.html.sniff import DOCUMENTS
from crawler.model.entries import Entry
from crawler.model.urls import origin_of, resolve, take_credentials
from crawler.net.cookies import Cookies
from crawler.runs.active import ActiveRun

_ASCII = bytes(range(128))


class Requests:
    def __init__(self, run: ActiveRun, settings: BaseSettings, parser_types: tuple[str, ...]) -> None:
        self._run = run
        self._user_agent: str = settings["USER_AGENT"]
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        defaults = settings.getdict("DEFAULT_REQUEST_HEADERS")
        self._headers = {name.title(): value for name, value in defaults.items() if value is not None}
        self._content_types = tuple(run.options.content_types) or (*DOCUMENTS, *parser_types)
        self.cookies = Cookies() if settings.getbool("COOKIES_ENABLED") else None
        self.authorize: Callable[[Request], None] | None = None

    def user_agent(self, host: str) -> str:
        site = self._run.options.for_host(host)
        return site.headers.get("User-Agent") or site.user_agent or self._user_agent

    def build(
        self, entry: Entry, meta: dict[str, Any] | None = None, *, jar: Cookies | None = None
    ) -> Request:
        """With a `jar` of its own, the request goes without the run's cookies and login."""
        options, host = self._run.options, entry.host
        site = options.for_host(host)
        headers = dict(self._headers)
        if entry.found_on and origin_of(entry.found_on) == origin_of(entry.url):
            headers["Referer"] = entry.found_on
        headers |= options.headers_for(host, self._run.scope.trusts(host)) | entry.request.get("headers", {})
        headers["User-Agent"] = self.user_agent(host)
        terms = Terms(
            timeout=site.timeout or self._timeout,
            may_be_private=self._run.scope.may_be_private(host) or site.allow_private,
            verify=site.verify_certificates,
            content_types=self._content_types,
        )
        meta = (
            json.loads(entry.request.get("meta", "{}")) | {"verbatim_url": True, TERMS: terms} | (meta or {})
        )
        if site.proxy:
            meta["proxy"] = site.proxy
        method, body = entry.request.get("method", "GET"), entry.request.get("body")
        if codec := entry.request.get("codec"):
            body = entry.request["body"].encode(codec)
        request = Request(entry.url, method=method, body=body, headers=headers, meta=meta, dont_filter=True)
        if jar:
            jar.add_to(request)
            return request
        if self.authorize:
            self.authorize(request)
        if self.cookies:
            for url, value in entry.cookies:
                self.cookies.remember(url, [value])
            self.cookies.add_to(request)
        return request

    def take_cookies(self, url: str, response: Response) -> list[list[str]]:
        return self.cookies.remember(url, header_values(response, "Set-Cookie")) if self.cookies else []


def header_values(response: Response, name: str) -> list[str]:
    return [value.decode("latin-1") for value in response.headers.getlist(name)]


def header(response: Response, name: str) -> str | None:
    values = header_values(response, name)
    return values[-1] if values else None


def is_redirect(response: Response) -> bool:
    return response.status in (300, 301, 302, 303, 307, 308) and b"Location" in response.headers


def location_of(response: Response, base: str) -> str | None:
    """Browsers escape a Location's other bytes one by one, whatever encoding they were in."""
    url = resolve(quote_from_bytes(response.headers.getlist("Location")[0], safe=_ASCII), base)
    return url and take_credentials(url)[0]
