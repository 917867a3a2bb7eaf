"""Adding sources to a crawl's schedule, and taking them out."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from crawler.config.options import HARMLESS_HEADERS, Options
from crawler.config.sources import Source
from crawler.errors import BadInputError
from crawler.inputs.order import Order
from crawler.model.entries import Entry
from crawler.model.urls import digest
from crawler.runs.backends import Backends
from crawler.runs.run import load_run
from crawler.runs.schedules import add_schedule, check_storable, seed_fields
from crawler.store.base import Row, Store
from crawler.store.schema import SCHEDULES, SOURCES
from crawler.util.compression import decompress

_NAME, _EVERY = "sources", "1h"

Edit = Callable[[dict[str, Any], list[Entry]], tuple[dict[str, Any], list[Entry]]]


def add_sources(backends: Backends, order: Order, every: str | None = None) -> None:
    """To the crawl's first schedule that has sources, or else to a new one under `revisit=new`."""
    store, given = backends.store, order.options.given()
    row = next((row for row in _schedules(store, order.crawl) if row["options"].get("sources")), None)
    if row is None:
        options = Options.parse({"revisit": "new"} | given)
        add_schedule(backends, replace(order, options=options), name=_NAME, every=every or _EVERY)
        return
    check_storable(given)
    held = row["options"]
    other = [name for name in given if name not in ("sources", "sites") and given[name] != held.get(name)]
    if other or every not in (None, row["timetable"]["every"]):
        raise BadInputError(
            f"the schedule '{row['name']}' reads this crawl's sources, and has its own {[*other, 'every'][0]}"
        )
    if held.get("login") or any(name.lower() not in HARMLESS_HEADERS for name in held.get("headers", {})):
        raise BadInputError(
            f"the schedule '{row['name']}' sends credentials to its sources' hosts, so none can be added here"
        )
    # Another proxy for a site would be sent that site's secrets.
    if taken := next((host for host in given.get("sites", {}) if Options.parse(held).site_entry(host)), None):
        raise BadInputError(f"the schedule '{row['name']}' has its own options for {taken}")

    def edit(options: dict[str, Any], seeds: list[Entry]) -> tuple[dict[str, Any], list[Entry]]:
        options, seeds = _without({source.id for source in order.options.sources}, options, seeds)
        sites = {"sites": options.get("sites", {}) | given["sites"]} if "sites" in given else {}
        return options | sites | {"sources": options["sources"] + given["sources"]}, seeds + order.seeds

    _change(store, row["_id"], edit, next=time.time())


def remove_source(store: Store, crawl: str, source_id: str) -> None:
    for row in _schedules(store, crawl):
        if any(Source(**table).id == source_id for table in row["options"].get("sources", ())):
            _change(store, row["_id"], lambda options, seeds: _without({source_id}, options, seeds))
    # The last run still names it.
    run = load_run(store, crawl)
    key = digest(crawl, source_id)
    store.add(SOURCES, [{"_id": key, "crawl": crawl}])
    store.update(SOURCES, {key: {"removed_in": run.number if run else 0}})


def _schedules(store: Store, crawl: str) -> list[Row]:
    return list(store.scan(SCHEDULES, {"crawl": crawl}, fields=["name", "options", "timetable"]))


def _without(
    ids: set[str], options: dict[str, Any], seeds: list[Entry]
) -> tuple[dict[str, Any], list[Entry]]:
    sources = [table for table in options["sources"] if Source(**table).id not in ids]
    return options | {"sources": sources}, [seed for seed in seeds if seed.listing not in ids]


def _change(store: Store, key: str, edit: Edit, **more: Any) -> None:
    """`added` moves with each change, so that of two at once neither is lost."""
    while row := store.get(SCHEDULES, [key]).get(key):
        content = json.loads(decompress(row["data"]))
        options, seeds = edit(row["options"], [Entry.unpack(*seed) for seed in content["seeds"]])
        if not seeds:
            store.delete(SCHEDULES, {"_id": key})
            return
        changes = {
            "options": Options.parse(options).given(),
            **seed_fields(seeds, content["templates"]),
            **more,
        }
        if store.update(SCHEDULES, {key: changes | {"added": time.time()}}, {"added": row["added"]}):
            return
