"""aiohttp's connections: their guard against private addresses, proxies, and what each network error means."""

import errno
import os
import socket
import ssl

import aiohttp

from crawler.net.guard import PRIVATE, is_private
from crawler.policy.retries import Blame, Fault
from crawler.util.redact import one_line, without_secrets

# aiohappyeyeballs merges the errors of a host's addresses into a new OSError, so the mark has to be in the text.
_MARK = "private address"


def _public_socket(address_info: aiohttp.AddrInfoType) -> socket.socket:
    """Judges the very address that is about to be connected to, so a name cannot change its answer in between."""
    family, kind, protocol, _, address = address_info
    if is_private(str(address[0])):
        raise OSError(errno.EACCES, _MARK)
    return socket.socket(family, kind, protocol)


def connector(may_be_private: bool) -> aiohttp.TCPConnector:
    return aiohttp.TCPConnector(
        limit=0,
        keepalive_timeout=3,
        ttl_dns_cache=300,
        socket_factory=None if may_be_private else _public_socket,
    )


async def send_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp repeats a GET at once after these errors, outside the host's turn. It does not know the new one."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientPayloadError(str(error)) from None


def fault_of(error: Exception, timeout: float) -> Fault:
    cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
    text = one_line(without_secrets(str(getattr(cause, "message", "") or cause)), 160)
    if isinstance(cause, OSError) and _MARK in str(cause):
        return PRIVATE
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        why = getattr(error.certificate_error, "verify_message", text)
        return Fault(
            "certificate", f"its certificate is not trusted: {why} (verify_certificates=false accepts it)"
        )
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return Fault("proxy", "cannot connect to the proxy", Blame.HOST)
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return Fault("proxy", f"cannot connect through the proxy, which answered {error.status}", Blame.HOST)
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return Fault("dns", "cannot find the host's address", Blame.HOST)
    if isinstance(cause, ssl.SSLError) and isinstance(error, aiohttp.ClientConnectorError):
        return Fault("connect", f"cannot start TLS: {cause.reason or text}", Blame.HOST)
    if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
        number = getattr(cause, "errno", None)
        return Fault(
            "connect", f"cannot connect: {os.strerror(number) if number else 'no answer'}", Blame.HOST
        )
    if isinstance(error, TimeoutError):
        return Fault("timeout", f"it took longer than {timeout:g} s", Blame.PAGE)
    if "content-encoding" in text or text == "deflate":
        return Fault("broken_response", "the compressed body is damaged or cut short", Blame.PAGE)
    if isinstance(error, ValueError):
        return Fault("bad_request", f"the request cannot be sent: {text}")
    return Fault("broken_response", f"the response broke off or is not HTTP: {text}", Blame.PAGE)
