"""`crawler.crawl` and `acrawl`: a run's records, read from the store's change log as fast as the caller takes them."""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator, Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from crawler.api.crawl import PageRecord
from crawler.api.process import CrawlProcess
from crawler.config.options import crawl_name, option_name
from crawler.config.settings import Config
from crawler.errors import BadInputError
from crawler.inputs.config import read_config
from crawler.model.records import record_of
from crawler.runs.backends import Backends
from crawler.runs.run import Run, load_run
from crawler.store.schema import PAGES

logger = logging.getLogger("crawler")

_BATCH = 50
_POLL_SECONDS = 0.1


def crawl(*seeds: Any, **options: Any) -> Iterator[PageRecord]:
    """Crawls, and yields each record of the run once. Leaving the loop stops the crawl; the same call resumes it."""
    with closing(_batches(seeds, options)) as batches:
        for batch in batches:
            yield from batch


async def acrawl(*seeds: Any, **options: Any) -> AsyncIterator[PageRecord]:
    """`crawl` without blocking the loop."""
    batches, lock = _batches(seeds, options), threading.Lock()

    # A step that is still in its thread when the task is cancelled ends before the closing begins.
    def step() -> list[PageRecord] | None:
        with lock:
            return next(batches, None)

    def close() -> None:
        with lock:
            batches.close()

    try:
        while (batch := await asyncio.to_thread(step)) is not None:
            for record in batch:
                yield record
    finally:
        await asyncio.to_thread(close)


def _batches(seeds: Iterable[Any], options: dict[str, Any]) -> Generator[list[PageRecord], None, None]:
    """Some are empty, so that no step takes long."""
    arguments = {option_name(name): value for name, value in options.items() if value is not None}
    typed = [*seeds, *([arguments["seeds"]] if "seeds" in arguments else [])]
    if flat := [one for seed in typed for one in (seed if _is_several(seed) else [seed])]:
        arguments["seeds"] = flat
    given = arguments
    if isinstance(config := arguments.get("config"), str | os.PathLike):
        given = read_config(Path(config).expanduser()) | arguments
    name = crawl_name(given.get("crawl", "default"))
    with closing(Backends(Config.load())) as backends:
        last = _run(backends, name)
        resumes = last is not None and last.running and not given.get("restart")
        if not resumes and given.keys().isdisjoint(("seeds", "sources", "generators")):
            raise BadInputError(f"no seed was given, and the crawl '{name}' has no run to resume")
        number = (last.number if last else 0) + (not resumes)
        with closing(CrawlProcess(arguments)) as process:
            yield from _follow(backends, name, number, process)
            process.check()
        if run := _run(backends, name):
            for note in run.summary["notes"] if run.summary else ():
                logger.warning(note)


def _is_several(seed: object) -> bool:
    return isinstance(seed, Iterable) and not isinstance(seed, str | bytes | dict)


def _run(backends: Backends, name: str) -> Run | None:
    return load_run(backends.store, name) if backends.store_exists else None


def _follow(backends: Backends, name: str, number: int, process: CrawlProcess) -> Iterator[list[PageRecord]]:
    cursor, more = None, False
    # A row comes again whenever it is written, as when its aliases are noted at the run's end.
    given: set[int] = set()
    while True:
        has_ended = process.wait(0 if more else _POLL_SECONDS)
        rows: list[dict[str, Any]] = []
        if backends.store_exists:
            rows, cursor, more = backends.store.changes(PAGES, name, cursor, _BATCH)
        keys = {hash((row["_id"], row["version"], row["change"] == "gone")): row for row in rows}
        fresh = {key: row for key, row in keys.items() if row["_run"] >= number and key not in given}
        given.update(fresh)
        yield [PageRecord(record_of(row)) for row in fresh.values()]
        if has_ended and not more:
            return
