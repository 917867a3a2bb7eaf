"""The HTTP client: `dialer` connects, `http1` frames, and `download` reads the body.

1. `send` makes exactly one request. It follows no redirect, keeps no cookie and retries nothing. It only goes on
   to a spare proxy when one fails before the host has seen anything.
2. Unless the terms allow it, no connection is made to a private address, whatever a name resolves to.
3. Every failure is a DownloadError whose fault says who is to blame. Cancelling the call ends the download.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Self

from crawler import limits
from crawler.model.urls import basic_authorization, host_of, origin_of, take_credentials
from crawler.net.codings import ACCEPTED
from crawler.net.dialer import Dialer, Route
from crawler.net.download import Download
from crawler.net.guard import refuse_private_name
from crawler.net.http1 import read_head, request_head
from crawler.net.messages import HUNG_UP, DownloadError, Request, Response, Terms
from crawler.net.pool import Pool
from crawler.net.proxies import EnvironmentProxies, Health, ProxyError, is_login_refusal, refused_login
from crawler.net.streams import Stream
from crawler.policy.retries import Blame, Fault
from crawler.util.recent import Recent
from crawler.util.redact import one_line, without_secrets

_CONNECT_SECONDS = 15
_PROXIES_A_REQUEST = 3
_DEFAULT_HEADERS = {"User-Agent": limits.USER_AGENT, "Accept": "*/*", "Accept-Encoding": ACCEPTED}
_OUR_HEADERS = ("Content-Length", "Transfer-Encoding", "Proxy-Authorization")


class Client:
    """It is made, used and closed on one event loop."""

    def __init__(self) -> None:
        self._environment = EnvironmentProxies()
        self._health = Health()
        self._dialer = Dialer()
        self._hangs_up: Recent[str, bool] = Recent(10_000)
        """Origins that closed a connection which they had said would stay open."""

    @cached_property
    def _pool(self) -> Pool:
        # Made at the first request, by when a worker has raised its limit of open files.
        return Pool()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def send(
        self, request: Request, terms: Terms, on_sent: Callable[[], None] | None = None
    ) -> Response:
        """`on_sent` is called when the request is on the wire, which is when its host's delay starts."""
        try:
            proxy = self._environment.of(request.url) if terms.proxy is None else terms.proxy
            async with self._pool.slot():
                if proxy:
                    return await self._send_by_proxy(request, terms, on_sent, proxy)
                return await self._send(request, terms, on_sent, "")
        except TimeoutError:
            raise DownloadError(
                Fault("timeout", f"it took longer than {terms.timeout:g} s", Blame.PAGE)
            ) from None
        except ValueError as error:
            # A password with an unescaped "/" is read as a port, and Python's message quotes it.
            text = "a port is not a number" if "Port " in str(error) else without_secrets(str(error))
            raise DownloadError(
                Fault("bad_request", f"the request cannot be sent: {one_line(text, 160)}")
            ) from None

    async def _send_by_proxy(
        self, request: Request, terms: Terms, on_sent: Callable[[], None] | None, first: str
    ) -> Response:
        if not terms.may_be_private:
            async with asyncio.timeout(terms.timeout):
                await refuse_private_name(request.url, terms.networks)
        proxies = self._health.usable([first, *terms.spare_proxies])[:_PROXIES_A_REQUEST]
        while True:
            if (proxy := proxies.pop(0)) != first:
                # That login is for the first proxy alone.
                headers = {
                    name: text for name, text in request.headers.items() if name != "Proxy-Authorization"
                }
                request = replace(request, headers=headers)
            try:
                response = await self._send(
                    request, terms, on_sent, proxy if "://" in proxy else f"http://{proxy}"
                )
            except ProxyError as error:
                self._health.failed(proxy, str(error), has_spares=bool(proxies))
                if not proxies:
                    raise
            except (DownloadError, TimeoutError) as error:
                if isinstance(error, TimeoutError) or error.fault.reason in ("connect", "broken_response"):
                    self._health.was_silent(proxy, has_spares=bool(proxies))
                raise
            else:
                self._health.worked(proxy)
                return response

    async def _send(
        self, request: Request, terms: Terms, on_sent: Callable[[], None] | None, proxy: str
    ) -> Response:
        origin, login = origin_of(request.url), request.headers.get("Proxy-Authorization", "")
        route = Route(
            origin, terms.may_be_private, terms.networks, terms.verify, terms.certificates, proxy, login
        )
        message, started = _message(request, route), asyncio.get_running_loop().time()
        kept = self._pool.take(route)
        stream = kept or await self._dialer.open(route, started + min(_CONNECT_SECONDS, terms.timeout))
        received, is_usable = stream.received, False
        try:
            async with asyncio.timeout_at(started + terms.timeout) as deadline:
                stream.write(message)
                if on_sent:
                    on_sent()
                response, is_usable = await _receive(stream, route, request, terms, deadline)
        except DownloadError:
            if kept and stream.received == received:
                self._hangs_up[origin] = True
                raise DownloadError(HUNG_UP) from None
            raise
        finally:
            if is_usable and not self._hangs_up.get(origin):
                self._pool.put(route, stream)
            else:
                stream.close()
        return response

    async def close(self) -> None:
        self._pool.close()
        # A transport closes its socket in the loop's next round.
        await asyncio.sleep(0)


def _message(request: Request, route: Route) -> bytes:
    url, credentials = take_credentials(request.url.partition("#")[0])
    host = host_of(url)
    headers: dict[str, str | bytes] = {"Host": host, **_DEFAULT_HEADERS}
    if credentials:
        headers["Authorization"] = basic_authorization(credentials)
    headers |= {name: value for name, value in request.headers.items() if name not in _OUR_HEADERS}
    if request.body or request.method in ("POST", "PUT", "PATCH"):
        headers["Content-Length"] = str(len(request.body or b""))
    target = "/" + url[len(route.origin) :].removeprefix("/")
    if route.is_forwarded:
        target, headers = route.origin + target, headers | route.proxy_headers()
    return request_head(request.method, target, headers) + (request.body or b"")


async def _receive(
    stream: Stream, route: Route, request: Request, terms: Terms, deadline: asyncio.Timeout
) -> tuple[Response, bool]:
    """The response, and whether its connection can take another request."""
    sent_at = time.monotonic()
    head = await read_head(stream)
    latency = time.monotonic() - sent_at
    if route.is_forwarded and is_login_refusal(head):
        raise refused_login(route.proxy, f"answered {head.status}")
    download = Download(stream, head, request, terms, deadline)
    await download.run()
    headers = [header for header in head.headers if header[0].lower() != "content-encoding"]
    body = bytes(download.content)
    response = Response(
        request.url,
        head.status,
        headers,
        body,
        latency,
        download.is_partial,
        download.warnings,
        download.spool,
    )
    return response, download.sent.leaves_connection_usable and not stream.buffer
