"""A crawl's sources, each with how it has fared."""

from typing import Any

from crawler.config.sources import Source
from crawler.model.urls import digest
from crawler.runs.run import load_run
from crawler.store.base import Store
from crawler.store.schema import SCHEDULES, SOURCES

_HEALTH = ("last_success", "rows", "newest", "trouble", "detail", "since")


def sources_of(store: Store, crawl: str) -> list[dict[str, Any]]:
    """Those of its schedules, then those of its last run. One that no run has reached has only nulls."""
    run, schedules = (
        load_run(store, crawl),
        store.scan(SCHEDULES, {"crawl": crawl}, fields=["name", "options"]),
    )
    found: dict[str, dict[str, Any]] = {}
    holders = [(row["name"], row["options"]) for row in schedules] + [(None, run.options if run else {})]
    for schedule, options in holders:
        for source in (Source(**table) for table in options.get("sources", ())):
            found.setdefault(source.id, {"id": source.id, **source.model_dump(), "schedule": schedule})
    health = store.get(SOURCES, [digest(crawl, key) for key in found])
    rows = [(source, health.get(digest(crawl, key), {})) for key, source in found.items()]
    return [
        source | {name: row.get(name) for name in _HEALTH}
        for source, row in rows
        if source["schedule"] or not (run and row.get("removed_in") == run.number)
    ]
