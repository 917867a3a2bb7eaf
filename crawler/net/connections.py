"""aiohttp's connections, which pages' WebSockets use, under the private-address rule."""

import errno
import socket

import aiohttp

from crawler.net import tls
from crawler.net.guard import is_private
from crawler.net.messages import Terms

# aiohappyeyeballs merges the errors of a host's addresses into a new OSError, so the mark has to be in the text.
_MARK = "private address"


def connector(terms: Terms, is_proxied: bool) -> aiohttp.TCPConnector:
    def public_socket(address_info: aiohttp.AddrInfoType) -> socket.socket:
        """Judges the very address that is about to be connected to, so a name cannot change its answer."""
        family, kind, protocol, _, address = address_info
        if is_private(str(address[0]), terms.networks):
            raise OSError(errno.EACCES, _MARK)
        return socket.socket(family, kind, protocol)

    return aiohttp.TCPConnector(
        ssl=tls.context(terms.verify, terms.certificates),
        socket_factory=None if terms.may_be_private or is_proxied else public_socket,
    )


def was_private(error: Exception) -> bool:
    return isinstance(error, aiohttp.ClientConnectorError) and _MARK in str(error.os_error)
