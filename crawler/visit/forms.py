"""A worker's part in forms: it keeps those that it meets, and reads the answers to queries."""

import logging

from crawler.engine.blocking import Blocking
from crawler.forms.catalog import keep_forms
from crawler.parser.pool import ParserError, ParserPool
from crawler.parser.reading import Download, Reading
from crawler.runs.active import ActiveRun
from crawler.util.recent import Recent
from crawler.visit.fetch import Fetcher
from crawler.visit.jobs import Job

logger = logging.getLogger(__name__)

_LOOKS_A_HOST = 300
"""Pages of one host that are parsed a second time for their forms."""


class FormWatch:
    def __init__(self, run: ActiveRun, blocking: Blocking, fetcher: Fetcher, parsers: ParserPool) -> None:
        self._run = run
        self._blocking = blocking
        self._fetcher = fetcher
        self._parsers = parsers
        self._depths: Recent[tuple[str, str], int] = Recent(50_000)
        self._looks: Recent[str, int] = Recent(50_000)

    async def read_answer(self, job: Job, download: Download) -> Reading:
        from crawler.forms.answers import read_answer

        rules = self._fetcher.rules_for(job.entry)
        return await self._parsers.run(read_answer, download, rules, job.entry.request)

    async def note(self, job: Job, reading: Reading) -> None:
        """Runs before the page's visit is written, so a crash cannot lose a form."""
        entry, jars = job.entry, self._fetcher.requests.cookies
        if "next" in reading.results and jars:
            # The site ties its tokens to a session, and another worker may take the next step.
            job.cookies = jars.from_browser(entry.url, jars.for_browser(entry.host))
        keys = [(entry.host, signature) for signature in reading.forms]
        if all((depth := self._depths.get(key)) is not None and depth <= entry.depth for key in keys):
            return
        looks = self._looks.get(entry.host) or 0
        if looks >= _LOOKS_A_HOST:
            return
        from crawler.forms.answers import describe_forms

        self._looks[entry.host] = looks + 1
        rules, text = self._fetcher.rules_for(entry), reading.content.get("text", "")[:2000]
        try:
            described = await self._parsers.run(describe_forms, job.download, rules, text)
        except ParserError as error:
            # The page itself has been read, and is not to be lost over its forms.
            logger.warning("Cannot read the forms of %s: %s", entry.url, error)
            described = []
        await self._blocking.call(keep_forms, self._run, entry, described)
        for key in keys:
            self._depths[key] = entry.depth
