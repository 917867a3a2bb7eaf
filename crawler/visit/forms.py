"""Keeps the forms that a worker meets."""

import logging

from crawler.forms.catalog import keep_forms
from crawler.model.entries import Entry
from crawler.parser.pool import ParserError, ParserPool
from crawler.parser.reading import Download, Reading
from crawler.runs.active import ActiveRun
from crawler.util.blocking import Blocking
from crawler.util.recent import Recent

logger = logging.getLogger(__name__)

_LOOKS_A_HOST = 300
"""Pages of one host that are parsed a second time for their forms."""


class FormWatch:
    def __init__(self, run: ActiveRun, blocking: Blocking, parsers: ParserPool) -> None:
        self._run = run
        self._blocking = blocking
        self._parsers = parsers
        self._depths: Recent[tuple[str, str], int] = Recent(50_000)
        self._looks: Recent[str, int] = Recent(50_000)

    async def note(self, entry: Entry, download: Download, reading: Reading) -> None:
        """Runs before the page's visit is written, so a crash cannot lose a form."""
        keys = [(entry.host, signature) for signature in reading.forms]
        if all((depth := self._depths.get(key)) is not None and depth <= entry.depth for key in keys):
            return
        looks = self._looks.get(entry.host) or 0
        if looks >= _LOOKS_A_HOST:
            return
        from crawler.forms.answers import describe_forms

        self._looks[entry.host] = looks + 1
        rules, text = self._run.rules_for(entry)[0], reading.content.get("text", "")[:2000]
        try:
            described = await self._parsers.run(describe_forms, download, rules, text)
        except ParserError as error:
            # The page itself has been read, and is not to be lost over its forms.
            logger.warning("Cannot read the forms of %s: %s", entry.url, error)
            described = []
        await self._blocking.call(keep_forms, self._run, entry, described)
        for key in keys:
            self._depths[key] = entry.depth
