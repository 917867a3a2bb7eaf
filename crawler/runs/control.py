"""Finding, pausing and resuming a crawl."""

from crawler.errors import BadInputError
from crawler.runs.backends import Backends
from crawler.runs.run import Run, half_migrated, list_runs, load_run
from crawler.store.schema import CRAWLS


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
        raise BadInputError(
            f"the crawl '{crawl}' has an unfinished run: let it finish, or cancel it, and try again"
        )
    if run.state == "migrating":
        raise half_migrated(run)
    return run


def set_paused(backends: Backends, crawl: str, paused: bool) -> None:
    """Workers finish what they hold, and then wait."""
    run = existing_run(backends, crawl)
    if run.running and run.is_cancelled:
        raise BadInputError(f"the run of the crawl '{crawl}' has been cancelled, and is ending")
    if not backends.store.update(CRAWLS, {crawl: {"paused": paused}}, {"state": "running"}):
        raise BadInputError(f"the crawl '{crawl}' has no unfinished run")
