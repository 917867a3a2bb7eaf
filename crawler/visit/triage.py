"""Decides the leases that need no request, and gives the others what the store knows about their URL."""

import time
from collections.abc import Sequence

from crawler.frontier.values import OVER_BUDGET
from crawler.model.visits import Outcome, Visit
from crawler.policy.retries import MAX_EXPIRIES
from crawler.policy.revisits import Listed, is_due
from crawler.runs.active import ActiveRun
from crawler.store.schema import PAGES, VISITS
from crawler.visit.jobs import Job
from crawler.visit.revisits import listed_dates, was_passed_over


def triage(run: ActiveRun, jobs: Sequence[Job]) -> None:
    if any(job.entry.type == "seed" or not run.scope.trusts(job.entry.host) for job in jobs):
        run.refresh()
    visits = run.store.get(VISITS, [job.id for job in jobs])
    known = [job.id for job in jobs if job.id in visits or job.lease.expired]
    pages = run.store.get(
        PAGES, known, ["change", "_stamp"] if any(job.lease.expired for job in jobs) else ["change"]
    )
    dates = listed_dates(run, visits)
    for job in jobs:
        visit = Visit.from_stored(visits[job.id]) if job.id in visits else None
        page = pages.get(job.id, {})
        is_second_chance = visit and not job.entry.shallower and was_passed_over(visit, dates.get(job.id))
        if visit and visit.run >= run.number and not is_second_chance:
            # A chain of redirects may come back to a URL, with a cookie that it lacked the first time.
            if not (visit.outcome == Outcome.REDIRECT and len(job.entry.via) > len(visit.via)):
                job.done = visit
                continue
        else:
            job.earlier = visit
        if job.entry.shallower:
            # The URL's own entry is still to come, and its commit looks up the best depth.
            job.needless = True
        elif job.lease.expired:
            _take_over(job, wrote_page=page.get("_stamp") == job.stamp)
        else:
            _apply_rules(job, dates.get(job.id), has_record=page.get("change", "gone") != "gone")


def _take_over(job: Job, wrote_page: bool) -> None:
    job.counted = wrote_page
    if job.entry.expiries < MAX_EXPIRIES:
        job.again = job.entry.but(expiries=job.entry.expiries + 1), 0.0
    else:
        detail = f"{MAX_EXPIRIES + 1} workers died or hung while they held it"
        job.conclude(Outcome.FAILED, "lease_expired", detail).transient = True


def _apply_rules(job: Job, listed: Listed | None, has_record: bool) -> None:
    run, earlier, closed = job.run, job.earlier, job.lease.closed
    keeps = run.scope.keeps(job.entry.url)
    has_record = has_record or bool(earlier and earlier.series)
    if "query" in job.entry.request:
        earlier = None  # A query is asked anew in each run, for new results and fresh tokens.
    # The last answer is of no use if this run wants a record that the store lacks.
    usable = earlier is not None and (
        not keeps or (has_record if earlier.answer == Outcome.STORED else earlier.answer != Outcome.UNKEPT)
    )
    if run.options.traps == "stop" and run.traps.stops(job.entry.trail):
        job.conclude(
            Outcome.SKIPPED,
            "trap",
            "its URL keeps growing or counting, and the pages before it had no new text",
        )
    elif earlier and usable and not is_due(job.entry, earlier, run.options, time.time(), listed):
        job.conclude(
            Outcome.KNOWN, detail=f"last fetched in an earlier run, and revisit is {run.options.revisit}"
        )
    elif closed == OVER_BUDGET:
        job.conclude(Outcome.SKIPPED, OVER_BUDGET, "its host had used up its budget")
    elif closed:
        job.conclude(Outcome.DEFERRED, detail=closed)
    else:
        job.conditional = usable
