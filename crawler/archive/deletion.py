"""Deleting a crawl."""

import time

from crawler.archive.duplicates import delete_claims
from crawler.runs.backends import Backends
from crawler.runs.control import existing_run
from crawler.runs.heartbeats import live_workers
from crawler.runs.run import advance
from crawler.runs.submit import STORE_NOTE, release
from crawler.store.schema import CRAWLS, TABLES

_WORKERS_LEAVE_SECONDS = 20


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
