"""The rule that keeps a stranger's links out of private networks."""

import asyncio
import ipaddress
import socket
from collections.abc import Sequence

from crawler.model.sites import is_public
from crawler.model.urls import host_of, name_of
from crawler.net.messages import DownloadError
from crawler.policy.retries import Fault

PRIVATE = Fault(
    "private_address",
    "its host is not a seed's and has a loopback, private or link-local address "
    "(allow_private=true allows that, and allow_networks one range)",
)


def is_private(address: str, networks: Sequence[str] = ()) -> bool:
    """`networks` are the ranges that the user has allowed."""
    parsed = ipaddress.ip_address(address.partition("%")[0])
    return not (is_public(parsed) or any(parsed in ipaddress.ip_network(network) for network in networks))


async def refuse_private_name(url: str, networks: Sequence[str] = ()) -> None:
    """For a request that a proxy or another client connects for. A name that only they can resolve passes."""
    name = name_of(host_of(url)).strip("[]")
    try:
        found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        return
    if any(is_private(str(address[0]), networks) for *_, address in found):
        raise DownloadError(PRIVATE)
