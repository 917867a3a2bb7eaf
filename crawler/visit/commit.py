"""The one place where a lease ends. The order is: durable write, offer the links, settle.

Each step can be repeated, so a crash after any of them loses nothing: the lease expires, and whoever takes it
over finds the visit and goes on from there.
"""

from collections import defaultdict
from collections.abc import Sequence

from crawler.archive.duplicates import doubt
from crawler.archive.pages import keep_unchanged, mark_gone
from crawler.archive.parts import wake_parts
from crawler.archive.snapshots import write_snapshots
from crawler.frontier.values import RunLostError
from crawler.model.entries import Entry
from crawler.model.sites import twinless
from crawler.model.urls import host_of, name_of
from crawler.model.visits import Outcome, Visit
from crawler.runs.active import ActiveRun
from crawler.runs.seeds import add_seeds
from crawler.store.schema import PAGES, VISITS
from crawler.visit.jobs import GONE, Job
from crawler.visit.offers import Offerer
from crawler.visit.revisits import note_checks


class Committer:
    def __init__(self, run: ActiveRun) -> None:
        self._run = run
        self._offerer = Offerer(run)

    def commit(self, jobs: Sequence[Job]) -> None:
        run = self._run
        run.refresh()
        if run.ended:
            return
        self._write([job for job in jobs if job.visit])
        try:
            self._go_on([job for job in jobs if job.visit or job.done])
            run.frontier.settle(run.plan, [job.settlement() for job in jobs])
        except RunLostError:
            pass  # The rebuild starts from the visits, and these are written.

    def _write(self, jobs: Sequence[Job]) -> None:
        run, visits = self._run, [job.visit for job in jobs if job.visit]
        self._follow_moved_seeds(visits)
        unread = [
            job
            for job in jobs
            if job.download
            and job.visit
            and job.visit.outcome == Outcome.FAILED
            and job.visit.reason not in GONE
        ]
        bodies = [job.download.body for job in unread if job.download]
        for job, snapshot in zip(unread, write_snapshots(run.store, run.crawl, bodies), strict=True):
            assert job.visit
            job.visit.snapshot = snapshot
        mark_gone(run, [job.visit for job in jobs if job.earlier and job.visit and _is_gone(job.visit)])
        keep_unchanged(run, [job for job in jobs if _is_unchanged(job)])
        # A page that a pipeline dropped after it was fingerprinted must not stay anyone's original.
        doubt(run.store, [visit.id for visit in visits if visit.reason in ("dropped", "pipeline")])
        note_checks(run, jobs)
        wake_parts(run, jobs)
        are_first = not any(job.earlier for job in jobs)
        run.store.put(VISITS, [visit.to_stored() for visit in visits], likely_new=are_first)

    def _follow_moved_seeds(self, visits: Sequence[Visit]) -> None:
        run = self._run
        moves: dict[bool, list[tuple[str, str]]] = defaultdict(list)
        for visit in visits:
            if visit.type == "seed" and visit.target and visit.leads_on:
                old, new = host_of(visit.url), host_of(visit.target)
                if not run.scope.covers(visit.target) or twinless(old) != twinless(new):
                    may_be_private = run.scope.may_be_private(old) and name_of(old) == name_of(new)
                    moves[may_be_private].append((visit.url, visit.target))
        for may_be_private, pairs in moves.items():
            targets = [Entry(target) for _, target in pairs]
            add_seeds(run.store, run.run, targets, moved=True, may_be_private=may_be_private)
            run.refresh()
            for url, target in pairs:
                run.say(f"The seed {url} has moved to {target}; the scope follows it.")

    def _go_on(self, jobs: Sequence[Job]) -> None:
        run = self._run
        visits = [visit for job in jobs if (visit := job.visit or job.done)]
        if run.plan.depth_limit is not None:
            self._take_best_depths(jobs, visits)
        new_links = self._offerer.offer_links(visits, {job.id: job.cookies for job in jobs if job.cookies})
        for job in jobs:
            if (
                (visit := job.visit)
                and visit.data is not None
                and visit.leads_on
                and visit.outcome != Outcome.SITEMAP
            ):
                run.traps.observe(visit.url, visit.trail, visit.barren, new_links[visit.id])

    def _take_best_depths(self, jobs: Sequence[Job], visits: Sequence[Visit]) -> None:
        """Runs after the visits are written, so either it sees a shallower sighting, or that one sees the visit."""
        run = self._run
        while True:
            changes = {}
            depths = run.frontier.best_depths(run.plan, [visit.entry for visit in visits])
            for job, visit, depth in zip(jobs, visits, depths, strict=True):
                if depth < visit.depth:
                    way = job.entry if job.entry.depth == depth else visit
                    changes[visit.id] = {"depth": depth, "found_on": way.found_on}
                    visit.paged = way.paged
            if not changes:
                return
            run.store.update(PAGES, changes, {"_run": run.number})
            paged = {visit.id: {"paged": visit.paged} for visit in visits}
            run.store.update(VISITS, {key: change | paged[key] for key, change in changes.items()})
            for visit in visits:
                vars(visit).update(changes.get(visit.id, {}))


def _is_unchanged(job: Job) -> bool:
    visit = job.visit
    return job.download is None and visit is not None and visit.outcome == Outcome.STORED and not visit.series


def _is_gone(visit: Visit) -> bool:
    return visit.reason in GONE or visit.outcome == Outcome.NOINDEX
