"""Looks after a run: rebuilds and refills its frontier, sets hosts aside, and ends it. Every worker runs one."""

import time
from collections.abc import Callable, Sequence

from crawler.archive.articles import has_fresh_parts, join_articles
from crawler.errors import CrawlerError, UnavailableError
from crawler.frontier.values import Progress, RunLostError
from crawler.keeper import refill
from crawler.keeper.finish import finish
from crawler.keeper.held import judge_held
from crawler.keeper.queries import Queries
from crawler.model.records import Record, record_of
from crawler.policy.pacing import trouble_with
from crawler.runs.active import ActiveRun
from crawler.runs.arguments import share_arguments
from crawler.runs.heartbeats import live_workers, worker_id
from crawler.runs.submit import share_options
from crawler.store.base import AnyOf
from crawler.store.schema import PAGES, UNANNOUNCED

_CHORES_SECONDS = 1.0


class _LockLostError(Exception):
    pass


class Keeper:
    """`announce` hands stored records to the pipelines and feeds, and returns False if it could not.

    Beside each record stands whether it has been through the pipelines before the store's.
    """

    def __init__(self, run: ActiveRun, announce: Callable[[Sequence[tuple[Record, bool]]], bool]) -> None:
        self._announce = announce
        self._run = run
        self._patience = run.backends.config.number("HOST_PATIENCE_SECONDS")
        self._lock = f"lock:{run.run.run_id}"
        self._moved_at = self._ticked_at = time.monotonic()
        self._chores_at = 0.0
        self._revision = -1
        self._queries = Queries(run)
        self.progress = Progress(ready=False)
        self.frontier_identity: str | None = None

    def tick(self) -> None:
        run = self._run
        run.refresh()
        if run.ended:
            return
        if (identity := run.frontier.identity()) != self.frontier_identity:
            share_options(run.backends, run.run, run.given_options)
            share_arguments(run.backends, run.run, run.arguments)
            self.frontier_identity = identity
        try:
            progress = self._sweep()
            if progress is None:
                self._alone(self._rebuild)
                return
            self._note_movement(progress)
            if run.run.is_cancelled:
                if progress.leased == 0:
                    self._alone(self.end_cancelled)
            elif self._is_drained(progress):
                self._alone(self._refill_or_finish)
            elif run.run.revision != self._revision or time.monotonic() - self._chores_at > _CHORES_SECONDS:
                self._chores(progress)
        except (RunLostError, _LockLostError):
            pass  # The next tick starts from what is there then.

    def end_cancelled(self) -> None:
        """Held answers are not judged: their pages stay as they were, and the next run fetches them again."""
        run = self._run
        run.refresh()
        try:
            progress = run.frontier.progress(run.plan)
        except RunLostError:
            progress = Progress()
        try:
            if not run.ended:
                self._join_articles(final=True)
                finish(run, run.run, progress, self._keep_lock, self._announce_gone)
        except _LockLostError:
            time.sleep(0.1)  # A worker is ending it, or has died with the lock.
        run.refresh()

    def _sweep(self) -> Progress | None:
        """None if the frontier cannot be trusted to hold the run."""
        run = self._run
        try:
            progress = run.frontier.progress(run.plan)
        except RunLostError:
            return None
        return progress if progress.ready and run.run.frontier == self.frontier_identity else None

    def _keep_lock(self) -> None:
        if (
            self._run.frontier.board.claim(self._lock, worker_id(), self._run.plan.lease_seconds)
            != worker_id()
        ):
            raise _LockLostError

    def _alone(self, work: Callable[[], object]) -> None:
        """The lock only saves effort: each piece of work is safe if two workers do it."""
        self._keep_lock()
        try:
            work()
        finally:
            self._run.frontier.board.remove(self._lock, worker_id())

    def _rebuild(self) -> None:
        run = self._run
        run.refresh()
        if not run.ended and self._sweep() is None:
            if run.run.frontier:
                run.say(
                    f"The frontier at {run.frontier.location} was emptied or restarted; rebuilding it from the store."
                )
            refill.rebuild(run, self._keep_lock)

    def _note_movement(self, progress: Progress) -> None:
        now = time.monotonic()
        # A gap between ticks is an outage or a freeze, which is no host's fault.
        was_away = now - self._ticked_at > 5
        if was_away or self._run.run.paused or progress.retired != self.progress.retired:
            self._moved_at = now
        self.progress, self._ticked_at = progress, now

    def _is_spent(self, progress: Progress) -> bool:
        budget = self._run.options.max_pages
        return budget is not None and progress.used >= budget and progress.leased == 0

    def _is_drained(self, progress: Progress) -> bool:
        return progress.pending == 0 or self._is_spent(progress)

    def _chores(self, progress: Progress) -> None:
        run, revision = self._run, self._run.run.revision
        self._chores_at = time.monotonic()
        if revision != self._revision and refill.has_pending_seeds(run):
            self._alone(lambda: refill.offer_pending_seeds(run, self._keep_lock))
        self._revision = revision
        if progress.pending < run.plan.high_water / 2 and refill.has_spilled(run):
            self._alone(lambda: refill.offer_spilled(run, self._keep_lock))
        self._set_hosts_aside()
        if self._queries.wanted:
            self._alone(lambda: self._queries.feed(progress.pending, self._keep_lock))
        if has_fresh_parts(run):
            self._alone(lambda: self._join_articles(final=False))

    def _join_articles(self, final: bool) -> None:
        run, store = self._run, self._run.store
        join_articles(run, self._keep_lock, final=final)
        for rows in store.batches(UNANNOUNCED, {"crawl": run.crawl}, 20):
            self._keep_lock()
            ids = [row["_id"] for row in rows]
            pages = store.get(PAGES, ids)
            live = [row for row in rows if pages.get(row["_id"], {}).get("change", "gone") != "gone"]
            if not self._announce(
                [(record_of(pages[row["_id"]]), row.get("is_processed", False)) for row in live]
            ):
                raise _LockLostError
            store.delete(UNANNOUNCED, {"_id": AnyOf(ids)})

    def _announce_gone(self) -> None:
        """Only at the end is it certain which pages have gone. A worker that dies here leaves the run unfinished."""
        run = self._run
        for rows in run.store.batches(PAGES, {"crawl": run.crawl, "_run": run.number, "change": "gone"}, 20):
            self._keep_lock()
            if not self._announce([(record_of(row), True) for row in rows]):
                raise _LockLostError

    def _set_hosts_aside(self) -> None:
        run, stalled = self._run, time.monotonic() - self._moved_at
        if stalled < min(self._patience, 10):
            return
        reasons = {}
        for host, _, state in run.frontier.hosts(run.plan):
            if not (reason := trouble_with(state, stalled, self._patience)):
                return
            reasons[host] = reason
        run.frontier.set_aside(run.plan, reasons)

    def _refill_or_finish(self) -> None:
        """Finished means two identical sweeps, with nothing found waiting in the store between them."""
        run = self._run
        run.refresh()
        seen, first = run.run, self._sweep()
        if run.ended or first is None or not self._is_drained(first):
            return
        if not self._is_spent(first):
            refill.offer_pending_seeds(run, self._keep_lock)
            full = refill.offer_spilled(run, self._keep_lock)
            if self._sweep() != first:
                return
            if full:
                raise UnavailableError(full)
            if self._queries.wanted:
                self._queries.feed(0, self._keep_lock)
                if self._sweep() != first:
                    return
            try:
                if not seen.retry_revision:
                    refill.offer_unlinked(run, self._keep_lock)
            except UnavailableError:
                if self._sweep() == first:
                    raise
        if self._sweep() == first and judge_held(run, self._keep_lock):
            return
        if seen.is_loading and not self._is_spent(first):
            if not any(row.get("is_loading") for row in live_workers(run.store, run.crawl)):
                raise CrawlerError("its seeds file was not read to the end: give the same seeds again")
        elif self._sweep() == first:
            self._join_articles(final=True)
            finish(run, seen, first, self._keep_lock, self._announce_gone)
            run.refresh()
