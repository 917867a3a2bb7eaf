"""Which answers are not believed at once: those that would replace a page wholly, or say that it is no more."""

from dataclasses import replace

from crawler.archive.pages import Before
from crawler.engine.pump import Turn
from crawler.model.suspicion import Suspicion
from crawler.model.urls import digest
from crawler.model.visits import BLOCKING, PAGES, Outcome, unpack_links
from crawler.parser.reading import Reading
from crawler.policy.walls import is_replaced, signatures
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import GONE, Attempt, Result, Visited
from crawler.util.blocking import Blocking
from crawler.util.recent import Recent

_LEAST_LINKS, _KEPT_LINKS = 3, 0.35
_SLOWER_BY, _SLOWEST, _WALLS_IN_A_ROW = 0.1, 1.0, 50


def _may_be_doubted(attempt: Attempt) -> bool:
    return attempt.run.options.believe_seconds > 0 and not attempt.entry.is_always_sent


def _had_content(attempt: Attempt) -> bool:
    return attempt.earlier is not None and attempt.earlier.answer in (*PAGES, Outcome.SITEMAP)


def suspicion_of_page(attempt: Attempt, reading: Reading, before: Before | None) -> Suspicion | None:
    """`before` is what the store has, if that differs."""
    earlier, url = attempt.earlier, attempt.entry.url
    if reading.outcome not in PAGES or reading.part or not _may_be_doubted(attempt):
        return None
    if not (earlier and _had_content(attempt)):
        is_arrival = attempt.entry.held_from is not None
        return Suspicion("arrival", signatures(url, *reading.opening), url) if is_arrival else None
    if before:
        is_list = before.page_type == reading.content.get("page_type") == "navigation"
        is_new_rows = (
            is_list and before.title == reading.content["title"] and len(reading.content["records"]) > 2
        )
        text = reading.content.get("text", "")
        if before.text.strip():
            is_lost = is_replaced(before.text, text)
        else:
            # A scan, an archive or a page of pictures has no text to compare.
            is_other_type = reading.content.get("content_type") != before.content_type
            is_lost = bool(earlier.shows and (is_other_type or text.strip() or not reading.shows))
        if is_new_rows or not is_lost:
            return None
    elif earlier.answer == Outcome.STORED:
        if reading.outcome == Outcome.STORED:
            return None
    else:
        # There is no record to compare with, but the links that lead on from it are at stake.
        old, new = {link.url for link in earlier.links}, {link.url for link in unpack_links(reading.links)}
        if len(old) < _LEAST_LINKS or len(old & new) >= _KEPT_LINKS * len(old):
            return None
    if reading.shows is None:
        return Suspicion("empty")
    return Suspicion("text", signatures(url, *reading.opening), earlier.shows or earlier.body or url)


def suspected(attempt: Attempt, result: Result) -> Result:
    """Marks a stored page's 404, redirect, or JSON in its place. A 410 is nobody's accident."""
    if not (isinstance(result, Visited) and _had_content(attempt) and _may_be_doubted(attempt)):
        return result
    visit = result.visit
    if visit.reason in GONE and visit.status != 410:
        return replace(result, suspicion=Suspicion("gone"))
    if visit.outcome == Outcome.REDIRECT and visit.target:
        # A login or status page is told where the visitor came from, but a script's own id is no such way back.
        place, _, query = visit.target.partition("?")
        target = visit.target if query and place == visit.url.partition("?")[0] else place
        return replace(result, suspicion=Suspicion("redirect", (digest(target)[:16],), visit.id))
    is_json, earlier = visit.outcome == Outcome.FILE and "json" in (visit.content_type or ""), attempt.earlier
    if is_json and earlier and (earlier.block or earlier.content_type != visit.content_type):
        return replace(result, suspicion=Suspicion("text", ("json",), visit.id))
    if visit.reason == "http_403":
        visit.transient = True
    return result


class Brake:
    """Leaves a host that has begun to block more time after each wall, and alone once it has shown nothing else."""

    def __init__(self, run: ActiveRun, blocking: Blocking) -> None:
        self._run = run
        self._blocking = blocking
        self._walls: Recent[str, int] = Recent(10_000)
        self._seen: Recent[tuple[str, str], bool] = Recent(10_000)

    async def after(self, turn: Turn, result: Result) -> None:
        if not (isinstance(result, Visited) and result.visit.status):
            return
        keys = [(turn.host, key) for key in result.suspicion.signatures] if result.suspicion else []
        is_known = result.visit.outcome == Outcome.BLOCKED
        is_wall = is_known or any(map(self._seen.get, keys))
        for key in keys:
            self._seen[key] = True
        walls = self._walls[turn.host] = (self._walls.get(turn.host) or 0) + 1 if is_wall else 0
        if walls:
            turn.ask_to_wait(2 * self._run.plan.pace(turn.host)[0] + min(walls * _SLOWER_BY, _SLOWEST))
        if is_known and walls >= _WALLS_IN_A_ROW:
            reason = {turn.host: f"{BLOCKING} {walls} times in a row, so it was left alone"}
            await self._blocking.call(self._run.frontier.set_aside, self._run.plan, reason)
