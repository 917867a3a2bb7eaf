"""Decides which lists go to the browser, and keeps what it finds: a recipe for all workers, or the rows."""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from crawler.lists.script_pagers import LOADS_MORE
from crawler.model.urls import digest, url_key
from crawler.model.visits import Outcome, pack_links, unpack_links
from crawler.parser.pool import ParserPool
from crawler.parser.reading import Download, Reading, read
from crawler.recipes.steps import DRIVE, GOES_ON, Step, goes_on, resumed
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt
from crawler.runs.templates import write_recipe
from crawler.util.blocking import Blocking

if TYPE_CHECKING:
    from crawler.browser.list_tour import Tour

_NOTE_SECONDS = 7 * 86_400
_DRIVEN = "driven"
_FALSE_HINTS = 3
"""After so many pages of a host on which a mere hint came to nothing, that hint is ignored there."""
_HINTS = (LOADS_MORE, "rows that load on scrolling", "a table that a script fills")


class Lists:
    def __init__(self, run: ActiveRun, blocking: Blocking, parsers: ParserPool) -> None:
        self._run = run
        self._blocking = blocking
        self._parsers = parsers
        self._false_hints = Counter[tuple[str, str | None]]()

    def _note(self, url: str) -> str:
        return f"list:{digest(self._run.crawl, url_key(url))}"

    async def needs_browser(self, attempt: Attempt, reading: Reading) -> bool:
        """Not if the browser has found no more in these very rows."""
        if is_return(attempt):
            return True
        if not reading.list_sign or self._false_hints[attempt.entry.host, reading.list_sign] >= _FALSE_HINTS:
            return False
        return await self._blocking.call(
            self._run.frontier.board.get, self._note(attempt.entry.url)
        ) != _mark(reading)

    async def follow(
        self,
        attempt: Attempt,
        served: Download,
        reading: Reading,
        is_shell: bool,
        show: "Callable[[Tour], Awaitable[None]]",
    ) -> Reading:
        """The page's reading with the list's rows, or with the first request of its new recipe."""
        from crawler.browser.list_tour import Tour

        run, entry, board = self._run, attempt.entry, self._run.frontier.board
        step, note = Step.of(entry.request) or Step(entry.url), self._note(entry.url)
        is_driven = step.attempt == DRIVE or await self._blocking.call(board.get, note) == _DRIVEN
        rules = run.rules_for(entry)[0]
        tour = Tour(
            served,
            rules,
            self._parsers,
            run.options.max_paging,
            may_learn=not is_driven,
            is_shell=is_shell,
            may_fetch=lambda url: run.scope.refusal(url, entry.depth + 1, source=entry.source) is None,
        )
        await show(tour)
        if tour.recipe:
            await self._blocking.call(write_recipe, run.store, run.crawl, entry.url, tour.recipe)
            await self._blocking.call(run.refresh)
            run.say(f"Learnt how the list at {entry.url} is paged.")
            learnt = await self._parsers.run(read, served, run.rules_for(entry)[0])
            if "next" in learnt.results:
                learnt.results["next"] = resumed(learnt.results["next"], step.attempt, len(tour.rows))
            if step.is_return:
                learnt = Reading(Outcome.QUERY, links=learnt.links, results=learnt.results)
            learnt.detail = "its list is read by a recipe that the browser has just learnt"
            return replace(learnt, is_read=True)
        if step.attempt == DRIVE:
            await self._blocking.call(write_recipe, run.store, run.crawl, entry.url, None)
            await self._blocking.call(board.put, note, _DRIVEN, _NOTE_SECONDS)
        has_nothing = tour.is_static or not tour.rows or (tour.pages == 1 and _are_known(tour, reading))
        if has_nothing and not tour.unfinished:
            self._false_hints[entry.host, reading.list_sign] += (reading.list_sign or "").startswith(_HINTS)
            await self._blocking.call(board.put, note, _mark(reading), _NOTE_SECONDS)
            return (
                Reading(Outcome.QUERY, detail="the browser found no more rows") if step.is_return else reading
            )
        return _with_rows(reading, tour, entry.url)


def is_return(attempt: Attempt) -> bool:
    step = Step.of(attempt.entry.request)
    return bool(step and step.is_return)


def going_on(reading: Reading, url: str, why: str) -> Reading:
    reading.reason, reading.detail = GOES_ON, goes_on(url, why)
    if reading.content:
        reading.content["warnings"].append(reading.detail)
    return reading


def _mark(reading: Reading) -> str:
    return digest(repr(reading.results.get("rows") or reading.shows))


def _are_known(tour: "Tour", reading: Reading) -> bool:
    known = {link.url for link in unpack_links(reading.links)} if reading.links else set()
    text = "".join(reading.content.get("text", "").split())
    return all(
        row.url in known if row.url else "".join(str(row.fields.get("title")).split()) in text
        for row in tour.rows.values()
    )


def _with_rows(reading: Reading, tour: "Tour", url: str) -> Reading:
    from crawler.html.page import Page
    from crawler.model.document import Document
    from crawler.recipes.pages import MOST_ROWS, rows_of, with_rows

    records = [record.to_dict() for record in tour.rows.values()]
    rows = rows_of(Page("", url), Document(records=records))
    links = unpack_links(reading.links) if reading.links else []
    reading.links = pack_links(with_rows(links, rows, tour.links, nofollow=False))
    reading.results, reading.part = {"rows": rows[:MOST_ROWS]}, None
    reading.detail = f"the browser went through {tour.pages} of its list's pages, with {len(records)} rows"
    if reading.content:
        reading.content |= {"records": records[:MOST_ROWS], "page_type": "navigation", "extractor": "list"}
    return going_on(reading, url, tour.unfinished) if tour.unfinished else reading
