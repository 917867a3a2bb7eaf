"""The download handler that `site` spiders have by default: the network layer's client."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.engine.messages import plain_request, scrapy_response
from crawler.net.client import Client
from crawler.net.messages import Terms
from crawler.net.proxies import shown

SENDING: ContextVar[tuple[Terms, Callable[[], None] | None]] = ContextVar("sending", default=(Terms(), None))
"""The gate sets it: the request's terms, and what to call when it is on the wire."""
SPOOL = "_siftnet_spool"
"""In a request's meta: the large file that answered it. The response has only its first bytes."""
_CLIENTS: WeakKeyDictionary[Crawler, Client] = WeakKeyDictionary()
"""Scrapy makes a handler for each scheme. They share the limit on connections, and the proxies' health."""


class HttpHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._client = _CLIENTS.setdefault(crawler, Client())

    async def download_request(self, request: Request) -> Response:
        terms, on_sent = SENDING.get()
        # Scrapy's middleware has read the environment's proxies, and a user's may have chosen another.
        chosen = request.meta.get("proxy") or ""
        if not (terms.proxy and shown(chosen) == shown(terms.proxy)):
            terms = replace(terms, proxy=chosen, spare_proxies=())
        response = await self._client.send(plain_request(request), terms, on_sent)
        request.meta["download_latency"] = response.latency
        # The cache keeps no flags, so a replay would lose the warnings.
        request.meta.pop(SPOOL, None)
        if response.spool:
            request.meta[SPOOL] = response.spool
        if (response.is_partial and response.is_ok) or response.warnings or response.spool:
            request.meta["dont_cache"] = True
        return scrapy_response(response)

    async def close(self) -> None:
        await self._client.close()
