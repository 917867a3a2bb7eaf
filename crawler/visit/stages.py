"""What the three item pipelines do to a page."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from crawler.archive.duplicates import mark_duplicates
from crawler.archive.pages import load_unchanged, new_record, read_otherwise, write_pages
from crawler.archive.parts import write_parts
from crawler.archive.versions import says_the_same
from crawler.engine.blocking import Batcher, Blocking
from crawler.engine.leases import Leases
from crawler.model.records import RECORD_FIELDS, Record
from crawler.model.urls import digest
from crawler.model.visits import Outcome
from crawler.parser.pool import ParserError, ParserPool
from crawler.parser.reading import Download, Reading, read
from crawler.policy.retries import Blame, Fault
from crawler.runs.active import ActiveRun
from crawler.visit.fetch import Fetcher
from crawler.visit.forms import FormWatch
from crawler.visit.jobs import Job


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
        may_gather: Callable[[], bool],
    ) -> None:
        self._run = run
        self._leases = leases
        self._fetcher = fetcher
        self._parsers = parsers
        self._forms = FormWatch(run, blocking, fetcher, parsers)
        self._load = Batcher(blocking, self._fill_from_store, expected, may_gather)
        self._recall: Batcher[tuple[Job, Record, list[Download]]] = Batcher(
            blocking, lambda pages: read_otherwise(run, pages)
        )
        self._fingerprint: Batcher[tuple[Record, bytes | None]] = Batcher(
            blocking,
            lambda pages: mark_duplicates(run.store, run.crawl, run.number, pages),
            expected,
            lambda: parsers.is_busy() or may_gather(),
        )
        self._write: Batcher[tuple[Job, Record]] = Batcher(
            blocking, lambda pages: write_pages(run, pages), expected
        )
        self._hold: Batcher[tuple[Job, Record]] = Batcher(blocking, lambda pages: write_parts(run, pages))

    async def extract(self, job: Job, item: Record) -> bool:
        if job.download is None and job.visit and job.visit.series:
            job.stored = True
            return False
        if job.download is None:
            await self._load((job, item))
            return job.again is None
        try:
            reading = await self._fetcher.renderer.read(job, lambda: self._parse(job), self._fetcher.retries)
            job.download = self._fetcher.logins.scrubbed(job)
            if reading:
                await self._fetcher.logins.judge_page(job)
            if reading and not job.decided:
                await self._forms.note(job, reading)
        except ParserError as error:
            job.fail(Fault(error.reason, str(error), Blame.PAGE), self._fetcher.retries, of_host=False)
            return False
        if reading is None or job.decided:
            return False
        self._decide(job, reading)
        if job.visit is None or not (job.visit.outcome == Outcome.STORED or job.part):
            return False
        job.fingerprint, job.is_article = reading.fingerprint, reading.content["page_type"] != "navigation"
        job.reads_as_before = job.earlier is not None and await self._reads_as_before(job, reading.content)
        _fill(item, new_record(job, reading.content))
        # `keep` may leave out a part, and still want the article.
        return job.visit.outcome == Outcome.STORED or await self.store(job, item)

    async def _parse(self, job: Job) -> Reading:
        download = replace(self._fetcher.logins.scrubbed(job), follows=job.follows)
        if "query" in job.entry.request:
            return await self._forms.read_answer(job, download)
        return await self._parsers.run(read, download, self._fetcher.rules_for(job.entry))

    async def _reads_as_before(self, job: Job, content: Record) -> bool:
        """Another extractor, template or release is no change of the page's: the old body is read the new way."""
        found: list[Download] = []
        await self._recall((job, content, found))
        if not found:
            return False
        try:
            before = await self._parsers.run(read, found[0], self._fetcher.rules_for(job.entry))
        except ParserError:
            return False
        return says_the_same(before.content, content)

    def _decide(self, job: Job, reading: Reading) -> None:
        url = job.entry.url
        if reading.outcome == Outcome.REDIRECT:
            job.redirect(reading.target)
            return
        unkept = reading.outcome == Outcome.STORED and not self._run.scope.keeps(url)
        visit = job.answer(
            Outcome.UNKEPT if unkept else reading.outcome, reading.reason, reading.detail, reading.links
        )
        visit.filled, job.part = reading.filled, reading.part
        visit.series = digest(self._run.crawl, job.part["series"]) if job.part else None
        visit.results = reading.results
        if reading.outcome != Outcome.SITEMAP:
            visit.barren = self._run.traps.is_barren(url, reading.shows)

    def _fill_from_store(self, pages: Sequence[tuple[Job, Record]]) -> None:
        """For an unchanged page: the stored record goes through the pipelines again."""
        for (job, item), record in zip(
            pages, load_unchanged(self._run, [job for job, _ in pages]), strict=True
        ):
            if record is None:
                job.give_back()
            else:
                _fill(item, record)

    async def fingerprint(self, job: Job, item: Record) -> bool:
        if job.download and not job.part:
            await self._fingerprint((item, job.fingerprint))
        return True

    async def store(self, job: Job, item: Record) -> bool:
        if not await self._leases.holds(job.lease):
            job.give_back()
            return False
        if job.part:
            await self._hold((job, item))
        elif job.download or len(item) > len(RECORD_FIELDS):
            await self._write((job, item))
        job.stored = True
        return not job.part


def _fill(item: Record, record: Record) -> None:
    """Keeps the record's order of fields, and what earlier pipelines have added."""
    extras = {name: value for name, value in item.items() if name not in record}
    item.clear()
    item.update(record | extras)
