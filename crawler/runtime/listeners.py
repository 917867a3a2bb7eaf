"""Whether anything but Siftnet's own pipelines looks at the spider's items."""

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import signals
from scrapy.crawler import Crawler

_COUNTER = "scrapy.extensions.corestats"


def has_listeners(crawler: Crawler) -> bool:
    """If nothing does, an unchanged page's record need not be loaded. Feeds listen for `item_scraped`."""
    receivers = liveReceivers(getAllReceivers(crawler, signals.item_scraped))
    return (
        any(crawler.settings.get(name) for name in ("ITEM_PIPELINES", "SPIDER_MIDDLEWARES"))
        or type(crawler.spider).__module__ not in ("crawler.spiders.site", "spiders.site")
        or any(getattr(receiver, "__module__", None) != _COUNTER for receiver in receivers)
    )
