"""Opens a connection: the look-up, the private-address rule, a proxy's tunnel, and TLS."""

import asyncio
import errno
import os
import socket
import ssl
import time
from base64 import b64decode
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

from aiohappyeyeballs import start_connection

from crawler.model.urls import basic_authorization
from crawler.net import tls
from crawler.net.guard import PRIVATE, is_private
from crawler.net.http1 import read_head, request_head
from crawler.net.messages import DownloadError
from crawler.net.proxies import ProxyError, refused_login, shown
from crawler.net.streams import Stream
from crawler.policy.retries import Blame, Fault
from crawler.util.recent import Recent

_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
_DNS_SECONDS = 300
_NEXT_ADDRESS_SECONDS = 0.25


class Route(NamedTuple):
    """All that decides how a connection is made. Only requests with the same route share one."""

    origin: str
    may_be_private: bool
    networks: tuple[str, ...]
    verify: bool
    certificates: str | None
    proxy: str = ""
    proxy_authorization: str | bytes = ""

    @property
    def is_forwarded(self) -> bool:
        """Whether a proxy reads the request itself, where otherwise it only passes bytes on."""
        return self.origin.startswith("http:") and self.proxy.lower().startswith("http")

    def proxy_headers(self) -> dict[str, str | bytes]:
        credentials = urlsplit(self.proxy).netloc.rpartition("@")[0]
        value = basic_authorization(credentials) if credentials else self.proxy_authorization
        return {"Proxy-Authorization": value} if value else {}


class Dialer:
    def __init__(self) -> None:
        self._addresses: Recent[tuple[str, int], tuple[float, list[Any]]] = Recent(20_000)

    async def open(self, route: Route, deadline: float) -> Stream:
        """`deadline` is by the event loop's clock."""
        try:
            try:
                return await self._open(route, deadline)
            except ssl.SSLError as error:
                if error.reason != "DH_KEY_TOO_SMALL":
                    raise
                # The server prefers a weak DHE group. Browsers offer no DHE, and so get its next choice.
                return await self._open(route, deadline, dhe=False)
        except ssl.SSLCertVerificationError as error:
            certificate = None
            if error.verify_code in tls.UNKNOWN_ISSUER:
                with suppress(OSError, DownloadError):
                    unverified = await self._open(route._replace(verify=False), deadline)
                    certificate = unverified.certificate
                    unverified.close()
            raise DownloadError(tls.untrusted(error, certificate)) from None
        except OSError as error:
            raise DownloadError(_fault_of(error)) from None

    async def _open(self, route: Route, deadline: float, dhe: bool = True) -> Stream:
        origin = urlsplit(route.origin)
        name, port = _place(origin)
        if not route.proxy:
            async with asyncio.timeout_at(deadline):
                stream = await self._connect(name, port, None if route.may_be_private else route.networks)
        elif route.proxy.lower().startswith("socks"):
            stream = await _through_socks(route, name, port, deadline)
        else:
            stream = await self._to_proxy(route, deadline)
        if origin.scheme == "https":
            try:
                async with asyncio.timeout_at(deadline):
                    if route.proxy.lower().startswith("http"):
                        await _tunnel(
                            stream, route, origin.netloc if origin.port else f"{origin.netloc}:{port}"
                        )
                    await stream.start_tls(tls.context(route.verify, route.certificates, dhe), name)
            except BaseException:
                stream.close()
                raise
        return stream

    async def _connect(self, name: str, port: int, networks: tuple[str, ...] | None) -> Stream:
        """With `networks`, only public addresses and theirs are tried.

        The very addresses that were judged are connected to, so a name cannot change its answer in between.
        """
        found = await self._look_up(name, port)
        if networks is not None and not (found := [a for a in found if not is_private(a[4][0], networks)]):
            raise DownloadError(PRIVATE)
        delay = _NEXT_ADDRESS_SECONDS if len(found) > 1 else None
        return await Stream.over(await start_connection(found, happy_eyeballs_delay=delay))

    async def _look_up(self, name: str, port: int) -> list[Any]:
        known = self._addresses.get((name, port))
        if known is None or known[0] < time.monotonic():
            try:
                found = socket.getaddrinfo(name, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)
            except UnicodeError:
                raise socket.gaierror from None
            except socket.gaierror:
                found = await asyncio.get_running_loop().getaddrinfo(name, port, type=socket.SOCK_STREAM)
            known = self._addresses[name, port] = time.monotonic() + _DNS_SECONDS, found
        return known[1]

    async def _to_proxy(self, route: Route, deadline: float) -> Stream:
        proxy = urlsplit(route.proxy)
        name, port = _place(proxy)
        try:
            async with asyncio.timeout_at(deadline):
                stream = await self._connect(name, port, None)
                if proxy.scheme == "https":
                    await stream.start_tls(tls.context(route.verify, route.certificates), name)
        except OSError as error:
            raise ProxyError(route.proxy, f"cannot connect to {{}}: {_cause(error)}") from None
        return stream


def _place(url: SplitResult) -> tuple[str, int]:
    if url.scheme not in _PORTS or not url.hostname:
        raise ValueError("its URL, or its proxy's, has no host or an unknown scheme")
    return url.hostname, url.port or _PORTS[url.scheme]


async def _tunnel(stream: Stream, route: Route, target: str) -> None:
    stream.write(request_head("CONNECT", target, {"Host": target, **route.proxy_headers()}))
    try:
        status = (await read_head(stream)).status
    except DownloadError:
        raise ProxyError(route.proxy, "{} does not answer as an HTTP proxy") from None
    if status in (401, 407):
        raise refused_login(route.proxy, f"answered {status}")
    if not 200 <= status < 300:
        raise _not_reached(route.proxy, str(status))


async def _through_socks(route: Route, name: str, port: int, deadline: float) -> Stream:
    """As in browsers, the proxy looks the name up."""
    import python_socks
    from python_socks.async_.asyncio import Proxy

    # Scrapy's middleware moves a login from the proxy's URL to that header.
    url, login = route.proxy, route.proxy_headers().get("Proxy-Authorization", "")
    user, _, password = b64decode(login[len("Basic ") :]).decode(errors="replace").partition(":")
    proxy = Proxy(
        python_socks.ProxyType.SOCKS5, *_place(urlsplit(url)), user or None, password or None, rdns=True
    )
    try:
        return await Stream.over(
            await proxy.connect(name, port, deadline - asyncio.get_running_loop().time())
        )
    except python_socks.ProxyConnectionError as error:
        raise ProxyError(url, f"cannot connect to {{}}: {_cause(error)}") from None
    except python_socks.ProxyError as error:
        if "authentication" in str(error).lower():
            raise refused_login(url, "refused the login") from None
        if error.error_code is None:
            raise ProxyError(url, "{} does not answer as a SOCKS5 proxy") from None
        raise _not_reached(url, f"'{error}'") from None


def _not_reached(proxy: str, answer: str) -> DownloadError:
    """The proxy works, so it keeps its health."""
    return DownloadError(
        Fault(
            "proxy", f"cannot connect through the proxy {shown(proxy)}, which answered {answer}", Blame.HOST
        )
    )


def _cause(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return str(error.reason or "the handshake failed")
    if isinstance(error, socket.gaierror):
        return "its address is not found"
    if error.errno in (errno.EMFILE, errno.ENFILE):
        return "this process has too many open files; raise its limit with ulimit -n"
    if error.errno:
        return os.strerror(error.errno)
    return "the server hung up" if isinstance(error, ConnectionError) else "no answer"


def _fault_of(error: OSError) -> Fault:
    if isinstance(error, socket.gaierror):
        return Fault("dns", "cannot find the host's address", Blame.HOST)
    step = "start TLS" if isinstance(error, ssl.SSLError) else "connect"
    return Fault("connect", f"cannot {step}: {_cause(error)}", Blame.HOST)
