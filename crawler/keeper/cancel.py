"""Ends a run before its frontier has drained, and keeps its pages."""

import time
from typing import Any

from crawler.config.options import Options
from crawler.errors import BadInputError
from crawler.keeper.keeper import Keeper
from crawler.runs.active import ActiveRun
from crawler.runs.backends import Backends
from crawler.runs.control import existing_run
from crawler.runs.heartbeats import live_workers
from crawler.runs.run import Run
from crawler.store.schema import CRAWLS

_WORKERS_FINISH_SECONDS = 30


def cancel_run(backends: Backends, crawl: str) -> Run:
    """Returns the run when it has ended. It can be repeated after a crash.

    Workers finish the pages in hand and end the run, so their pipelines see its last records. Without any, or if
    they take too long, this process ends it.
    """
    store, first = backends.store, existing_run(backends, crawl)
    marks = {crawl: {"paused": True, "is_cancelled": True}}
    if not store.update(CRAWLS, marks, {"state": "running", "run_id": first.run_id}):
        raise BadInputError(f"the crawl '{crawl}' has no unfinished run")
    deadline = time.monotonic() + _WORKERS_FINISH_SECONDS
    while (run := existing_run(backends, crawl)).running and run.run_id == first.run_id:
        if not live_workers(store, crawl) or time.monotonic() > deadline:
            options = Options.parse(_without_secrets(run.options))
            Keeper(ActiveRun(backends, run, options, lambda _: None, {}), lambda _: True).end_cancelled()
        else:
            time.sleep(0.1)
    return run


def _without_secrets(given: dict[str, Any]) -> dict[str, Any]:
    """Nothing is fetched here, so this process needs none of the workers' variables."""
    kept = {name: value for name, value in given.items() if name not in ("headers", "proxy", "login")}
    return (
        kept | {"sites": {name: _without_secrets(site) for name, site in kept["sites"].items()}}
        if "sites" in kept
        else kept
    )
