"""A run's seeds. They are in the store before they are in the frontier, so the frontier can be rebuilt."""

from collections.abc import Sequence

from crawler.config.options import Options
from crawler.model.entries import Entry
from crawler.model.urls import digest
from crawler.runs.keys import Keys
from crawler.runs.run import Run, advance, load_run
from crawler.store.base import Row, Store
from crawler.store.schema import SEEDS

_BATCH = 2000


def seed_of(row: Row) -> Entry:
    return Entry.unpack(row["host"], row["entry"])


def seed_rows(
    store: Store, run: Run, entries: Sequence[Entry], *, moved: bool = False, may_be_private: bool = False
) -> list[Row]:
    """Rows for the seeds that the run lacks.

    A `moved` seed is where another one redirects to: it widens the scope, and the redirect queues it. Unlike
    the user's own seeds it has to be a public address, unless it `may_be_private`.
    """
    shared = {
        "crawl": run.crawl,
        "run_id": run.run_id,
        "moved": moved,
        "may_be_private": may_be_private or not moved,
        "pending": not moved,
    }
    rows: dict[str, Row] = {}
    keys = Keys(store, run.crawl, Options.parse(run.options))
    for position, seed in enumerate(map(keys.keyed, entries)):
        seed_id = digest(run.run_id, str(moved), seed.key)
        rows.setdefault(
            seed_id, shared | {"_id": seed_id, "host": seed.host, "entry": seed.pack(), "position": position}
        )
        if seed.source:
            rows[seed_id]["of_source"] = True
    ids = list(rows)
    for start in range(0, len(ids), _BATCH):
        for seed_id, known in store.get(SEEDS, ids[start : start + _BATCH], ["batch"]).items():
            if known["batch"] <= run.revision:
                del rows[seed_id]
    return list(rows.values())


def write_seeds(store: Store, run: Run, rows: Sequence[Row]) -> None:
    """They count from the run's next revision."""
    for start in range(0, len(rows), _BATCH):
        store.put(SEEDS, [row | {"batch": run.revision + 1} for row in rows[start : start + _BATCH]])


def add_seeds(
    store: Store, run: Run, entries: Sequence[Entry], *, moved: bool = False, may_be_private: bool = False
) -> bool:
    """Returns False if the run ended first. A worker offers the seeds within its next tick.

    The revision rises after the rows are written. So a worker that sees the revision finds the rows, and one
    that is about to finish the run fails to.
    """
    rows = seed_rows(store, run, entries, moved=moved, may_be_private=may_be_private)
    current: Run | None = run
    while current and current.running and current.run_id == run.run_id:
        write_seeds(store, current, rows)
        if not rows or advance(store, current):
            return True
        current = load_run(store, run.crawl)
    return False
