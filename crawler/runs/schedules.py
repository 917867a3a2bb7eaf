"""Recurring runs. They live in the store, and any worker starts those that are due.

A run starts by a compare-and-set on its crawl's row, and the same write notes the tick there. So a tick gives
one run however many workers see it, and whenever one of them dies.
"""

import json
import time
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from crawler import limits
from crawler.config.options import Options, crawl_name, masked, with_variables
from crawler.errors import BadInputError
from crawler.inputs.order import Order
from crawler.model.entries import Entry
from crawler.policy.timetable import Timetable, read_timetable
from crawler.runs.backends import Backends
from crawler.runs.run import load_run
from crawler.runs.submit import check_topic, start_tick
from crawler.runs.words import write_words
from crawler.store.base import Row, Store
from crawler.store.schema import SCHEDULES
from crawler.util.compression import compress, decompress
from crawler.util.redact import one_line

_SEEDS_SHOWN = 10
_FIELDS = ("crawl", "name", "timetable", "next", "options", "seeds", "seed_count")


def add_schedule(
    backends: Backends,
    order: Order,
    *,
    name: str | None = None,
    every: str | None = None,
    cron: str | None = None,
    timezone: str | None = None,
) -> dict[str, Any]:
    """Returns it as `list_schedules` does. Its name is its crawl's by default. A repeat changes nothing."""
    now, given = time.time(), order.options.given()
    timetable = read_timetable(every, cron, timezone, now)
    if not order.seeds:
        raise BadInputError("a schedule needs seeds")
    if order.restart:
        raise BadInputError("a schedule cannot restart: it waits for the unfinished run")
    check_storable(given)
    check_topic(order.options)
    name = _name(name or order.crawl)
    row: Row = {
        "_id": f"{order.crawl} {name}",
        "crawl": order.crawl,
        "name": name,
        "added": now,
    }
    row |= {"timetable": asdict(timetable), "next": timetable.first(now), "options": given}
    row |= seed_fields(order.seeds, order.templates)
    write_words(backends.store, order.crawl, order.words)
    backends.store.add(SCHEDULES, [row])
    stored = backends.store.get(SCHEDULES, [row["_id"]])[row["_id"]]
    is_same = all(stored[key] == row[key] for key in ("timetable", "options", "data"))
    if stored["added"] != now and not is_same:
        raise BadInputError(
            f"the crawl '{order.crawl}' already has a schedule '{name}': remove it, or give another --name or --crawl"
        )
    return _shown(stored)


def renew_schedule(store: Store, order: Order, name: str) -> None:
    """Gives it the order's seeds and options. Its times stay."""
    check_storable(given := order.options.given())
    changes = {"options": given, "added": time.time(), **seed_fields(order.seeds, order.templates)}
    _update(store, order.crawl, name, changes)


def start_now(backends: Backends, crawl: str, name: str | None = None) -> None:
    """Makes the named schedule due, and starts what is due without waiting for a worker to notice."""

    def refuse(_: str, message: str) -> None:
        raise BadInputError(message)

    if name:
        _update(backends.store, crawl, name, {"next": time.time()})
    start_due(backends, crawl, refuse)


def _update(store: Store, crawl: str, name: str, changes: Row) -> None:
    if not store.update(SCHEDULES, {f"{crawl} {name}": changes}):
        raise BadInputError(f"there is no schedule '{one_line(name, 80)}'")


def check_storable(given: dict[str, Any]) -> None:
    if secret := next((option for option, value in masked(given).items() if value != given[option]), None):
        place = "a seed or a site's table" if secret == "sites" else secret
        raise BadInputError(
            f"a schedule is stored, so it cannot hold the secret in {place}: "
            "write ${VARIABLE} in a header or the proxy, and set that variable for the workers"
        )


def seed_fields(seeds: list[Entry], templates: dict[str, str] | None) -> Row:
    content = {"seeds": [[seed.host, seed.pack()] for seed in seeds], "templates": templates}
    if len(data := compress(json.dumps(content).encode())) > limits.ROW_BYTES:
        raise BadInputError(
            f"too many seeds: a schedule holds {limits.ROW_BYTES >> 20} MiB of them, compressed"
        )
    return {"data": data, "seeds": [seed.url for seed in seeds[:_SEEDS_SHOWN]], "seed_count": len(seeds)}


def _name(typed: str) -> str:
    try:
        return crawl_name(typed)
    except BadInputError as error:
        raise BadInputError(str(error).replace("crawl", "schedule", 1)) from None


def list_schedules(backends: Backends, crawl: str | None = None) -> list[dict[str, Any]]:
    return [_shown(row) for row in _rows(backends.store, crawl)] if backends.store_exists else []


def remove_schedule(backends: Backends, name: str | None, crawl: str | None = None) -> dict[str, Any]:
    """The name and the crawl together must leave one. A run that it has started goes on."""
    known = list_schedules(backends, crawl)
    found = [schedule for schedule in known if name in (None, schedule["name"])]
    if len(found) != 1:
        choices = ", ".join(f"{other['name']} (--crawl {other['crawl']})" for other in (found or known)[:10])
        problem = "several schedules fit" if found else "there is no schedule"
        raise BadInputError(
            problem
            + (f" '{one_line(name, 80)}'" if name else "")
            + (f"; name one of: {choices}" if choices else "")
        )
    backends.store.delete(SCHEDULES, {"_id": f"{found[0]['crawl']} {found[0]['name']}"})
    return found[0]


def _rows(store: Store, crawl: str | None) -> list[Row]:
    return list(store.scan(SCHEDULES, {"crawl": crawl} if crawl else {}, fields=_FIELDS))


def _shown(row: Row) -> dict[str, Any]:
    zone = row["timetable"]["timezone"]
    next_run = datetime.fromtimestamp(row["next"], ZoneInfo(zone) if zone else UTC)
    shown = {name: row[name] for name in ("name", "crawl", "seeds", "seed_count", "options")}
    return shown | dict(row["timetable"]) | {"next_run": next_run.isoformat(timespec="seconds")}


def start_due(backends: Backends, only: str | None, refuse: Callable[[str, str], None]) -> None:
    """Starts a run for each schedule that is due, unless its crawl has one. Then the tick waits for that to end."""
    for row in sorted(_rows(backends.store, only), key=lambda row: row["next"]):
        if row["next"] <= time.time():
            try:
                _carry_out(backends, row)
            except BadInputError as error:
                refuse(
                    row["_id"],
                    f"Cannot start the schedule '{row['name']}' of the crawl '{row['crawl']}': {error}",
                )


def _carry_out(backends: Backends, row: Row) -> None:
    store, name, tick = backends.store, row["name"], row["next"]
    run = load_run(store, row["crawl"])
    if run is None or run.ticks.get(name, 0) < tick:
        if run and run.state != "finished":
            return
        stored = store.get(SCHEDULES, [row["_id"]]).get(row["_id"])
        if not (stored and stored["next"] == tick and start_tick(backends, _order_of(stored), name, tick)):
            return
    following = Timetable(**row["timetable"]).after(tick, time.time())
    store.update(SCHEDULES, {row["_id"]: {"next": following}}, {"next": tick})


def _order_of(row: Row) -> Order:
    content, options = json.loads(decompress(row["data"])), Options.parse(row["options"])
    # A worker that lacks a variable would start a run that it cannot serve.
    with_variables(options)
    seeds = [Entry.unpack(*seed) for seed in content["seeds"]]
    return Order(row["crawl"], options, seeds, templates=content["templates"])
