"""A page's item on its way through the extract, fingerprint and store pipelines."""

from typing import Any

from crawler.archive.held import HeldPage
from crawler.archive.pages import Written
from crawler.archive.parts import PartWrite
from crawler.engine.pump import Turn
from crawler.errors import UnavailableError
from crawler.model.records import RECORD_FIELDS, Record
from crawler.model.visits import Visit
from crawler.visit.reader import Page
from crawler.visit.stages import Stages


class PageItem:
    """Each stage returns whether the item goes on. `page` is None if the record is the stored one, unchanged."""

    def __init__(self, stages: Stages, turn: Turn, visit: Visit, record: Record, page: Page | None) -> None:
        self._stages = stages
        self._turn = turn
        self._visit = visit
        self._record = record
        self._page = page
        self.last_pipeline: str | None = None
        """The last of the three that it has reached."""
        self.written: Written | None = None
        self.held: HeldPage | None = None

    def new(self) -> Record:
        return {name: self._record[name] for name in ("id", "crawl", "url")}

    def is_(self, item: Any) -> bool:
        return (
            isinstance(item, dict)
            and item.get("id") == self._visit.id
            and item.get("crawl") == self._visit.crawl
        )

    async def extract(self, item: Record) -> bool:
        """The fields come in the record's order. What the spider or an earlier pipeline has set stays."""
        self.last_pipeline, filled = "extract", self._record | item
        item.clear()
        item.update(filled)
        return True

    async def fingerprint(self, item: Record) -> bool:
        self.last_pipeline = "fingerprint"
        if self._page and not (self._page.reading.part or self._page.is_held):
            await self._stages.mark_duplicate((item, self._page.reading.fingerprint))
        return True

    async def store(self, item: Record) -> bool:
        """A part of an article stops here until the article is joined, and a held page until it is believed."""
        self.last_pipeline, page = "store", self._page
        if not await self._turn.is_leased():
            raise UnavailableError("its lease has run out")
        if page and page.is_held:
            self.held, self.written = (page.capture, item), Written()
            return False
        if page and page.reading.part:
            self.written = await self._stages.write_part(
                PartWrite(page.capture, item, self._visit, page.reading.part)
            )
            return False
        if page:
            self.written = await self._stages.write_page((page.capture, item))
        else:
            if len(item) > len(RECORD_FIELDS):
                await self._stages.write_own_fields(item)
            self.written = Written()
        return True
