"""aiohttp outside a crawl's downloader, set up to read what that reads."""

from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from crawler import limits


def cookie_jar() -> aiohttp.CookieJar:
    # By default it drops the cookies of a host that is an IP address, and quotes values that no browser would.
    return aiohttp.CookieJar(unsafe=True, quote_cookie=False)


def new_session(**keywords: Any) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        max_line_size=limits.HEADER_BYTES,
        max_field_size=limits.HEADER_BYTES,
        max_headers=limits.HEADERS,
        **keywords,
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
