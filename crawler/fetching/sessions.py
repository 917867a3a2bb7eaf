"""aiohttp outside a crawl's downloader, set up to read what that reads."""

from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

_HEADER_BYTES = 2**16
_MOST_HEADERS = 500


def cookie_jar() -> aiohttp.CookieJar:
    # By default it drops the cookies of a host that is an IP address, and quotes values that no browser would.
    return aiohttp.CookieJar(unsafe=True, quote_cookie=False)


def new_session(**keywords: Any) -> aiohttp.ClientSession:
    """aiohttp's own limit of 8 KiB a header is less than some sites' security policies."""
    return aiohttp.ClientSession(
        max_line_size=_HEADER_BYTES, max_field_size=_HEADER_BYTES, max_headers=_MOST_HEADERS, **keywords
    )


def proxy_for(url: URL) -> str | None:
    """By `http_proxy`, `https_proxy` and `no_proxy`."""
    proxy = getproxies().get(url.scheme)
    if not proxy or proxy_bypass(url.raw_host or ""):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def through_proxy(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """A middleware in place of `trust_env`, which would also send any host the `default` password in ~/.netrc."""
    if proxy := proxy_for(request.url):
        request.proxy = URL(proxy)
    return await send(request)
