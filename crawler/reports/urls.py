"""A crawl's URLs by what became of them."""

import heapq
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from crawler.errors import BadInputError
from crawler.model.visits import Outcome
from crawler.runs.run import Run
from crawler.store.base import Row, Store, Where
from crawler.store.schema import SKIPS, VISITS, Table
from crawler.util.redact import one_line

TROUBLED = (Outcome.FAILED, Outcome.BLOCKED, Outcome.DEFERRED, Outcome.SKIPPED)
_FIELDS = ("url", "outcome", "reason", "detail", "status", "found_on", "run", "at")
_BATCH = 200
_RUNS = 20
"""A whole run replaces the skips of those before it. Only retries and unfinished runs add to them."""


def outcomes_in(typed: Sequence[str]) -> list[Outcome]:
    names = [name for text in typed for name in text.lower().replace(",", " ").split()]
    if unknown := [name for name in names if name not in set(Outcome)]:
        raise BadInputError(f"bad outcome '{one_line(unknown[0], 40)}': it is one of {', '.join(Outcome)}")
    return [Outcome(name) for name in dict.fromkeys(names)] or list(TROUBLED)


def urls_of(store: Store, run: Run, outcome: str, after: str = "") -> Iterator[dict[str, Any]]:
    """In order of id. `skipped` also has the links that a rule or the budget kept from being fetched."""
    streams: list[Iterator[Row]] = [
        (
            row
            for rows in _batches(store, VISITS, {"crawl": run.crawl, "outcome": outcome}, after)
            for row in rows
        )
    ]
    if outcome == Outcome.SKIPPED:
        numbers = range(max(run.number - _RUNS, 0) + 1, run.number + 1)
        streams += [_skips(store, run.crawl, number, after) for number in numbers]
    last = None
    for row in heapq.merge(*streams, key=itemgetter("_id")):
        if last != (last := row["_id"]):
            yield {"id": last} | {name: row.get(name) for name in _FIELDS} | {"outcome": str(outcome)}


def _skips(store: Store, crawl: str, number: int, after: str) -> Iterator[Row]:
    for rows in _batches(store, SKIPS, {"crawl": crawl, "run": number}, after):
        # A link that one page could not queue may have been reached from another.
        visits = store.get(VISITS, [row["_id"] for row in rows], ["run"])
        yield from (row for row in rows if visits.get(row["_id"], {}).get("run", 0) < number)


def _batches(store: Store, table: Table, where: Where, after: str) -> Iterator[list[Row]]:
    while rows := store.find(table, where, _BATCH, after, _FIELDS):
        after = rows[-1]["_id"]
        yield rows
