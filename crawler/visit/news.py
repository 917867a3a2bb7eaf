"""Remembers which rows each list has shown, and so decides where its paging stops.

A row counts as known only if a *whole* reading of its list has shown it: one in which no page failed, in a run that
finished with nothing left in its queue. So the run after an interrupted one pages on past the rows that that one saw.
"""

from collections.abc import Sequence

from crawler.model.urls import digest, url_key
from crawler.model.visits import ANSWERED, PAGES, Outcome, Visit
from crawler.policy.news import rows_in, stop_after
from crawler.recipes.steps import GOES_ON
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import GONE, Attempt
from crawler.store.base import Row
from crawler.store.schema import LIST_ROWS, LISTS, RUNS


def note_lists(run: ActiveRun, visits: Sequence[tuple[Attempt, Visit]]) -> None:
    """Sets each list page's `stop`. To be called before the visits are written; it can be repeated."""
    for attempt, visit in visits:
        # A query's results come in an order of the site's own.
        if visit.request.get("query", {}).get("values"):
            continue
        is_paged = visit.listing or "next" in visit.results or (rows_in(visit) and _has_pager(visit))
        if not is_paged or visit.outcome == Outcome.KNOWN:
            visit.stop = _stop(run, visit, has_news=True)
            continue
        key = digest(run.crawl, visit.list_id)
        whole = _last_whole_reading(run, key, visit)
        ids = [digest(key, url_key(url)) for url, *_ in rows_in(visit)]
        first_runs = {id_: row["run"] for id_, row in run.store.get(LIST_ROWS, ids, ["run"]).items()}
        if unseen := set(ids) - first_runs.keys():
            run.store.add(LIST_ROWS, [{"_id": id_, "crawl": run.crawl, "run": run.number} for id_ in unseen])
        if _is_break(visit, attempt.earlier):
            run.store.update(LISTS, {key: {"broken": run.number}})
        has_news = any(first_runs.get(id_, run.number) > whole for id_ in ids)
        visit.stop = _stop(run, visit, has_news or run.options.revisit != "new")


def _has_pager(visit: Visit) -> bool:
    return any(link.type == "next_page" for link in visit.links)


def _stop(run: ActiveRun, visit: Visit, has_news: bool) -> str | None:
    return stop_after([date for _, _, date in rows_in(visit)], has_news, run.cutoff)


def _is_break(visit: Visit, earlier: Visit | None) -> bool:
    """Whether rows may lie on or behind this page that the run does not get to see."""
    if visit.outcome in ANSWERED:
        is_bare = not (visit.target or visit.results.keys() & {"rows", "next"}) and visit.outcome in PAGES
        return visit.is_held or visit.reason == GOES_ON or (is_bare and visit.type == "seed")
    # Some pagers offer one page more than there is.
    was_never_there = visit.reason in GONE and not (earlier and rows_in(earlier))
    return visit.type == "seed" or not (was_never_there or visit.reason == "robots")


def _last_whole_reading(run: ActiveRun, key: str, visit: Visit) -> int:
    """That run's number, or 0. The first page that a run reads of a list settles it."""
    store, options = run.store, run.options
    terms = digest(
        repr([options.newer_than, options.max_paging, run.scope.rules_of(visit.url, visit.source)])
    )
    row = store.get(LISTS, [key]).get(key)
    if row is None:
        new = {"_id": key, "crawl": run.crawl, "read": run.number, "broken": 0, "whole": 0, "terms": terms}
        store.add(LISTS, [new])
        return 0
    if row["read"] >= run.number:
        return int(row["whole"])
    # Other rules may want the rows that were passed over.
    whole: int = 0 if row["terms"] != terms else row["read"] if _was_whole(run, row) else row["whole"]
    store.update(LISTS, {key: {"read": run.number, "whole": whole, "terms": terms}}, {"read": row["read"]})
    return whole


def _was_whole(run: ActiveRun, row: Row) -> bool:
    key = f"{run.crawl} {row['read']:09d}"
    if row["broken"] == row["read"] or not (ended := run.store.get(RUNS, [key]).get(key)):
        return False
    return not (ended["summary"]["left"] or ended["summary"]["skipped"].get("max_pages_per_host"))
