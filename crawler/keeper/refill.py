"""Fills the frontier from the store: at a run's start, after the frontier is lost, and after a spill."""

import time
from collections.abc import Callable, Sequence

from crawler.frontier.values import FIRST, Offer
from crawler.keeper.queries import rewind
from crawler.model.entries import ATTACHMENT
from crawler.model.records import page_id
from crawler.model.visits import FAILURES, PAGES, Outcome, Visit
from crawler.policy.revisits import Listed, is_due, is_owed
from crawler.runs.active import ActiveRun
from crawler.runs.seeds import seed_of
from crawler.runs.submit import mark_store
from crawler.store.base import AnyOf, Row
from crawler.store.schema import CRAWLS, SEEDS, VISITS
from crawler.visit.offers import Offerer
from crawler.visit.revisits import listed_dates, offer_passed_over

KeepLock = Callable[[], None]


def rebuild(run: ActiveRun, keep_lock: KeepLock) -> None:
    """Makes the frontier hold exactly what the store says is left to do. A new run is the case with no visits."""
    frontier, store, this_run = run.frontier, run.store, {"crawl": run.crawl, "run": run.number}
    identity = frontier.identity()
    ticket = frontier.begin(run.plan)
    mark_store(run.backends, run.crawl)
    # After `begin`, so that no seed offered into the old state can be missing from the scope.
    run.refresh()
    for rows in store.batches(VISITS, this_run):
        keep_lock()
        visits = map(Visit.from_stored, rows)
        frontier.restore(run.plan, [(visit.entry, visit.tally, visit.outcome in PAGES) for visit in visits])
    for rows in store.batches(SEEDS, {"run_id": run.run.run_id}, 5000):
        keep_lock()
        _offer_seeds(run, rows, skip_visited=True)
    is_retry = bool(run.run.retry_revision)
    outcomes = FAILURES if is_retry else (Outcome.DEFERRED, Outcome.BLOCKED)
    for rows in store.batches(VISITS, {"crawl": run.crawl, "outcome": AnyOf(outcomes)}):
        keep_lock()
        deferred = [
            visit
            for visit in map(Visit.from_stored, rows)
            if visit.run < run.number and (is_retry or is_owed(visit)) and _in_reach(run, visit)
        ]
        deferred = [visit for visit in deferred if not frontier.has_seen(run.plan, visit.entry)]
        frontier.offer(run.plan, [Offer(visit.entry, FIRST, force=True) for visit in deferred])
    offerer = Offerer(run)
    for rows in store.batches(VISITS, this_run, 100):
        keep_lock()
        offerer.offer_links([Visit.from_stored(row) for row in rows])
    rewind(run, ticket)
    store.update(CRAWLS, {run.crawl: {"frontier": identity}}, {"run_id": run.run.run_id})
    frontier.seal(run.plan, ticket)


def _offer_seeds(run: ActiveRun, rows: Sequence[Row], skip_visited: bool) -> None:
    rows = [row for row in rows if not row["moved"] and row["batch"] <= run.run.revision]
    seeds = {
        page_id(run.crawl, seed.key): seed
        for seed in (
            seed_of(row)
            for row in sorted(rows, key=lambda row: row["position"])
            if row["batch"] > run.run.retry_revision
        )
    }
    visited = run.store.get(VISITS, seeds, ["run"]) if skip_visited else {}
    offers = [
        Offer(seed, force=True)
        for key, seed in seeds.items()
        # A generator's seed only widens the scope.
        if visited.get(key, {}).get("run") != run.number and seed.type != "form"
    ]
    run.frontier.offer(run.plan, offers)
    run.store.update(SEEDS, {row["_id"]: {"pending": False} for row in rows if row["pending"]})


def _pending_seeds(run: ActiveRun) -> dict[str, object]:
    return {"run_id": run.run.run_id, "pending": True}


def has_pending_seeds(run: ActiveRun) -> bool:
    return any(
        row["batch"] <= run.run.revision
        for row in run.store.scan(SEEDS, _pending_seeds(run), fields=["batch"])
    )


def offer_pending_seeds(run: ActiveRun, keep_lock: KeepLock) -> None:
    for rows in run.store.batches(SEEDS, _pending_seeds(run), 5000):
        keep_lock()
        _offer_seeds(run, rows, skip_visited=False)


def has_spilled(run: ActiveRun) -> bool:
    return bool(run.store.find(VISITS, {"crawl": run.crawl, "spilled": True}, 1, fields=()))


def offer_spilled(run: ActiveRun, keep_lock: KeepLock) -> str | None:
    """Offers links that found the frontier full. Returns why, if it is full again."""
    offerer = Offerer(run)
    for rows in run.store.batches(VISITS, {"crawl": run.crawl, "spilled": True}, 20):
        keep_lock()
        for visit in map(Visit.from_stored, rows):
            offerer.offer_links([visit] if visit.run == run.number else [])
            if offerer.spilled_because:
                return offerer.spilled_because
            # A visit that got nearer a seed meanwhile may have spilled anew, and keeps its mark.
            run.store.update(
                VISITS, {visit.id: {"spilled": False}}, {"depth": visit.depth, "_stamp": visit.stamp}
            )
    return None


def offer_unlinked(run: ActiveRun, keep_lock: KeepLock) -> int:
    """Offers the known URLs that this run's links have not led to, and returns how many were admitted."""
    admitted = 0
    if run.number > 1:
        for rows in run.store.batches(VISITS, {"crawl": run.crawl}, 2000, ["run", "outcome"]):
            keep_lock()
            older = run.store.get(VISITS, [row["_id"] for row in rows if row["run"] < run.number])
            dates = listed_dates(run, older)
            visits = [
                visit
                for visit in map(Visit.from_stored, older.values())
                if _wants_unlinked(run, visit, dates.get(visit.id))
            ]
            admitted += offer_passed_over(run, [row for row in rows if row["run"] == run.number])
            admitted += run.frontier.offer(run.plan, [Offer(v.entry, run.rank_of(v.depth)) for v in visits])
    return admitted


def _wants_unlinked(run: ActiveRun, visit: Visit, listed: Listed | None) -> bool:
    entry = visit.entry.but(type="link")
    is_news_only = run.options.revisit == "new" or (run.cutoff and (visit.listing or run.leaves_out(visit)))
    wanted = is_owed(visit) or (
        visit.answer in PAGES and not is_news_only and is_due(entry, visit, run.options, time.time(), listed)
    )
    return wanted and _in_reach(run, visit)


def _in_reach(run: ActiveRun, visit: Visit) -> bool:
    if "query" in visit.request:
        return False  # Only this run's own generators and harvests submit anything.
    if "spider" in visit.request and run.run.spider == "site":
        return False
    if run.cutoff and run.cutoff.excludes(visit.date):
        return False
    if visit.type == ATTACHMENT:
        return run.options.attachments and run.scope.refusal_of_attachment(visit.url, visit.source) is None
    by_follow = visit.type not in ("seed", "index", "next_page", "form") and not visit.via
    return run.scope.refusal(visit.url, visit.depth, by_follow=by_follow, source=visit.source) is None
