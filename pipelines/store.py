"""Writes the record and its snapshot, and fills in what has changed since the last run."""

from crawler.model.records import Record
from crawler.visit.item import PageItem
from crawler.worker.pipeline import PagePipeline


class StorePipeline(PagePipeline):
    async def process_page(self, page: PageItem, item: Record) -> bool:
        return await page.store(item)
