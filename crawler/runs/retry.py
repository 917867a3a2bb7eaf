"""A run that fetches only what failed before, and whatever new pages that leads to."""

import json
from dataclasses import replace
from typing import Any

from crawler.config.options import Options
from crawler.errors import BadInputError
from crawler.model.visits import FAILURES
from crawler.runs.backends import Backends
from crawler.runs.control import finished_run
from crawler.runs.last_order import last_order
from crawler.runs.run import Run
from crawler.runs.submit import start_retry
from crawler.store.base import AnyOf
from crawler.store.schema import VISITS
from crawler.util.redact import MASK


def retry_failed(backends: Backends, crawl: str, given: dict[str, Any] | None = None) -> Run | None:
    """Starts that run, for any worker to serve. Returns None if nothing has failed.

    It has the last run's seeds, which give it its scope, and its options, of which those `given` replace some.
    """
    while True:
        last = finished_run(backends, crawl)
        if not backends.store.find(VISITS, {"crawl": crawl, "outcome": AnyOf(FAILURES)}, 1, fields=()):
            return None
        options = last.options | (given or {})
        if lost := [name for name, value in options.items() if MASK in json.dumps(value)]:
            raise BadInputError(
                f"the last run's {lost[0]} held secrets, which are not stored: give them to `crawler retry` again"
            )
        order = last_order(backends.store, replace(last, options={}))
        if started := start_retry(backends, last, replace(order, options=Options.parse(options))):
            return started
