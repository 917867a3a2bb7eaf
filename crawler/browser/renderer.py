"""Decides which of a run's pages go to the browser, and turns what it draws into a page for the parsers."""

import codecs
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from crawler.browser.chromium import find_chromium
from crawler.browser.relay import Cache, Relay
from crawler.engine.blocking import Blocking
from crawler.engine.handler import DownloadError
from crawler.errors import BadInputError
from crawler.model.urls import route_of
from crawler.model.visits import NOT_RENDERED, RENDERED, Outcome
from crawler.parser.reading import Reading
from crawler.runs.active import ActiveRun
from crawler.util.recent import Recent
from crawler.visit.jobs import Job
from crawler.visit.requests import Requests

if TYPE_CHECKING:
    from crawler.browser.browser import Browser
    from crawler.browser.drawing import Drawing
    from crawler.visit.fetch import Fetch

_NOTE = "render:"
_NOTE_SECONDS = 7 * 86_400
_ASK_AGAIN_SECONDS = 30.0


class Renderer:
    """A page is rendered inside its turn. Holding every turn until its page is parsed would slow static sites, so
    only hosts known to have shells do: the first shell of a host is noted on the board, and fetched again.
    """

    def __init__(self, run: ActiveRun, crawler: Crawler, blocking: Blocking, requests: Requests) -> None:
        self._run = run
        self._crawler = crawler
        self._blocking = blocking
        self._requests = requests
        self._tabs = int(run.backends.config.number("BROWSER_TABS"))
        self._has_shells: Recent[str, tuple[bool, float]] = Recent(20_000)
        self._held: dict[Job, Fetch] = {}
        self._relays: set[Relay] = set()
        self._cache = Cache()
        self._browser: Browser | None = None
        self._aborted = False
        self._missing: BadInputError | None = None
        try:
            self._path = find_chromium(run.backends.config)
        except BadInputError as error:
            self._missing = error

    async def before(self, fetch: "Fetch") -> None:
        """Holds the turn of a page that may need the browser."""
        job = fetch.job
        mode = self._run.options.for_host(job.entry.host).render
        if self._missing and mode == "always":
            raise self._missing
        if self._missing or mode == "never":
            return
        if mode == "always":
            job.conditional = False
        if mode == "always" or route_of(job.entry.url) or await self._is_noted(job.entry.host):
            self._held[job] = fetch
            fetch.turn.hold()

    def after(self, job: Job) -> None:
        if fetch := self._held.pop(job, None):
            fetch.turn.release()

    async def _is_noted(self, host: str) -> bool:
        known = self._has_shells.get(host)
        if known is None or not (known[0] or time.monotonic() < known[1]):
            note = await self._blocking.call(self._run.frontier.board.get, _NOTE + host)
            known = self._has_shells[host] = bool(note), time.monotonic() + _ASK_AGAIN_SECONDS
        return known[0]

    async def read(self, job: Job, parse: Callable[[], Awaitable[Reading]], retries: int) -> Reading | None:
        """What the job's page says, rendered if it has to be. None if the job is decided without that."""
        reading, host = await parse(), job.entry.host
        mode = self._run.options.for_host(host).render
        is_needed = reading.is_shell or (
            (mode == "always" or bool(route_of(job.entry.url))) and _is_html_page(job, reading)
        )
        if is_needed:
            # The shell stays the same while its content changes, so neither a 304 nor equal bytes say anything.
            job.notes |= dict.fromkeys(("etag", "last_modified", "body"))
        if mode == "never" or not is_needed:
            self.after(job)
            return reading
        if self._missing:
            return _warned(reading, f"{NOT_RENDERED}: {self._missing}", [f"{NOT_RENDERED}: {self._missing}"])
        if job not in self._held:
            self._has_shells[host] = True, 0.0
            await self._blocking.call(self._run.frontier.board.put, _NOTE + host, "1", _NOTE_SECONDS)
            job.give_back()
            return None
        try:
            drawing = await self._draw(self._held[job], reading.content.get("encoding"))
            self._take(job, drawing, retries)
        except BadInputError as error:
            self._missing = error
            job.give_back()
        except DownloadError as error:
            job.fail(error.fault, retries, of_host=False)
        self.after(job)
        if self._aborted:
            job.give_back()
        if job.decided:
            return None
        return _warned(await parse(), RENDERED, list(drawing.relay.warnings.values()))

    async def _draw(self, fetch: "Fetch", encoding: str | None) -> "Drawing":
        from crawler.browser.browser import Browser
        from crawler.browser.drawing import Drawing

        job, cookies = fetch.job, self._requests.cookies
        download, host = job.download, job.entry.host
        assert download
        # Where a page declares nothing the parser takes UTF-8, and a browser would not.
        label = self._run.options.for_host(host).encoding or (encoding if encoding == "utf-8" else None)
        _, _, parameters = (download.content_type or "").partition(";")
        relay = Relay(job, fetch.turn, fetch.robots, self._crawler, self._requests, self._cache)
        drawing = Drawing(
            download.url,
            download.body,
            f"text/html; charset={label}" if label else f"text/html;{parameters}",
            self._requests.user_agent(host),
            cookies.for_browser(host) if cookies else [],
            relay,
        )
        self._browser = self._browser or Browser(self._crawler, self._path, self._tabs, self._run.say)
        self._relays.add(relay)
        if self._aborted:
            relay.close()
        try:
            await self._browser.draw(drawing)
        finally:
            self._relays.discard(relay)
            if relay.fault:
                fetch.turn.put_off(relay.fault.retry_after)
        return drawing

    def _take(self, job: Job, drawing: "Drawing", retries: int) -> None:
        assert job.download
        fault = drawing.relay.fault
        if drawing.moved_to:
            # A script that sets a cookie and reloads expects the next request to have it.
            if self._requests.cookies:
                job.cookies = self._requests.cookies.from_browser(job.entry.url, drawing.cookies)[-50:]
            job.redirect(drawing.moved_to)
        elif fault and (drawing.is_thin or (fault.retry_after and job.entry.attempts < retries)):
            raise DownloadError(fault)
        else:
            job.notes["script_met_wall"] = drawing.relay.met_login_page or (
                drawing.relay.was_refused and drawing.is_thin
            )
            # The mark outranks any charset that the page declares or the options force.
            body = codecs.BOM_UTF8 + drawing.html.encode("utf-8", "replace")
            job.download = replace(
                job.download, body=body, content_type="text/html; charset=utf-8", drawn=tuple(drawing.links)
            )

    def abort(self) -> None:
        self._aborted = True
        for relay in self._relays:
            relay.close()

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()


def _is_html_page(job: Job, reading: Reading) -> bool:
    is_html = job.download is not None and "html" in job.download.media_type
    return is_html and reading.outcome not in (Outcome.SITEMAP, Outcome.REDIRECT)


def _warned(reading: Reading, detail: str, warnings: list[str]) -> Reading:
    reading.detail = reading.detail or detail
    if reading.content:
        reading.content["warnings"] += warnings
    return reading
