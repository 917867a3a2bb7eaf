"""The base of Siftnet's three item pipelines."""

from abc import ABC, abstractmethod
from typing import Any

from scrapy.exceptions import DropItem

from crawler.engine.output import CURRENT
from crawler.errors import UnavailableError
from crawler.model.records import Record
from crawler.visit.item import PageItem
from crawler.visit.scrape import Scrape


class PagePipeline(ABC):
    """Acts on a page's item, and passes every other item through."""

    @abstractmethod
    async def process_page(self, page: PageItem, item: Record) -> bool:
        """Returns whether the item goes on."""

    async def process_item(self, item: Any) -> Any:
        scrape = CURRENT.get()
        if not (isinstance(scrape, Scrape) and scrape.item and scrape.item.is_(item)):
            return item
        try:
            if await self.process_page(scrape.item, item):
                return item
        except UnavailableError:
            scrape.cut_short = True
        raise DropItem("not a record yet", log_level="DEBUG")
