"""Makes a feed hold the whole run, or says that it does not. Scrapy's feeds get only what their own process stores."""

import re
from collections.abc import Iterator
from pathlib import Path

from scrapy.extensions.feedexport import FeedExporter

from crawler.engine import compat
from crawler.engine.scheduler import Scheduler
from crawler.model.records import record_of
from crawler.runs.active import ActiveRun
from crawler.store.schema import PAGES
from crawler.util.blocking import Blocking

_BATCH = 200
_ID = re.compile(rb"\b[0-9a-f]{32}\b")
_TIME = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]{12}\+00:00")


async def complete_feeds(run: ActiveRun, scheduler: Scheduler, blocking: Blocking) -> None:
    """For a finished run. `crawler crawl` adds what other workers stored, and `scrapy crawl` says how much that is."""
    crawler, handled = scheduler.crawler, run.handled_here
    if handled is None:
        return
    handled |= await blocking.once(lambda: set(_already_in(scheduler.feeds.appended_files(), run)))
    missing = await blocking.call(lambda: [key for key in _stored_by(run) if key not in handled])
    if missing and not crawler.settings.getbool("SIFTNET_WHOLE_FEEDS"):
        run.say(
            f"This process's feed lacks {len(missing)} of the run's pages, which other workers stored. "
            "`crawler export` writes them all."
        )
        return
    for start in range(0, len(missing), _BATCH):
        for row in (await blocking.call(run.store.get, PAGES, missing[start : start + _BATCH])).values():
            for exporter in compat.components(crawler, FeedExporter):
                exporter.item_scraped(record_of(row), crawler.spider)  # type: ignore[arg-type]


def _stored_by(run: ActiveRun) -> Iterator[str]:
    for change in ("new", "changed", "unchanged"):
        where = {"crawl": run.crawl, "_run": run.number, "change": change}
        yield from (row["_id"] for row in run.store.scan(PAGES, where, 5000, ()))


def _already_in(files: list[Path], run: ActiveRun) -> Iterator[str]:
    """The ids that an interrupted command has appended in this run. A record's id and times share its first line."""
    started = (run.run.started_at or "").encode()
    for path in files:
        with path.open("rb") as file:
            for line in file:
                if (found := _ID.search(line)) and max(_TIME.findall(line), default=b"") >= started:
                    yield found[0].decode()
