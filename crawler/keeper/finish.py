"""Ends a run whose frontier has drained."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from crawler import limits
from crawler.archive.originals import correct_marks
from crawler.archive.pages import mark_gone
from crawler.archive.retention import Retention, clean_up
from crawler.frontier.values import Progress
from crawler.keeper.drift import note_drift
from crawler.keeper.sources import note_sources
from crawler.keeper.unreached import note_unreached
from crawler.model.records import now
from crawler.model.visits import Outcome, Visit
from crawler.reports.status import bloom_of
from crawler.reports.summary import summarise
from crawler.runs.active import ActiveRun
from crawler.runs.heartbeats import forget_dead_workers
from crawler.runs.run import Run, advance
from crawler.runs.submit import STORE_NOTE, release
from crawler.store.base import AnyOf
from crawler.store.schema import HELD, PAGES, RUNS, SKIPS, VISITS, WATCHES

_MOST_ALIASES = 100


def finish(
    run: ActiveRun,
    seen: Run,
    progress: Progress,
    keep_lock: Callable[[], None],
    announce_gone: Callable[[], None],
) -> None:
    """Does nothing lasting if seeds were added since `seen` was read."""
    store = run.store
    for rows in store.batches(VISITS, {"crawl": run.crawl, "outcome": Outcome.REDIRECT}):
        keep_lock()
        _note_aliases(run, [visit for visit in map(Visit.from_stored, rows) if visit.run == run.number])
    correct_marks(store, run.crawl, keep_lock, run.number)
    announce_gone()
    if run.number > 1:
        _clean_up(run, seen, keep_lock)
    if run.number > 1 and not (seen.retry_revision or seen.is_cancelled):
        # A link that is still left out has been noted again by this run.
        store.delete(SKIPS, {"crawl": run.crawl, "run": AnyOf(range(max(run.number - 1000, 1), run.number))})
    store.delete(HELD, {"crawl": run.crawl})
    forget_dead_workers(store, run.crawl)
    summary: dict[str, Any] = summarise(store, seen, progress.pending, keep_lock) | {
        "bloom": bloom_of(progress, run.plan.error_rate)
    }
    note_unreached(run, "cancelled" if seen.is_cancelled else "max_pages", progress.pending, keep_lock)
    note_drift(run, summary)
    summary["notes"] += note_sources(run, keep_lock)
    if store.find(WATCHES, {"crawl": run.crawl}, 1, fields=()):
        from crawler.watch.matches import note_news

        note_news(store, run.crawl, run.number, summary, keep_lock)
    ending = {"finished_at": now(), "summary": summary}
    history = {
        "crawl": run.crawl,
        "number": run.number,
        "started_at": seen.started_at,
        "options": seen.options,
    }
    store.put(RUNS, [{"_id": f"{run.crawl} {run.number:09d}", **history, **ending}])
    if advance(store, seen, state="finished", paused=False, **ending):
        run.frontier.board.remove(STORE_NOTE + run.crawl)
        release(run.backends, seen.run_id)


def _clean_up(run: ActiveRun, seen: Run, keep_lock: Callable[[], None]) -> None:
    def still_drained() -> bool:
        keep_lock()
        run.refresh()
        return not run.ended and run.run.revision == seen.revision

    clean_up(run.store, run.crawl, Retention.of(run.backends.config), still_drained)


def _note_aliases(run: ActiveRun, redirects: Sequence[Visit]) -> None:
    """Gives each page the URLs that lead to it. That waits until now, since they are fetched in any order."""
    aliases: dict[str, list[Visit]] = defaultdict(list)
    heading = [(visit, visit.target) for visit in redirects if visit.target]
    for _ in range(limits.REDIRECT_HOPS):
        steps = [(visit, run.keys.id_of(target)) for visit, target in heading]
        reached = run.store.get(VISITS, {key for _, key in steps}, ["answer", "target"])
        heading = []
        for visit, key in steps:
            if target := reached.get(key, {}).get("target"):
                heading.append((visit, target))
            elif reached.get(key, {}).get("answer") == Outcome.STORED:
                aliases[key].append(visit)
    changes = {}
    for key, page in run.store.get(PAGES, aliases, ["aliases", "url"]).items():
        urls = dict.fromkeys([*page["aliases"], *sorted(visit.url for visit in aliases[key])])
        if (merged := [url for url in urls if url != page["url"]][:_MOST_ALIASES]) != page["aliases"]:
            changes[key] = {"aliases": merged}
    run.store.update(PAGES, changes)
    # A document is recorded under its final URL only.
    mark_gone(run, [visit for visits in aliases.values() for visit in visits])
