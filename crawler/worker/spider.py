"""`crawler.SiteSpider`: a Scrapy spider with the frontier, the store and a worker behind it."""

from collections.abc import Iterator
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from crawler.config.settings import Config
from crawler.engine.output import CURRENT
from crawler.runs.backends import Backends
from crawler.visit.scrape import Scrape
from crawler.worker.console import Console
from crawler.worker.orders import order_of, with_run_arguments
from crawler.worker.settings import add_components, check_settings
from crawler.worker.worker import Worker


class SiteSpider(Spider):
    """Subclass it for callbacks, items and `-a` arguments of your own. docs/extending.md has an example."""

    _takes_arguments = True
    """Whether an argument that is no option is the spider's own, or an error."""
    _siftnet_worker: Worker

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        add_components(settings)
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, /, *args: Any, **arguments: Any) -> Self:  # type: ignore[override]
        # Scrapyd adds an argument of its own.
        arguments.pop("_job", None)
        check_settings(crawler.settings)
        console, backends = Console(), Backends(Config(crawler.settings))
        order = order_of(cls.name, arguments, cls._takes_arguments, console.say)
        order = with_run_arguments(backends, order) if cls._takes_arguments else order
        spider = super().from_crawler(crawler, *args, **order.arguments)
        if spider.start_urls and not order.seeds and not crawler.settings.getbool("SIFTNET_GUEST"):
            order = order_of(
                cls.name, order.arguments | arguments | {"seeds": spider.start_urls}, True, console.say
            )
        spider._siftnet_worker = Worker(
            crawler, spider, backends, order, console, arguments.get("crawl") and order.crawl
        )
        return spider

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        """Yields the page's item, if it is a record, for the pipelines to fill in. Its links are followed anyway."""
        scrape = CURRENT.get()
        if isinstance(scrape, Scrape) and scrape.item:
            yield scrape.item.new()
