"""The HTTP client. It and `connections` are the only modules that know which library that is.

1. `send` makes exactly one request. It follows no redirect, keeps no cookie and retries nothing.
2. Unless the terms allow it, no connection is made to a private address, whatever a name resolves to.
3. Every failure is a DownloadError whose fault says who is to blame. Cancelling the call ends the download.
"""

import asyncio
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Self

import aiohttp
from yarl import URL

from crawler import limits
from crawler.html.sniff import HEAD_BYTES, declared_type, needs_a_look
from crawler.net import connections
from crawler.net.bodies import kind_of_body, too_large
from crawler.net.guard import refuse_private_name
from crawler.net.messages import DownloadError, Request, Response, Terms

_CONNECT_SECONDS = 15
_on_sent: ContextVar[Callable[[], None]] = ContextVar("on_sent")


class _Response(aiohttp.ClientResponse):
    async def start(self, connection: Any) -> aiohttp.ClientResponse:
        # aiohttp calls this as soon as it has written the request. A proxy's CONNECT is not the request.
        if self.method != "CONNECT":
            _on_sent.get()()
        return await super().start(connection)


class Client:
    """It is made, used and closed on one event loop."""

    def __init__(self) -> None:
        self._proxies = connections.EnvironmentProxies()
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

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def send(
        self, request: Request, terms: Terms, on_sent: Callable[[], None] | None = None
    ) -> Response:
        """`on_sent` is called when the request is on the wire, which is when its host's delay starts."""
        try:
            async with asyncio.timeout(terms.timeout):
                return await self._send(request, terms, on_sent)
        except (TimeoutError, aiohttp.ClientError, OSError, ValueError) as error:
            raise DownloadError(connections.fault_of(error, terms.timeout)) from None

    async def _send(self, request: Request, terms: Terms, on_sent: Callable[[], None] | None) -> Response:
        url = URL(request.url.partition("#")[0], encoded=True)
        proxy = self._proxies.of(request.url) if terms.proxy is None else terms.proxy or None
        headers = [
            (name, value if isinstance(value, str) else value.decode("utf-8", "replace"))
            for name, value in request.headers.items()
        ]
        for_proxy = [header for header in headers if header[0] == "Proxy-Authorization"]
        if for_proxy and (url.scheme == "https" or not proxy):
            headers = [header for header in headers if header not in for_proxy]
        if proxy and not terms.may_be_private:
            await refuse_private_name(request.url)
        sent_at = time.monotonic()

        def note_sent() -> None:
            nonlocal sent_at
            sent_at = time.monotonic()
            if on_sent:
                on_sent()

        _on_sent.set(note_sent)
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
            latency = time.monotonic() - sent_at
            body = await _read(answer, terms)
            is_partial = not answer.content.at_eof()
        received = [
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, value in answer.raw_headers
            if name.lower() != b"content-encoding"
        ]
        return Response(request.url, answer.status, received, body, latency, is_partial)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()


async def _read(answer: aiohttp.ClientResponse, terms: Terms) -> bytes:
    if not (200 <= answer.status < 300 or terms.reads_errors):
        # Reading a short one keeps the connection; an endless one must not hide the status.
        return answer.content.read_nowait(limits.HEADER_BYTES) if answer.content.is_eof() else b""
    if terms.truncate:
        return await _read_up_to(answer, terms.max_bytes)
    content_type = answer.headers.get("Content-Type")
    if terms.content_types is not None and not needs_a_look(declared_type(content_type), terms.content_types):
        return b""
    if terms.content_types is None and (answer.content_length or 0) > terms.max_bytes:
        raise too_large(terms.max_bytes)
    head = await _read_up_to(answer, HEAD_BYTES)
    _, is_wanted, most = kind_of_body(content_type, head, terms)
    if not is_wanted:
        return head
    if (answer.content_length or 0) > most:
        raise too_large(most)
    if len(body := head + await _read_up_to(answer, most + 1 - len(head))) > most:
        raise too_large(most, " when decompressed" if "Content-Encoding" in answer.headers else "")
    return body


async def _read_up_to(answer: aiohttp.ClientResponse, size: int) -> bytes:
    chunks = []
    while size > 0 and (chunk := await answer.content.read(min(size, 2**18))):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
