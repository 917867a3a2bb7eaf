"""Looks the record's content hash up, and marks a copy with `duplicate_of`."""

from crawler.model.records import Record
from crawler.visit.item import PageItem
from crawler.worker.pipeline import PagePipeline


class FingerprintPipeline(PagePipeline):
    async def process_page(self, page: PageItem, item: Record) -> bool:
        return await page.fingerprint(item)
