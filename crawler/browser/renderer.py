"""Decides which of a run's pages go to the browser, and turns what it draws into a page for the parsers."""

import codecs
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from scrapy.crawler import Crawler

from crawler.browser.chromium import find_chromium
from crawler.browser.cookies import for_browser, keep_from_browser
from crawler.browser.lists import Lists, going_on, is_return
from crawler.browser.relay import Cache, Relay
from crawler.engine.guards import GuardedGate
from crawler.engine.pump import Turn
from crawler.errors import BadInputError
from crawler.model.urls import host_of, route_of
from crawler.model.visits import NOT_RENDERED, RENDERED, Outcome
from crawler.net.jar import Jar
from crawler.net.messages import DownloadError, Request
from crawler.parser.pool import ParserPool
from crawler.parser.reading import Download, Reading
from crawler.policy.robots import Robots
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt, Result
from crawler.util.blocking import Blocking
from crawler.util.recent import Recent

if TYPE_CHECKING:
    from crawler.browser.browser import Browser
    from crawler.browser.drawing import Drawing
    from crawler.browser.list_tour import Tour

_Kind = TypeVar("_Kind", bound="Drawing")
_NOTE = "render:"
_NOTE_SECONDS = 7 * 86_400
_ASK_AGAIN_SECONDS = 30.0


@dataclass(frozen=True)
class Rendered:
    """A page as the parsers have read it, drawn by the browser if it had to be."""

    attempt: Attempt
    download: Download
    reading: Reading
    met_wall: bool = False
    """Whether its scripts were asked for a login."""


class Renderer:
    """A page is rendered inside its turn. Holding every turn until its page is parsed would slow static sites, so
    only hosts known to have shells do: the first shell of a host is noted on the board, and fetched again.
    """

    def __init__(
        self, run: ActiveRun, crawler: Crawler, gate: GuardedGate, blocking: Blocking, parsers: ParserPool
    ) -> None:
        self._run = run
        self._crawler = crawler
        self._blocking = blocking
        self._gate = gate
        self._tabs = int(run.backends.config.number("BROWSER_TABS"))
        self._has_shells: Recent[str, tuple[bool, float]] = Recent(20_000)
        self._cache = Cache()
        self._lists = Lists(run, blocking, parsers)
        self._browser: Browser | None = None
        self._missing: BadInputError | None = None
        try:
            self._path = find_chromium(run.backends.config)
        except BadInputError as error:
            self._missing = error

    async def prepare(self, attempt: Attempt, turn: Turn) -> None:
        """Holds the turn of a page that may need the browser."""
        entry = attempt.entry
        mode = self._run.options.for_host(entry.host).render
        if self._missing and mode == "always":
            raise self._missing
        if self._missing or mode == "never" or "callback" in entry.request:
            return
        if mode == "always" or route_of(entry.url) or await self._is_noted(entry.host):
            turn.hold()

    async def _is_noted(self, host: str) -> bool:
        known = self._has_shells.get(host)
        if known is None or not (known[0] or time.monotonic() < known[1]):
            note = await self._blocking.call(self._run.frontier.board.get, _NOTE + host)
            known = self._has_shells[host] = bool(note), time.monotonic() + _ASK_AGAIN_SECONDS
        return known[0]

    async def read(
        self,
        attempt: Attempt,
        turn: Turn,
        robots: Robots,
        download: Download,
        parse: Callable[[Download], Awaitable[Reading]],
    ) -> Rendered | Result:
        reading = await parse(download)
        if is_return(attempt):
            page: Rendered | Result = Rendered(attempt, download, reading)
        else:
            page = await self._drawn(attempt, turn, robots, download, reading, parse)
        if not isinstance(page, Rendered) or not await self._lists.needs_browser(attempt, page.reading):
            return page
        return await self._with_list(page, turn, robots, download, reading.is_shell)

    async def _with_list(
        self, page: Rendered, turn: Turn, robots: Robots, served: Download, is_shell: bool
    ) -> Rendered | Result:
        attempt, reading, entry = page.attempt, page.reading, page.attempt.entry
        # Neither a 304 nor equal bytes say anything of the rows that a script brings.
        unrepeatable = attempt.knowing(replace(attempt.reply, etag=None, last_modified=None, body=None))
        if self._missing or self._run.options.for_host(entry.host).render == "never":
            if is_return(attempt):
                reading = Reading(Outcome.QUERY)
            sign = f"it has {reading.list_sign}" if reading.list_sign else "its next page did not fit"
            why = f"{sign}, and {self._missing or 'render is never'}"
            return replace(page, reading=going_on(reading, entry.url, why))
        if not turn.is_held:
            return await self._fetch_again(attempt)
        relay = Relay(entry.url, turn, robots, self._gate, self._cache)
        jar = self._gate.prepare(Request(entry.url))[1].jar

        async def show(tour: "Tour") -> None:
            from crawler.browser.list_tab import ListTab

            tab = self._drawing(ListTab, relay, jar, served, reading.content.get("encoding"))
            tab.work = tour.run
            try:
                await self._draw(tab)
            except DownloadError as error:
                tour.unfinished = error.fault.detail

        try:
            followed = await self._lists.follow(
                attempt, served, reading, is_shell or bool(route_of(entry.url)), show
            )
        except BadInputError as error:
            self._missing = error
            return attempt.given_back()
        if self._gate.is_aborted:
            return attempt.given_back()
        if followed.is_read:
            return Rendered(unrepeatable, served, followed)
        return replace(page, attempt=attempt if followed.detail is None else unrepeatable, reading=followed)

    async def _fetch_again(self, attempt: Attempt) -> Result:
        host = attempt.entry.host
        self._has_shells[host] = True, 0.0
        await self._blocking.call(self._run.frontier.board.put, _NOTE + host, "1", _NOTE_SECONDS)
        return attempt.given_back()

    async def _drawn(
        self,
        attempt: Attempt,
        turn: Turn,
        robots: Robots,
        download: Download,
        reading: Reading,
        parse: Callable[[Download], Awaitable[Reading]],
    ) -> Rendered | Result:
        entry = attempt.entry
        mode = self._run.options.for_host(entry.host).render
        is_page = "html" in download.media_type and reading.outcome not in (Outcome.SITEMAP, Outcome.REDIRECT)
        is_data = "detail" in entry.request or reading.content.get("extractor") == "list"
        is_asked_for = mode == "always" or (route_of(entry.url) and not reading.is_read)
        if not (
            reading.is_shell
            or (is_page and is_asked_for and not is_data and reading.outcome != Outcome.QUERY)
        ):
            return Rendered(attempt, download, reading)
        # The shell stays the same while its content changes, so neither a 304 nor equal bytes say anything.
        attempt = attempt.knowing(replace(attempt.reply, etag=None, last_modified=None, body=None))
        if mode == "never":
            return Rendered(attempt, download, reading)
        if self._missing:
            note = f"{NOT_RENDERED}: {self._missing}"
            return Rendered(attempt, download, _warned(reading, note, [note]))
        if not turn.is_held:
            return await self._fetch_again(attempt)
        from crawler.browser.drawing import Drawing

        relay = Relay(entry.url, turn, robots, self._gate, self._cache)
        jar = self._gate.prepare(Request(entry.url))[1].jar
        try:
            drawing = self._drawing(Drawing, relay, jar, download, reading.content.get("encoding"))
            await self._draw(drawing)
        except BadInputError as error:
            self._missing = error
            return attempt.given_back()
        except DownloadError as error:
            return (
                attempt.given_back() if self._gate.is_aborted else attempt.failed(error.fault, of_host=False)
            )
        if self._gate.is_aborted:
            return attempt.given_back()
        if drawing.moved_to:
            # A script that sets a cookie and reloads expects the next request to have it.
            if jar:
                keep_from_browser(jar, entry.host, drawing.cookies)
            return attempt.redirected(drawing.moved_to)
        if (fault := relay.fault) and (
            drawing.is_thin or (fault.retry_after and entry.attempts < self._run.retries)
        ):
            return attempt.failed(fault, of_host=False)
        # The mark outranks any charset that the page declares or the options force.
        body = codecs.BOM_UTF8 + drawing.html.encode("utf-8", "replace")
        drawn = replace(
            download, body=body, content_type="text/html; charset=utf-8", drawn=tuple(drawing.links)
        )
        reading = _warned(await parse(drawn), RENDERED, list(relay.warnings.values()))
        if not ("next" in reading.results or reading.content.get("next_page") or "query" in entry.request):
            reading.list_sign = reading.list_sign or drawing.list_sign
        return Rendered(
            attempt, drawn, reading, relay.met_login_page or (relay.was_refused and drawing.is_thin)
        )

    def _drawing(
        self, kind: type[_Kind], relay: Relay, jar: Jar | None, download: Download, encoding: str | None
    ) -> _Kind:
        host = host_of(download.url)
        # Where a page declares nothing the parser takes UTF-8, and a browser would not.
        label = self._run.options.for_host(host).encoding or (encoding if encoding == "utf-8" else None)
        _, _, parameters = (download.content_type or "").partition(";")
        return kind(
            download.url,
            download.body,
            f"text/html; charset={label}" if label else f"text/html;{parameters}",
            self._gate.profile.agent_for(host),
            for_browser(jar, host) if jar else [],
            relay,
        )

    async def _draw(self, drawing: "Drawing") -> None:
        from crawler.browser.browser import Browser

        self._browser = self._browser or Browser(self._crawler, self._path, self._tabs, self._run.say)
        await self._browser.draw(drawing)

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()


def _warned(reading: Reading, detail: str, warnings: list[str]) -> Reading:
    reading.detail = reading.detail or detail
    if reading.content:
        reading.content["warnings"] += warnings
    return reading
