"""Takes a request through the download handler, the spider and the pipelines without Scrapy's engine.

The engine's slots, signals, stats and Deferreds cost as much as the download does. They serve users' own
components, so the shortcut is taken only where `listeners.engine_is_watched` finds none.
"""

import logging
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.exceptions import DropItem
from scrapy.http import Response

logger = logging.getLogger(__name__)


class Shortcut:
    """It keeps the engine's counts of downloads and of bytes in hand, which say when a worker has room."""

    def __init__(self, crawler: Crawler) -> None:
        self._spider: Any = crawler.spider
        self._downloader = crawler.engine.downloader
        self._scraper = crawler.engine.scraper
        self._proxies = [
            one for one in self._downloader.middleware.middlewares if isinstance(one, HttpProxyMiddleware)
        ]

    async def download(self, request: Request) -> Response:
        self._downloader.active.add(request)
        try:
            for middleware in self._proxies:
                middleware.process_request(request)
            response = await self._downloader.handlers.download_request_async(request)
        finally:
            self._downloader.active.remove(request)
        response.request = request
        return response

    async def scrape(self, response: Response) -> Exception | None:
        """Returns what the spider or a pipeline raised."""
        slot = self._scraper.slot
        assert slot is not None
        slot.active_size += len(response.body)
        try:
            for item in self._spider.parse(response):
                await self._scraper.itemproc.process_item_async(item)
        except Exception as error:
            if not isinstance(error, DropItem):
                logger.exception("Cannot process %s", response.url)
            return error.with_traceback(None)
        finally:
            slot.active_size -= len(response.body)
        return None
