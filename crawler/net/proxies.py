"""Which proxy a host goes through: the environment's, or its own steady one among those that work."""

import hashlib
import logging
import math
import time
from collections.abc import Sequence
from functools import lru_cache
from urllib.request import getproxies, proxy_bypass

from crawler.model.sites import site_of
from crawler.model.urls import name_of, split
from crawler.net.http1 import Head
from crawler.net.messages import DownloadError
from crawler.policy.retries import Blame, Fault
from crawler.util.recent import Recent

logger = logging.getLogger(__name__)

_FIRST_REST_SECONDS, _LONGEST_REST_SECONDS = 30.0, 600.0
_TRUSTED_SECONDS = 60.0


class ProxyError(DownloadError):
    """The proxy itself failed, so the host has seen no request."""

    def __init__(self, proxy: str, what: str) -> None:
        super().__init__(Fault("proxy", what.format(f"the proxy {shown(proxy)}"), Blame.HOST))


def is_login_refusal(head: Head) -> bool:
    """Tinyproxy answers a wrong password with a 401 of its own. A site's 401 keeps the site's Server header."""
    return head.status == 407 or (
        head.status == 401 and "".join(head.words("server")).startswith("tinyproxy")
    )


def refused_login(proxy: str, answer: str) -> ProxyError:
    return ProxyError(proxy, f"{{}} {answer}: check the user and password in its URL")


def shown(proxy: str) -> str:
    return proxy.rpartition("@")[2].rpartition("://")[2].removesuffix("/")


@lru_cache(maxsize=1024)
def ranked(lines: str, host: str) -> Sequence[str]:
    """The same order on every worker and for a whole site, since a session is often tied to one address.

    It is rendezvous hashing: a proxy that is added or taken away moves only its own share of the sites.
    """
    if len(proxies := lines.splitlines()) < 2:
        return proxies
    site = site_of(host)
    return sorted(proxies, key=lambda proxy: hashlib.blake2s(f"{site} {proxy}".encode()).digest())


class Health:
    """A proxy that failed rests, twice as long after each failure in a row."""

    def __init__(self) -> None:
        self._rests: dict[str, tuple[float, float]] = {}
        self._worked_at: dict[str, float] = {}

    def usable(self, proxies: Sequence[str]) -> list[str]:
        """If all rest, the one that has been left alone for longest, so that a recovery is noticed at once."""
        now = time.monotonic()
        awake = [proxy for proxy in proxies if now >= sum(self._rests.get(proxy, (0, 0)))]
        return awake or [min(proxies, key=self._rests.__getitem__)]

    def failed(self, proxy: str, why: str, has_spares: bool) -> None:
        now = time.monotonic()
        since, rest = self._rests.get(proxy, (0.0, 0.0))
        if not rest and has_spares:
            logger.warning("Going on with the other proxies: %s", why)
        if now >= since + rest:
            rest = min(2 * rest or _FIRST_REST_SECONDS, _LONGEST_REST_SECONDS)
        self._rests[proxy] = now, rest

    def was_silent(self, proxy: str, has_spares: bool) -> None:
        """That may be the host's fault, so it counts only against a proxy that has not worked of late."""
        if time.monotonic() > self._worked_at.get(proxy, -math.inf) + _TRUSTED_SECONDS:
            self.failed(proxy, f"no answer came through the proxy {shown(proxy)}", has_spares)

    def worked(self, proxy: str) -> None:
        self._worked_at[proxy] = time.monotonic()
        self._rests.pop(proxy, None)


class EnvironmentProxies:
    """What `http_proxy`, `https_proxy` and `no_proxy` said when it was made."""

    def __init__(self) -> None:
        self._proxies = getproxies()
        self._bypassed: Recent[str, bool] = Recent(10_000)

    def of(self, url: str) -> str | None:
        scheme, host, _, _ = split(url)
        if not (proxy := self._proxies.get(scheme)):
            return None
        # On macOS and Windows the answer can take a DNS look-up.
        if (bypassed := self._bypassed.get(host)) is None:
            bypassed = self._bypassed[host] = bool(
                proxy_bypass(host) or proxy_bypass(name_of(host).strip("[]"))
            )
        return None if bypassed else proxy if "://" in proxy else f"http://{proxy}"
