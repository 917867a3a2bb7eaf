"""Settles the leases that need no request, and gives the others what the store knows about their URL."""

import time
from collections.abc import Sequence
from dataclasses import replace

from crawler.frontier.values import OVER_BUDGET, Lease
from crawler.model.entries import ATTACHMENT
from crawler.model.records import page_id
from crawler.model.visits import BLOCKING, FAILURES, Outcome, Visit
from crawler.policy.retries import MAX_EXPIRIES
from crawler.policy.revisits import Listed, is_due
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt, Requeued, Result, Settled
from crawler.store.base import Row
from crawler.store.schema import PAGES, VISITS
from crawler.visit.files import with_known_kind
from crawler.visit.revisits import listed_dates, was_passed_over


def triage(run: ActiveRun, leases: Sequence[Lease]) -> list[tuple[Attempt, Result | None]]:
    """An attempt that has no result is to be fetched."""
    if any(lease.entry.type == "seed" or not run.scope.trusts(lease.entry.host) for lease in leases):
        run.refresh()
    ids = [page_id(run.crawl, lease.entry.key) for lease in leases]
    visits = run.store.get(VISITS, ids)
    known = [key for key, lease in zip(ids, leases, strict=True) if key in visits or lease.expired]
    pages = run.store.get(
        PAGES,
        known,
        ["change", "_stamp", "content_type"]
        if any(one.expired or one.entry.type == ATTACHMENT for one in leases)
        else ["change"],
    )
    dates = listed_dates(run, visits)
    run.pull_cookies({lease.entry.host for lease in leases})
    return [
        _judge(run, lease, visits.get(key), pages.get(key, {}), dates.get(key))
        for key, lease in zip(ids, leases, strict=True)
    ]


def _judge(
    run: ActiveRun, lease: Lease, row: Row | None, page: Row, listed: Listed | None
) -> tuple[Attempt, Result | None]:
    entry, visit = lease.entry, Visit.from_stored(row) if row else None
    if not entry.is_always_sent and (settled := run.keys.settled(entry)).own_key != entry.own_key:
        return Attempt(run, lease), Requeued(settled)
    may_repeat = True
    is_second_chance = visit and not entry.shallower and was_passed_over(visit, listed)
    if visit and visit.awaits_a_page and entry.type == ATTACHMENT and not entry.shallower:
        visit = None
    else:
        entry = (lease := with_known_kind(run, lease, page)).entry
    if visit and visit.run >= run.number and not is_second_chance:
        # A chain of redirects may come back to a URL, with a cookie that it lacked the first time.
        if not (visit.outcome == Outcome.REDIRECT and len(entry.via) > len(visit.via)):
            return Attempt(run, lease), Settled(visit)
        visit, may_repeat = replace(visit, target=None) if visit.is_held else None, False
    attempt = Attempt(run, lease, visit, may_repeat and _can_repeat(run, lease, visit, page))
    if entry.shallower:
        # The URL's own entry is still to come, and its commit looks up the best depth.
        return attempt, Settled()
    if (
        run.run.retry_revision
        and visit
        and visit.run < run.number
        and visit.outcome not in FAILURES
        and entry.type != "seed"
    ):
        return attempt, Settled()
    if lease.expired:
        return attempt, _taken_over(attempt, wrote_page=page.get("_stamp") == attempt.stamp)
    return attempt, _ruled_out(attempt, listed)


def _can_repeat(run: ActiveRun, lease: Lease, earlier: Visit | None, page: Row) -> bool:
    """Queries and callbacks are asked anew in each run. And no last answer makes up for a record that is missing."""
    if earlier is None or lease.entry.is_always_sent:
        return False
    has_record = page.get("change", "gone") != "gone" or bool(earlier.series)
    is_whole = has_record if earlier.answer == Outcome.STORED else earlier.answer != Outcome.UNKEPT
    return is_whole or bool(run.leaves_out(earlier)) or not run.scope.keeps(lease.entry.url, lease.entry.type)


def _taken_over(attempt: Attempt, wrote_page: bool) -> Result:
    entry = attempt.entry
    if entry.expiries < MAX_EXPIRIES:
        return Requeued(entry.but(expiries=entry.expiries + 1), counted=wrote_page)
    detail = f"{MAX_EXPIRIES + 1} workers died or hung while they held it"
    return replace(attempt.owed("lease_expired", detail), counted=wrote_page)


def _ruled_out(attempt: Attempt, listed: Listed | None) -> Result | None:
    run, entry, earlier, closed = attempt.run, attempt.entry, attempt.earlier, attempt.lease.closed
    is_stored = earlier is not None and earlier.answer == Outcome.STORED
    if run.options.traps == "stop" and not is_stored and (count := run.traps.cut_after(entry.trail)):
        detail = f"its URL keeps growing or counting, and the {count} pages before it had no new text"
        return attempt.unanswered(Outcome.SKIPPED, "trap", f"{detail} (traps=follow goes on)")
    is_plain_link = entry.type == "link" and not (entry.request or entry.source or entry.via or is_stored)
    if run.options.traps == "stop" and is_plain_link and run.fruitless.skips(entry.url):
        detail = "the site's other URLs of this shape all say noindex and lead nowhere new (traps=follow fetches it)"
        return attempt.unanswered(Outcome.SKIPPED, "fruitless", detail)
    may_wait = attempt.is_conditional and not run.run.retry_revision
    if earlier and may_wait and not is_due(entry, earlier, run.options, time.time(), listed):
        detail = f"last fetched in an earlier run, and revisit is {run.options.revisit}"
        return attempt.unanswered(Outcome.KNOWN, detail=detail)
    if closed == OVER_BUDGET:
        return attempt.unanswered(Outcome.SKIPPED, OVER_BUDGET, "its host had used up its budget")
    if closed and closed.startswith(BLOCKING):
        return attempt.blocked("wall", closed)
    return attempt.unanswered(Outcome.DEFERRED, detail=closed) if closed else None
