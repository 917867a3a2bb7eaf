"""Whether anything but Siftnet's own components looks at the spider's requests and items."""

import logging

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import signals
from scrapy.crawler import Crawler

_OWN_RECEIVERS = ("scrapy.extensions.corestats", "crawler.worker.worker")
_ITEM_SIGNALS = (signals.item_scraped, signals.item_dropped, signals.item_error)
_REQUEST_SIGNALS = (
    signals.request_scheduled,
    signals.request_reached_downloader,
    signals.request_left_downloader,
    signals.response_downloaded,
    signals.response_received,
    signals.spider_error,
)
_REQUEST_SETTINGS = (
    "ADDONS",
    "EXTENSIONS",
    "DOWNLOADER",
    "DOWNLOADER_MIDDLEWARES",
    "DOWNLOAD_DELAY",
    "DOWNLOAD_SLOTS",
    "CONCURRENT_REQUESTS_PER_IP",
    "HTTPCACHE_ENABLED",
    "STATS_CLASS",
)


def items_are_watched(crawler: Crawler) -> bool:
    """Feeds count, since they listen for `item_scraped`."""
    return (
        any(crawler.settings.get(name) for name in ("ITEM_PIPELINES", "SPIDER_MIDDLEWARES"))
        or type(crawler.spider).__module__ not in ("crawler.spiders.site", "spiders.site")
        or _has_receivers(crawler, _ITEM_SIGNALS)
    )


def engine_is_watched(crawler: Crawler) -> bool:
    """Scrapy's stats count: the log shows them from INFO down, and a script that runs the spider may read them."""
    settings = crawler.settings
    return (
        not settings.getbool("SIFTNET_COMMAND")
        or any(handler.level <= logging.INFO for handler in logging.root.handlers)
        or any(_is_set(crawler, name) for name in _REQUEST_SETTINGS)
        or settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") < settings.getint("CONCURRENT_REQUESTS")
        or _has_receivers(crawler, _REQUEST_SIGNALS)
        or items_are_watched(crawler)
    )


def _is_set(crawler: Crawler, name: str) -> bool:
    return bool(crawler.settings.getpriority(name) and crawler.settings.get(name))


def _has_receivers(crawler: Crawler, of_signals: tuple[object, ...]) -> bool:
    return any(
        getattr(receiver, "__module__", None) not in _OWN_RECEIVERS
        for signal in of_signals
        for receiver in liveReceivers(getAllReceivers(crawler, signal))
    )
