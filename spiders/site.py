"""The `site` spider: crawls from seeds, by the options in docs/options.md."""

from collections.abc import AsyncIterator, Iterator
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from crawler.visit.responses import receive
from crawler.worker.wiring import wire
from crawler.worker.worker import Worker


class SiteSpider(Spider):
    name = "site"
    worker: Worker

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        wire(settings)
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, /, *args: Any, **options: Any) -> Self:  # type: ignore[override]
        spider = super().from_crawler(crawler, *args)
        # Scrapyd adds an argument of its own.
        options.pop("_job", None)
        spider.worker = Worker(crawler, spider.name, options)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Nothing: every request comes from a lease, the seeds' too."""
        return
        yield

    def parse(self, response: Response, **kwargs: Any) -> Iterator[dict[str, Any]]:
        """Yields the downloaded page, for the extract pipeline to fill in."""
        if job := receive(response):
            yield {"id": job.id, "crawl": job.run.crawl, "url": job.entry.url}
