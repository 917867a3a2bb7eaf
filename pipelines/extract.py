"""Fills in the record with what a parser process has extracted from the page."""

from crawler.model.records import Record
from crawler.visit.item import PageItem
from crawler.worker.pipeline import PagePipeline


class ExtractPipeline(PagePipeline):
    async def process_page(self, page: PageItem, item: Record) -> bool:
        return await page.extract(item)
