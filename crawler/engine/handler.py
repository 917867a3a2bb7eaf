"""The `site` spider's HTTP client. It sends URLs as written, and reads no body that the crawl does not want."""

import asyncio
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response
from yarl import URL

from crawler import limits
from crawler.html import sniff
from crawler.net import connections
from crawler.net.messages import DownloadError as DownloadError
from crawler.policy.retries import Blame, Fault

TERMS = "_siftnet_terms"
"""The key in a request's meta."""
_CONNECT_SECONDS = 15


@dataclass(eq=False)
class Terms:
    """What a request may do. The handler writes back what it saw."""

    timeout: float = limits.TIMEOUT_SECONDS
    may_be_private: bool = False
    verify: bool = True
    content_types: tuple[str, ...] = ()
    truncate: int | None = None
    """Read any body, but no more of it than this."""
    on_sent: Callable[[], None] | None = None

    latency: float | None = None
    media_type: str = ""
    unread: bool = False
    deadline: asyncio.Timeout | None = None
    aborted: bool = False

    def abort(self) -> None:
        self.aborted = True
        if self.deadline and not self.deadline.expired():
            self.deadline.reschedule(0)


_on_sent: ContextVar[Callable[[], None]] = ContextVar("on_sent")


class _Response(aiohttp.ClientResponse):
    async def start(self, connection: Any) -> aiohttp.ClientResponse:
        # aiohttp calls this as soon as it has written the request. A proxy's CONNECT is not the request.
        if self.method != "CONNECT":
            _on_sent.get()()
        return await super().start(connection)


class HttpHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._body_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE") or 2**62
        # Two pools, so that a connection to a private address is never reused by a request that may not have one.
        self._sessions = {
            private: aiohttp.ClientSession(
                connector=connections.connector(may_be_private=private),
                cookie_jar=aiohttp.DummyCookieJar(),
                response_class=_Response,
                middlewares=(connections.send_once,),
                skip_auto_headers=("Content-Type",),
                timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_SECONDS),
                max_line_size=limits.HEADER_BYTES,
                max_field_size=limits.HEADER_BYTES,
                max_headers=limits.HEADERS,
            )
            for private in (False, True)
        }

    async def download_request(self, request: Request) -> Response:
        terms: Terms = request.meta.get(TERMS) or Terms(truncate=self._body_bytes)
        try:
            async with asyncio.timeout(0 if terms.aborted else terms.timeout) as terms.deadline:
                return await self._download(request, terms)
        except (TimeoutError, aiohttp.ClientError, OSError, ValueError) as error:
            raise DownloadError(connections.fault_of(error, terms.timeout)) from None
        finally:
            terms.deadline = None

    async def _download(self, request: Request, terms: Terms) -> Response:
        url, proxy = URL(request.url.partition("#")[0], encoded=True), request.meta.get("proxy")
        headers = [
            (name.decode(), value.decode("utf-8", "replace"))
            for name, values in request.headers.items()
            for value in values
        ]
        for_proxy = [header for header in headers if header[0] == "Proxy-Authorization"]
        if for_proxy and (url.scheme == "https" or not proxy):
            headers = [header for header in headers if header not in for_proxy]
        if proxy and not terms.may_be_private:
            await connections.refuse_private_name(str(url))
        sent_at = time.monotonic()

        def on_sent() -> None:
            nonlocal sent_at
            sent_at = time.monotonic()
            if terms.on_sent:
                terms.on_sent()

        _on_sent.set(on_sent)
        async with self._sessions[terms.may_be_private or bool(proxy)].request(
            request.method,
            url,
            data=request.body or None,
            headers=headers,
            allow_redirects=False,
            ssl=terms.verify,
            proxy=proxy,
            proxy_headers=for_proxy if proxy else None,
        ) as answer:
            request.meta["download_latency"] = terms.latency = time.monotonic() - sent_at
            body = await self._read(answer, terms)
        # A plain Response unless it is HTML, and neither is decoded here: that is the parser process's job.
        response_class = HtmlResponse if "html" in terms.media_type else Response
        return response_class(
            request.url, status=answer.status, headers=Headers(list(answer.raw_headers)), body=body
        )

    async def _read(self, answer: aiohttp.ClientResponse, terms: Terms) -> bytes:
        if not 200 <= answer.status < 300:
            # Reading a short one keeps the connection; an endless one must not hide the status.
            return answer.content.read_nowait(limits.HEADER_BYTES) if answer.content.is_eof() else b""
        if terms.truncate is not None:
            return await _read_up_to(answer, terms.truncate)
        terms.media_type = sniff.declared_type(answer.headers.get("Content-Type"))
        head = b""
        if sniff.needs_a_look(terms.media_type, terms.content_types):
            head = await _read_up_to(answer, sniff.HEAD_BYTES)
            terms.media_type = sniff.media_type_of(terms.media_type, head)
        is_listing = sniff.listing_kind(head) is not None
        if not is_listing and not sniff.is_wanted(terms.media_type, terms.content_types):
            terms.unread = True
            return b""
        most = max(limits.SITEMAP_BYTES, self._body_bytes) if is_listing else self._body_bytes
        # aiohttp decompresses as it is read, so this counts the body after decompression.
        if (answer.content_length or 0) > most or len(
            body := head + await _read_up_to(answer, most + 1 - len(head))
        ) > most:
            raise DownloadError(
                Fault("too_large", f"the body is larger than {most / 2**20:g} MiB", Blame.FINAL)
            )
        return body

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()


async def _read_up_to(answer: aiohttp.ClientResponse, size: int) -> bytes:
    chunks = []
    while size > 0 and (chunk := await answer.content.read(min(size, 2**18))):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
