"""The keeper's part in queries. A run with no generators and no harvest imports nothing for them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from crawler.frontier.values import FrontierFullError
from crawler.runs.active import ActiveRun

if TYPE_CHECKING:
    from crawler.forms.harvester import Harvester


class Queries:
    def __init__(self, run: ActiveRun) -> None:
        self._run = run
        self._harvester: Harvester | None = None
        has_queries = bool(run.options.generators) or run.options.forms == "search"
        self.wanted = has_queries and not run.run.retry_revision

    def feed(self, pending: int, keep_lock: Callable[[], None]) -> None:
        """`pending` is the number of entries in the frontier. At 0, a run may end only if this admits nothing."""
        run = self._run
        try:
            if run.options.generators:
                from crawler.forms import generator_feed

                generator_feed.feed(run, pending, keep_lock)
            if run.options.forms == "search":
                from crawler.forms import harvester

                self._harvester = self._harvester or harvester.Harvester(run)
                self._harvester.feed(not pending, keep_lock)
        except FrontierFullError:
            if not (pending or run.frontier.progress(run.plan).pending):
                raise


def rewind(run: ActiveRun, ticket: str) -> None:
    """For a frontier that is being rebuilt."""
    if run.options.generators:
        from crawler.forms import generator_feed

        generator_feed.rewind(run, ticket)
