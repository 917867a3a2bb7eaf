"""Pausing, resuming and deleting a crawl."""

import time

from crawler.archive.duplicates import delete_claims
from crawler.errors import BadInputError
from crawler.runs.backends import Backends
from crawler.runs.heartbeats import live_workers
from crawler.runs.run import Run, advance, list_runs, load_run
from crawler.runs.submit import STORE_NOTE, release
from crawler.store.schema import CRAWLS, TABLES

_WORKERS_LEAVE_SECONDS = 20


def existing_run(backends: Backends, crawl: str) -> Run:
    if not backends.store_exists:
        raise BadInputError(f"there is no crawl '{crawl}': {backends.config.data_dir} holds no data")
    run = load_run(backends.store, crawl)
    if run is None or not run.number:
        names = ", ".join(run.crawl for run in list_runs(backends.store)[:10] if run.number)
        raise BadInputError(
            f"there is no crawl '{crawl}' in {backends.store.location}"
            + (f"; it has: {names}" if names else "")
        )
    return run


def finished_run(backends: Backends, crawl: str) -> Run:
    """For work that cannot go on beside a run."""
    run = existing_run(backends, crawl)
    if run.running:
        raise BadInputError(f"the crawl '{crawl}' has an unfinished run: let it finish, and try again")
    return run


def set_paused(backends: Backends, crawl: str, paused: bool) -> None:
    """Workers finish what they hold, and then wait."""
    existing_run(backends, crawl)
    if not backends.store.update(CRAWLS, {crawl: {"paused": paused}}, {"state": "running"}):
        raise BadInputError(f"the crawl '{crawl}' has no unfinished run")


def delete_crawl(backends: Backends, crawl: str) -> None:
    """Stops its workers, and removes its queue and all that it has stored. It can be repeated after a crash."""
    store, run = backends.store, existing_run(backends, crawl)
    frontier = backends.frontier
    while not advance(store, run, state="deleted"):
        run = existing_run(backends, crawl)
    deadline = time.monotonic() + _WORKERS_LEAVE_SECONDS
    while live_workers(store, crawl) and time.monotonic() < deadline:
        time.sleep(0.1)
    release(backends, run.run_id)
    frontier.board.remove(STORE_NOTE + crawl)
    delete_claims(store, crawl)
    for table in TABLES:
        if "crawl" in table.columns:
            store.delete(table, {"crawl": crawl})
    store.delete(CRAWLS, {"_id": crawl})
