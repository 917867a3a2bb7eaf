"""What the three item pipelines do to a page."""

from collections.abc import Callable, Sequence

from crawler.policy.retries import Blame, Fault
from crawler.reading import Reading, read
from crawler.records import Record
from crawler.runs.active import ActiveRun
from crawler.runs.duplicates import mark_duplicates
from crawler.runs.jobs import Job
from crawler.runs.pages import load_records, new_record, write_pages
from crawler.runtime.blocking import Batcher, Blocking
from crawler.runtime.fetcher import Fetcher
from crawler.runtime.leases import Leases
from crawler.runtime.parsers import ParserError, ParserPool
from crawler.visits import Outcome


class Stages:
    """Each stage returns whether the item goes on to the next."""

    def __init__(
        self,
        run: ActiveRun,
        blocking: Blocking,
        leases: Leases,
        fetcher: Fetcher,
        parsers: ParserPool,
        expected: Callable[[], int],
    ) -> None:
        self._run = run
        self._leases = leases
        self._fetcher = fetcher
        self._parsers = parsers
        self._load = Batcher(blocking, self._fill_from_store, expected)
        self._fingerprint: Batcher[Record] = Batcher(
            blocking, lambda items: mark_duplicates(run, items), expected
        )
        self._write: Batcher[tuple[Job, Record]] = Batcher(
            blocking, lambda pages: write_pages(run, pages), expected
        )

    async def extract(self, job: Job, item: Record) -> bool:
        if job.download is None:
            await self._load((job, item))
            return job.again is None
        try:
            reading = await self._parsers.run(read, job.download, self._fetcher.rules_for(job.entry))
        except ParserError as error:
            job.fail(Fault(error.reason, str(error), Blame.PAGE), self._fetcher.retries, of_host=False)
            return False
        self._decide(job, reading)
        if job.visit is None or job.visit.outcome != Outcome.STORED:
            return False
        _fill(item, new_record(job, reading.content))
        return True

    def _decide(self, job: Job, reading: Reading) -> None:
        url = job.entry.url
        if reading.outcome == Outcome.REDIRECT:
            job.redirect(reading.target)
            return
        unkept = reading.outcome == Outcome.STORED and not self._run.scope.keeps(url)
        visit = job.answer(
            Outcome.UNKEPT if unkept else reading.outcome, reading.reason, reading.detail, reading.links
        )
        visit.filled = reading.filled
        if reading.outcome != Outcome.SITEMAP:
            visit.barren = self._run.traps.is_barren(url, reading.shows)

    def _fill_from_store(self, pages: Sequence[tuple[Job, Record]]) -> None:
        """For a 304: the stored record goes through the pipelines again."""
        for (job, item), record in zip(
            pages, load_records(self._run, [job for job, _ in pages]), strict=True
        ):
            if record is None:
                job.give_back()
            else:
                _fill(item, new_record(job, record))

    async def fingerprint(self, job: Job, item: Record) -> bool:
        await self._fingerprint(item)
        return True

    async def store(self, job: Job, item: Record) -> bool:
        if not await self._leases.holds(job.lease):
            job.give_back()
            return False
        await self._write((job, item))
        return True


def _fill(item: Record, record: Record) -> None:
    """Keeps the record's order of fields, and what earlier pipelines have added."""
    extras = {name: value for name, value in item.items() if name not in record}
    item.clear()
    item.update(record | extras)
