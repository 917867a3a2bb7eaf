"""The one place where a lease ends. The order is: durable write, offer the links, settle.

Each step can be repeated, so a crash after any of them loses nothing: the lease expires, and whoever takes it
over finds the visit and goes on from there.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from crawler.archive.attachments import tie_files
from crawler.archive.duplicates import doubt
from crawler.archive.held import hold
from crawler.archive.pages import keep_unchanged, mark_gone
from crawler.archive.parts import wake_parts
from crawler.archive.snapshots import write_snapshots
from crawler.frontier.values import RunLostError
from crawler.model.entries import ATTACHMENT, Entry
from crawler.model.sites import twinless
from crawler.model.urls import host_of, name_of
from crawler.model.visits import ANSWERED, Outcome, Visit
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import GONE, Attempt, Requeued, Result, Visited
from crawler.runs.seeds import add_seeds
from crawler.store.schema import PAGES, VISITS
from crawler.visit.news import note_lists
from crawler.visit.offers import Offerer
from crawler.visit.revisits import note_checks


class Committer:
    def __init__(self, run: ActiveRun) -> None:
        self._run = run
        self._offerer = Offerer(run)

    def commit(self, results: Sequence[tuple[Attempt, Result]]) -> None:
        run = self._run
        run.refresh()
        if run.ended:
            return
        suspect = [one for _, one in results if isinstance(one, Visited)]
        hold(run.store, [(one.visit, one.suspicion, one.held_page) for one in suspect if one.suspicion])
        results = [
            (attempt, attempt.held(one) if isinstance(one, Visited) and one.suspicion else one)
            for attempt, one in results
        ]
        charged = write_visits(run, [(attempt, one) for attempt, one in results if isinstance(one, Visited)])
        if run.cookies:
            run.cookies.push()
        settlements = [
            attempt.settlement(
                replace(one, counted=charged[attempt.id])
                if isinstance(one, Visited) and attempt.id in charged
                else one
            )
            for attempt, one in results
        ]
        try:
            self._go_on(results)
            run.frontier.settle(run.plan, settlements)
        except RunLostError:
            pass  # The rebuild starts from the visits, and these are written.

    def _go_on(self, results: Sequence[tuple[Attempt, Result]]) -> None:
        run = self._run
        ways = [
            (one.visit, attempt.entry)
            for attempt, one in results
            if not isinstance(one, Requeued) and one.visit
        ]
        visits = [visit for visit, _ in ways]
        if run.plan.depth_limit is not None:
            self._take_best_depths([entry for _, entry in ways], visits)
        tie_files(run, visits, {visit.id for visit, entry in ways if entry.type == ATTACHMENT})
        new_links = self._offerer.offer_links(visits)
        for visit in (result.visit for _, result in results if isinstance(result, Visited)):
            if visit.data is not None and visit.leads_on and visit.outcome != Outcome.SITEMAP:
                run.traps.is_barren(visit.url, visit.shows)
                run.traps.observe(visit.url, visit.trail, visit.barren, new_links[visit.id])
            if visit.outcome == Outcome.NOINDEX:
                leads_on = not all(run.fruitless.is_suspect(url) for url, _ in new_links[visit.id])
                has_links = any(link.type != "nofollow" for link in visit.links)
                run.fruitless.observe(visit.url, visit.found_on, leads_on, has_links)
            elif visit.answer in ANSWERED and visit.answer != Outcome.NOINDEX:
                run.fruitless.observe(visit.url, visit.found_on, has_yielded=True)

    def _take_best_depths(self, entries: Sequence[Entry], visits: Sequence[Visit]) -> None:
        """Runs after the visits are written, so either it sees a shallower sighting, or that one sees the visit."""
        run = self._run
        while True:
            changes = {}
            depths = run.frontier.best_depths(run.plan, [visit.entry for visit in visits])
            for entry, visit, depth in zip(entries, visits, depths, strict=True):
                if depth < visit.depth:
                    way = entry if entry.depth == depth else visit
                    changes[visit.id] = {"depth": depth, "found_on": way.found_on}
                    visit.paged = way.paged
            if not changes:
                return
            run.store.update(PAGES, changes, {"_run": run.number})
            paged = {visit.id: {"paged": visit.paged} for visit in visits}
            run.store.update(VISITS, {key: change | paged[key] for key, change in changes.items()})
            for visit in visits:
                vars(visit).update(changes.get(visit.id, {}))


def write_visits(run: ActiveRun, results: Sequence[tuple[Attempt, Visited]]) -> dict[str, bool]:
    """Returns by id whether each unchanged page is charged to the budget."""
    visits = [result.visit for _, result in results]
    _follow_moved_seeds(run, visits)
    unread = [(result.visit, result.unreadable) for _, result in results if result.unreadable is not None]
    snapshots = write_snapshots(run.store, run.crawl, [download for _, download in unread])
    for (visit, _), snapshot in zip(unread, snapshots, strict=True):
        visit.snapshot = snapshot
    mark_gone(
        run, [result.visit for attempt, result in results if attempt.earlier and _is_gone(result.visit)]
    )
    charged = keep_unchanged(run, [result.visit for _, result in results if _is_unchanged(result)])
    # A page that a pipeline dropped after it was fingerprinted must not stay anyone's original.
    doubt(run.store, [visit.id for visit in visits if visit.reason in ("dropped", "pipeline")])
    note_checks(run, results)
    note_lists(run, [(attempt, result.visit) for attempt, result in results])
    wake_parts(run, [(attempt.earlier, result.visit) for attempt, result in results])
    are_first = not any(attempt.earlier for attempt, _ in results)
    run.store.put(VISITS, [visit.to_stored() for visit in visits], likely_new=are_first)
    return charged


def _follow_moved_seeds(run: ActiveRun, visits: Sequence[Visit]) -> None:
    moves: dict[bool, list[Visit]] = defaultdict(list)
    for visit in visits:
        if visit.type == "seed" and visit.target and visit.leads_on:
            old, new = host_of(visit.url), host_of(visit.target)
            if not (visit.source or run.scope.covers(visit.target)) or twinless(old) != twinless(new):
                may_be_private = run.scope.may_be_private(old) and name_of(old) == name_of(new)
                moves[may_be_private].append(visit)
    for may_be_private, moved in moves.items():
        targets = [Entry(visit.target or "", source=visit.source) for visit in moved]
        add_seeds(run.store, run.run, targets, moved=True, may_be_private=may_be_private)
        run.refresh()
        for visit in (visit for visit in moved if not visit.is_held):
            run.say(f"The seed {visit.url} has moved to {visit.target}; the scope follows it.")


def _is_unchanged(result: Visited) -> bool:
    return result.is_repeat and result.visit.outcome == Outcome.STORED and not result.visit.series


def _is_gone(visit: Visit) -> bool:
    return visit.reason in GONE or visit.outcome == Outcome.NOINDEX
