"""The work behind the three item pipelines. Pages reach the store in batches, and each waits for its own."""

from collections.abc import Callable

from crawler.archive.duplicates import mark_duplicates
from crawler.archive.pages import Capture, Written, load_unchanged, write_own_fields, write_pages
from crawler.archive.parts import PartWrite, write_parts
from crawler.model.records import Record
from crawler.model.visits import Visit
from crawler.parser.pool import ParserPool
from crawler.runs.active import ActiveRun
from crawler.util.blocking import Batcher, Blocking
from crawler.util.recent import Recent


class Stages:
    """`in_hand` is how many leases the worker has, and `may_gather` whether pages may wait for those downloading."""

    def __init__(
        self,
        run: ActiveRun,
        blocking: Blocking,
        parsers: ParserPool,
        in_hand: Callable[[], int],
        may_gather: Callable[[], bool],
    ) -> None:
        marked: Recent[str, Record] = Recent(100)
        self.load: Batcher[Visit, Record | None] = Batcher(
            blocking, lambda visits: load_unchanged(run, visits), in_hand, may_gather
        )
        self.mark_duplicate: Batcher[tuple[Record, bytes | None], None] = Batcher(
            blocking,
            lambda pages: mark_duplicates(run.store, run.crawl, run.number, pages, marked),
            in_hand,
            lambda: parsers.is_busy() or may_gather(),
        )
        self.write_page: Batcher[tuple[Capture, Record], Written] = Batcher(
            blocking, lambda pages: write_pages(run, pages), in_hand
        )
        self.write_own_fields: Batcher[Record, None] = Batcher(
            blocking, lambda records: write_own_fields(run, records), in_hand
        )
        self.write_part: Batcher[PartWrite, Written] = Batcher(
            blocking, lambda parts: write_parts(run, parts)
        )
