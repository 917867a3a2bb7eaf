"""Keeps what `revisit=due` decides by: how often each page changes, and the dates in sitemaps and feeds."""

import time
from collections.abc import Collection, Sequence

from crawler.frontier.values import Offer
from crawler.model.visits import Outcome, Visit
from crawler.policy.revisits import Listed, after_check, is_outdated, latest_moment, watch_of
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt, Visited
from crawler.store.base import Row
from crawler.store.schema import DATES, VISITS

_BATCH = 2000


def note_checks(run: ActiveRun, results: Sequence[tuple[Attempt, Visited]]) -> None:
    """To be called before the visits are written."""
    now, first = time.time(), run.options.revisit_seconds
    for attempt, result in results:
        visit, earlier = result.visit, attempt.earlier
        if visit.status is None or visit.transient:
            continue
        changed = result.has_changed or (earlier is not None and _leads_elsewhere(result, earlier))
        visit.watch = list(after_check(watch_of(earlier), run.number, now, changed, first))
        if visit.outcome == Outcome.SITEMAP and not result.is_repeat:
            _note_dates(run, visit)


def _leads_elsewhere(result: Visited, earlier: Visit) -> bool:
    """New links are what a list is checked for. Beside an article, they are only its sidebar."""
    visit = result.visit
    if (visit.answer, visit.target) != (earlier.answer, earlier.target):
        return True
    return not result.is_article and visit.data != earlier.data


def _note_dates(run: ActiveRun, listing: Visit) -> None:
    dated = [link for link in listing.links if link.date and link.type in ("sitemap", "feed")]
    for start in range(0, len(dated), _BATCH):
        links = [(run.keys.id_of(link.url), link.date) for link in dated[start : start + _BATCH]]
        known, rows = run.store.get(DATES, [key for key, _ in links]), {}
        for key, date in links:
            old = known.get(key)
            if date and (old is None or _replaces(date, old["date"])):
                moved = old is not None and (old["moved"] or old["run"] < run.number)
                row = {"_id": key, "crawl": run.crawl, "run": run.number, "date": date, "moved": moved}
                known[key] = rows[key] = row
        run.store.put(DATES, list(rows.values()))


def _replaces(date: str, known: str) -> bool:
    """A date far in the future was a slip, and must not hide all later ones."""
    if date == known:
        return False
    return latest_moment(known) < latest_moment(date) or latest_moment(known) > time.time() + 2 * 86_400


def listed_dates(run: ActiveRun, ids: Collection[str]) -> dict[str, Listed]:
    if run.options.revisit != "due":
        return {}
    return {key: _listed(row) for key, row in run.store.get(DATES, ids).items()}


def _listed(row: Row) -> Listed:
    return Listed(row["date"], row["run"], row["moved"])


def was_passed_over(visit: Visit, listed: Listed | None) -> bool:
    """Whether the run left the page alone, having reached it before the sitemap or feed with its new date."""
    return visit.outcome == Outcome.KNOWN and is_outdated(watch_of(visit), listed)


def offer_passed_over(run: ActiveRun, visits: Sequence[Row]) -> int:
    """Takes rows of this run's visits with their outcomes, and returns how many it queued again."""
    dates = listed_dates(run, [row["_id"] for row in visits if row["outcome"] == Outcome.KNOWN])
    rows = run.store.get(VISITS, [key for key, listed in dates.items() if listed.run == run.number])
    offers = [
        Offer(visit.entry, run.rank_of(visit.depth), force=True)
        for visit in map(Visit.from_stored, rows.values())
        if was_passed_over(visit, dates[visit.id])
    ]
    return run.frontier.offer(run.plan, offers) if offers else 0
