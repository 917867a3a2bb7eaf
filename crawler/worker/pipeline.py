"""The base of Siftnet's three item pipelines."""

from abc import ABC, abstractmethod
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from crawler.errors import UnavailableError
from crawler.model.records import Record
from crawler.visit.jobs import Job
from crawler.visit.stages import Stages
from crawler.worker.worker import Worker


class PagePipeline(ABC):
    """Acts on the `site` spider's pages, and passes every other item through."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @abstractmethod
    async def process_page(self, stages: Stages, job: Job, item: Record) -> bool:
        """Returns whether the item goes on."""

    async def process_item(self, item: Any) -> Any:
        worker = getattr(self._crawler.spider, "worker", None)
        if not isinstance(worker, Worker) or (found := worker.find(item)) is None:
            return item
        try:
            if await self.process_page(*found, item):
                return item
        except UnavailableError:
            found[1].give_back()
        raise DropItem("not a record", log_level="DEBUG")
