"""Reads a fresh body in a parser process, with the browser's help if a script draws it, and gives it its visit."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from crawler.archive.attachments import as_attached, pages_of_files
from crawler.archive.pages import Before, Capture, what_was_before
from crawler.archive.versions import says_the_same
from crawler.browser.renderer import Rendered, Renderer
from crawler.engine.pump import Turn
from crawler.html.sniff import is_file
from crawler.login.logins import Identity, Logins
from crawler.model.entries import ATTACHMENT
from crawler.model.records import Record
from crawler.model.urls import digest
from crawler.model.visits import NOT_RENDERED, PAGES, Outcome
from crawler.parser.pool import ParserError, ParserPool
from crawler.parser.reading import SOFT_404, Download, Reading, kept_unread, page_of, read
from crawler.policy.retries import Blame, Fault
from crawler.policy.robots import Robots
from crawler.recipes.steps import GOES_ON, SEEMS_TO_GO_ON
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import GONE, Attempt, Requeued, Result, Visited
from crawler.util.blocking import Batcher, Blocking
from crawler.visit.doubts import suspicion_of_page
from crawler.visit.files import as_plain_link
from crawler.visit.forms import FormWatch
from crawler.visit.probes import Probes
from crawler.visit.responses import Fresh
from crawler.visit.topics import judge_topic


@dataclass(frozen=True)
class Page:
    """A document that has been read."""

    capture: Capture
    reading: Reading
    is_held: bool


class Read(NamedTuple):
    result: Result
    page: Page | None = None


class Reader:
    def __init__(
        self,
        run: ActiveRun,
        blocking: Blocking,
        parsers: ParserPool,
        renderer: Renderer,
        logins: Logins,
        probes: Probes,
    ) -> None:
        self._run = run
        self._parsers = parsers
        self._renderer = renderer
        self._logins = logins
        self._forms = FormWatch(run, blocking, parsers)
        self._probes = probes
        self._pages_of_files = Batcher(blocking, pages_of_files)
        self._before: Batcher[tuple[Attempt, Record], Before | None] = Batcher(blocking, what_was_before)

    async def read(self, fresh: Fresh, turn: Turn, robots: Robots, identity: Identity) -> Read:
        attempt = fresh.attempt
        try:
            if "detail" in attempt.entry.request:
                from crawler.parser.details import detail_download

                made = await self._parsers.run(
                    detail_download, fresh.download, attempt.entry.request["detail"]
                )
                if made is None:
                    return Read(
                        attempt.owed("unreadable", "its list's recipe finds no content in the answer")
                    )
                fresh = replace(fresh, download=made)
            if attempt.entry.type == ATTACHMENT and not fresh.download.is_attachment:
                plain = await self._in_place_of_a_file(attempt, identity, fresh.download)
                if not isinstance(plain, Attempt):
                    return Read(plain)
                attempt = plain
            rendered = await self._renderer.read(
                attempt,
                turn,
                robots,
                fresh.download,
                lambda download: self._parse(attempt, identity, download),
            )
            if not isinstance(rendered, Rendered):
                return Read(rendered)
            turn.release()
            attempt, download, reading = (
                rendered.attempt,
                identity.scrubbed(rendered.download),
                rendered.reading,
            )
            if walled := await self._logins.judge_page(attempt, identity, download, rendered.met_wall):
                return Read(walled)
            await self._note_topic(attempt, download, reading)
        except ParserError as error:
            failed = attempt.failed(Fault(error.reason, str(error), Blame.PAGE), of_host=False)
            body = identity.scrubbed(fresh.download)
            return Read(replace(failed, unreadable=body) if isinstance(failed, Visited) else failed)
        if reading.outcome == Outcome.BLOCKED:
            return Read(attempt.blocked(reading.reason, reading.detail))
        if (
            reading.outcome in PAGES
            and not download.spool
            and await self._probes.has_session_id(attempt, robots, reading)
        ):
            return Read(Requeued(attempt.entry))  # Triage gives it the key without that parameter.
        if reading.may_be_soft_404 and await self._probes.is_not_found_page(attempt, robots, reading):
            reading = Reading(Outcome.FAILED, *SOFT_404, reading.links)
        await self._forms.note(attempt.entry, download, reading)
        file = await self._as_file(attempt, download, reading.content)
        is_known = attempt.earlier is not None and reading.outcome in PAGES
        before = await self._before((attempt, reading.content)) if is_known else None
        lacks_a_browser = any(words in (reading.detail or "") for words in (NOT_RENDERED, SEEMS_TO_GO_ON))
        if before and before.text and lacks_a_browser and download.drawn is None and reading.is_shell:
            # The record is of the page as a browser drew it, and its bare shell is no news.
            return Read(attempt.owed("not_rendered", reading.detail or ""))
        reads_as_before = await self._reads_as_before(attempt, before, reading.content)
        suspicion = None if reads_as_before else suspicion_of_page(attempt, reading, before)
        result = replace(_visited(attempt, download, reading), suspicion=suspicion)
        if not reading.content:
            return Read(result)
        reading.content["warnings"] += fresh.warnings
        is_dated = bool(reading.content["published"])
        capture = Capture(
            attempt.id, attempt.stamp, download, result.visit.reading, reads_as_before, is_dated, file
        )
        return Read(result, Page(capture, reading, suspicion is not None))

    async def _parse(self, attempt: Attempt, identity: Identity, download: Download) -> Reading:
        download = replace(identity.scrubbed(download), follows=attempt.follows)
        rules = self._run.rules_for(attempt.entry)[0]
        if "query" in attempt.entry.request:
            from crawler.forms.answers import read_answer

            return await self._parsers.run(read_answer, download, rules, attempt.entry.request)
        try:
            return await self._parsers.run(read, download, rules)
        except ParserError as error:
            if not download.is_attachment:
                raise
            return kept_unread(download, str(error))

    async def _in_place_of_a_file(
        self, attempt: Attempt, identity: Identity, download: Download
    ) -> Attempt | Result:
        """A web page where an attachment was expected may ask for a login, lead on to the file, or be a page."""
        reading = await self._parse(attempt, identity, download)
        if walled := await self._logins.judge_page(attempt, identity, identity.scrubbed(download), False):
            return walled
        if reading.outcome == Outcome.BLOCKED:
            return attempt.blocked(reading.reason, reading.detail)
        return (
            attempt.redirected(reading.target)
            if reading.outcome == Outcome.REDIRECT
            else as_plain_link(attempt)
        )

    async def _as_file(self, attempt: Attempt, download: Download, content: Record) -> Record | None:
        """Gives a file's content its name and its page. Returns what the file says itself, or None for a page."""
        if not content or not (download.is_attachment or is_file(download.media_type)):
            return None
        own = {"name": download.name, "size": download.size}
        own |= {"title": content["title"], "published": content["published"]}
        content |= as_attached(
            own, download.url, content["content_type"], *await self._pages_of_files(attempt)
        )
        return own

    async def _note_topic(self, attempt: Attempt, download: Download, reading: Reading) -> None:
        rules, entry = self._run.rules_for(attempt.entry)[0], attempt.entry
        # An attachment is on the topic of its page.
        if rules.topic and reading.content and not download.is_attachment:
            record = reading.content | {"url": entry.page_url, "source": entry.source, "html": ""}
            page = page_of(download, rules) if "html" in download.media_type else None
            reading.results["topic"] = await self._parsers.run(judge_topic, rules.topic, record, page)

    async def _reads_as_before(self, attempt: Attempt, before: Before | None, content: Record) -> bool:
        """Another extractor, template or release is no change of the page's: the old body is read the new way."""
        if not (content and before and before.download):
            return False
        try:
            again = await self._parsers.run(read, before.download, self._run.rules_for(attempt.entry)[0])
        except ParserError:
            return False
        return says_the_same(again.content, content, self._run.options.changes)


def _left_out(attempt: Attempt, reading: Reading) -> list[str]:
    """As `Visit.left_out`."""
    content, cutoff = reading.content, attempt.run.cutoff
    is_list = content["page_type"] in ("navigation", "forum")
    # A row's, a feed's or its page's date has let it in, and a page may well quote an earlier one.
    is_let_in = attempt.entry.date or content.get("attached_to")
    if cutoff and not (is_list or is_let_in) and cutoff.excludes(content["published"]):
        return ["newer_than", content["published"]]
    if not reading.results.get("topic", {}).get("matches", True):
        return ["topic", attempt.run.options.topic or ""]
    return []


def _visited(attempt: Attempt, download: Download, reading: Reading) -> Visited:
    run, url = attempt.run, attempt.entry.url
    if reading.outcome == Outcome.REDIRECT:
        return attempt.redirected(reading.target)
    is_unkept = reading.outcome == Outcome.STORED and not run.scope.keeps(url, attempt.entry.type)
    visit = attempt.answered(
        Outcome.UNKEPT if is_unkept else reading.outcome, reading.reason, reading.detail
    ).visit
    if reading.reason == GOES_ON or "next" in reading.results:
        # Even if the page stays the same, the next run has to warn again, or to make the request for its own day.
        visit.etag = visit.last_modified = visit.body = None
    if visit.outcome == Outcome.STORED and (left_out := _left_out(attempt, reading)):
        visit.outcome = visit.answer = Outcome.UNKEPT
        visit.reason, visit.left_out = left_out[0], left_out
    visit.data, visit.filled, visit.results = reading.links, reading.filled, reading.results
    visit.series = digest(run.crawl, reading.part["series"]) if reading.part else None
    if reading.outcome != Outcome.SITEMAP:
        visit.barren, visit.shows = run.traps.is_barren(url, reading.shows), reading.shows
    return Visited(
        visit,
        unreadable=download if visit.outcome == Outcome.FAILED and visit.reason not in GONE else None,
        is_article=reading.content.get("page_type", "navigation") != "navigation",
    )
