"""Feeds the generators' queries into the frontier, a batch at a time, while it is short of work.

The store holds each generator's position. A rebuilt frontier lacks what was offered and not fetched, so the rebuild
sets the positions back to 0: the queries that have been fetched are then known, and are not admitted again.
"""

from collections.abc import Callable
from datetime import datetime

from crawler.config.generators import Generator
from crawler.forms.steps import step_refusal, walk
from crawler.frontier.values import Offer
from crawler.model.entries import Entry
from crawler.model.records import now, page_id
from crawler.model.visits import Outcome
from crawler.recipes.generators import entry_at, on_day, size_of
from crawler.runs.active import ActiveRun
from crawler.runs.words import WordReader
from crawler.store.base import Row
from crawler.store.schema import CURSORS, VISITS

_BATCH = 200
_LOW_WATER = 500
_HOPELESS, _FEW_LEFT = 50, 5000
"""After so many queries in a row that could not be sent, a generator stops, unless it has few left."""


def _cursor_ids(run: ActiveRun) -> list[str]:
    return [f"{run.crawl} {number}" for number in range(len(run.options.generators))]


def rewind(run: ActiveRun, ticket: str) -> None:
    cursors = [{"_id": key, "crawl": run.crawl, "position": 0, "ticket": ticket} for key in _cursor_ids(run)]
    run.store.put(CURSORS, cursors)


def feed(run: ActiveRun, pending: int, keep_lock: Callable[[], None]) -> None:
    """With nothing `pending`, it admits a query unless every generator is at its end."""
    if pending >= _LOW_WATER:
        return
    cursors = run.store.get(CURSORS, _cursor_ids(run))
    today = datetime.fromisoformat(run.run.started_at or now()).astimezone().date()
    for key, generator in zip(_cursor_ids(run), run.options.generators, strict=True):
        if key in cursors:
            _Feed(run, on_day(generator, today), cursors[key]).offer(pending, keep_lock)


class _Feed:
    def __init__(self, run: ActiveRun, generator: Generator, cursor: Row) -> None:
        self._run = run
        self._generator = generator
        self._cursor = cursor
        self._words = WordReader(run.store, run.crawl)
        self._size = size_of(generator)

    def offer(self, pending: int, keep_lock: Callable[[], None]) -> None:
        run, position = self._run, self._cursor["position"]
        # A site may keep one token for a visitor, so a form's page is not fetched while a query of it is under way.
        batch = 1 if self._generator.form_page else max(1, min(_BATCH, run.plan.high_water // 4))
        if position >= self._size or (
            batch == 1
            and pending
            and position
            and None in walk(run, self._entries(position - 1, position)[0])
        ):
            return
        admitted = 0
        while position < self._size and not admitted:
            keep_lock()
            end = min(position + batch, self._size)
            if reason := self._hopeless(position):
                run.say(f"The generator for {self._generator.url} stops after {position} queries: {reason}.")
                end = self._size
            else:
                entries = (entry for entry in self._entries(position, end) if not step_refusal(run, entry))
                admitted = run.frontier.offer(run.plan, [Offer(entry) for entry in entries])
            expected = {"position": position, "ticket": self._cursor["ticket"]}
            if not run.store.update(CURSORS, {self._cursor["_id"]: {"position": end}}, expected):
                return
            position = end

    def _entries(self, start: int, end: int) -> list[Entry]:
        return [entry_at(self._generator, position, self._words) for position in range(start, end)]

    def _hopeless(self, position: int) -> str | None:
        """A closed host would otherwise be given every one of a million queries, to turn each down."""
        run = self._run
        if position < _HOPELESS or self._size - position <= _FEW_LEFT:
            return None
        last = self._entries(position - _HOPELESS, position)
        if all(reasons := [step_refusal(run, entry) for entry in last]):
            return f"the last {_HOPELESS} were left out by {reasons[0]}"
        rows = run.store.get(VISITS, [page_id(run.crawl, e.key) for e in last], ["run", "outcome", "detail"])
        unsent = [
            row["detail"]
            for row in rows.values()
            if row["run"] == run.number and row["outcome"] in (Outcome.DEFERRED, Outcome.SKIPPED)
        ]
        return f"the last {_HOPELESS} were not sent ({unsent[0]})" if len(unsent) == _HOPELESS else None
