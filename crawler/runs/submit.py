"""Starting a run, or joining the one that is under way."""

import json
import secrets
import time
from collections.abc import Callable
from dataclasses import replace

from crawler.config.options import Options, masked
from crawler.errors import BadInputError
from crawler.inputs.order import Order
from crawler.model.records import now
from crawler.model.sites import twinless
from crawler.runs.arguments import check_spider, masked_arguments, share_arguments
from crawler.runs.backends import Backends
from crawler.runs.heartbeats import HEARTBEAT_SECONDS, forget_dead_workers, is_this_worker, live_workers
from crawler.runs.run import Run, advance, half_migrated, load_run, notes_of
from crawler.runs.seeds import add_seeds, seed_rows, write_seeds
from crawler.runs.templates import adopt_config
from crawler.runs.words import write_words
from crawler.store.schema import CRAWLS, SEEDS
from crawler.util.redact import MASK, one_line

STORE_NOTE = "store:"
OPTIONS_NOTE = "options:"
_CHOICES = (
    "resume it by leaving them out, discard it with --restart (-a restart=true), or name another --crawl"
)


def submit(
    backends: Backends, order: Order, *, any_site: bool = False, check: Callable[[Run], None] | None = None
) -> tuple[Run, bool]:
    """Starts a run with the order's seeds, or adds them to the unfinished one. Returns it, and whether it is new.

    Seeds of another site are refused while a run lies interrupted, unless `any_site` is set.
    `check` is shown the unfinished run, and may raise to keep the seeds out of it.
    """
    store = backends.store
    check_topic(order.options)
    if not order.restart:
        check_store(backends, order.crawl)
    while True:
        run = load_run(store, order.crawl)
        if run is None:
            _create(backends, order.crawl)
        elif run.state == "deleted":
            raise BadInputError(
                f"the crawl '{run.crawl}' is half deleted: run `crawler delete --crawl {run.crawl}` again"
            )
        elif run.state == "migrating":
            raise half_migrated(run)
        elif not run.running or order.restart:
            adopt_config(store, order.crawl, order.templates)
            if started := _start(backends, run, order):
                return started, True
        else:
            if check:
                check(run)
            if not any_site:
                check_spider(backends, run, order)
            check_frontier(backends, run)
            if not any_site:
                _check_sites(backends, run, order)
            options_of(backends, run, order.options)
            adopt_config(store, order.crawl, order.templates)
            if order.more_seeds:
                store.update(CRAWLS, {run.crawl: {"is_loading": True}}, {"run_id": run.run_id})
            if add_seeds(store, run, order.seeds):
                return run, False


def check_topic(options: Options) -> None:
    if options.topic:
        from crawler.search.matcher import saved_query

        saved_query(options.topic)


def start_tick(backends: Backends, order: Order, schedule: str, tick: float) -> bool:
    """Starts a schedule's run, unless this tick has had one or the crawl is busy. Returns whether it did."""
    check_store(backends, order.crawl)
    _create(backends, order.crawl)
    run = load_run(backends.store, order.crawl)
    if run is None or run.state != "finished" or run.ticks.get(schedule, 0) >= tick:
        return False
    adopt_config(backends.store, order.crawl, order.templates)
    return _start(backends, run, order, ticks=run.ticks | {schedule: tick}) is not None


def start_retry(backends: Backends, last: Run, order: Order) -> Run | None:
    """Returns None if the crawl has moved on since `last` was read."""
    check_store(backends, order.crawl)
    return _start(backends, last, order, retry_revision=last.revision + 1)


def _create(backends: Backends, crawl: str) -> None:
    backends.store.add(
        CRAWLS, [{"_id": crawl, "identity": secrets.token_hex(8), "revision": 0, "state": "finished"}]
    )


def _start(backends: Backends, last: Run, order: Order, **more: object) -> Run | None:
    store, given = backends.store, order.options.given()
    changes = {
        "run_id": secrets.token_hex(8),
        "number": last.number + 1,
        "state": "running",
        "paused": False,
        "is_cancelled": False,
        "retry_revision": 0,
        "options": masked(given),
        "is_loading": order.more_seeds is not None,
        "spider": order.spider,
        "arguments": masked_arguments(order.arguments),
        "frontier": None,
        "started_at": now(),
        "finished_at": None,
        "summary": None,
        **more,
    }
    run = replace(last, **changes)  # type: ignore[arg-type]
    write_words(store, run.crawl, order.words)
    write_seeds(store, run, seed_rows(store, run, order.seeds))
    share_options(backends, run, order.options)
    share_arguments(backends, run, order.arguments)
    won = advance(store, last, **changes)
    # A reply that was lost looks like a lost race.
    current = load_run(store, last.crawl)
    won = won or (current is not None and current.run_id == run.run_id)
    discard(backends, (last if won else run).run_id)
    if not won:
        return None
    mark_store(backends, run.crawl)
    forget_dead_workers(store, run.crawl)
    return replace(run, revision=last.revision + 1)


def discard(backends: Backends, run_id: str) -> None:
    if run_id:
        backends.store.delete(SEEDS, {"run_id": run_id})
        release(backends, run_id)


def release(backends: Backends, run_id: str) -> None:
    """Frees all that the frontier holds for a run."""
    notes_of(backends.frontier, run_id).clear()
    backends.frontier.board.remove(OPTIONS_NOTE + run_id)
    backends.frontier.drop(run_id)


def share_options(backends: Backends, run: Run, options: Options) -> None:
    if options.given() != run.options:
        backends.frontier.board.put(OPTIONS_NOTE + run.run_id, json.dumps(options.given()))


def options_of(backends: Backends, run: Run, asked: Options) -> Options:
    """The run's options, secrets included. Raises if the worker has `asked` for others."""
    values, given = dict(run.options), asked.given()
    if note := backends.frontier.board.get(OPTIONS_NOTE + run.run_id):
        values = json.loads(note)
    elif MASK in json.dumps(values):
        for name in ("headers", "proxy", "sites"):
            if MASK not in json.dumps(values.get(name)):
                continue
            if masked(given).get(name) != values[name]:
                raise BadInputError(
                    f"the run's {name} held secrets, which the frontier has lost: give them again"
                )
            values[name] = given[name]
    options = Options.parse(values)
    for name in given:
        if getattr(asked, name) != getattr(options, name):
            theirs = masked(options.model_dump(mode="json"))[name]
            shown = (
                f"other {name}"
                if name in ("sites", "generators", "sources")
                else f"{name}={one_line(theirs, 80)}"
            )
            raise BadInputError(
                f"conflicting options: the unfinished run of the crawl '{run.crawl}' has {shown}; {_CHOICES}"
            )
    return options


def _check_sites(backends: Backends, run: Run, order: Order) -> None:
    if any(not is_this_worker(row) for row in live_workers(backends.store, run.crawl)):
        return
    strangers, known = {twinless(seed.host) for seed in order.seeds}, None
    for row in backends.store.scan(SEEDS, {"run_id": run.run_id}, 5000, ["host"]):
        strangers.discard(host := twinless(row["host"]))
        known = min(known or host, host)
        if not strangers:
            return
    if known:
        raise BadInputError(
            f"the crawl '{run.crawl}' has an interrupted run of {known}, "
            f"and these seeds are of another site; {_CHOICES}"
        )


def _store_note(backends: Backends) -> str:
    return f"{backends.store.identity} {backends.store.location}"


def mark_store(backends: Backends, crawl: str) -> None:
    backends.frontier.board.put(STORE_NOTE + crawl, _store_note(backends))


def check_store(backends: Backends, crawl: str) -> None:
    """Raises if the frontier holds an unfinished run of this crawl whose pages go to another store."""
    identity, _, location = (backends.frontier.board.get(STORE_NOTE + crawl) or "").partition(" ")
    if identity and identity != backends.store.identity:
        here = backends.store.location
        differs = (
            f"in {location}, and this worker points at {here}"
            if location != here
            else f"in another store at {here}"
        )
        raise BadInputError(
            f"the unfinished run of the crawl '{crawl}' keeps its pages {differs}; "
            "set the same MONGO_URI, or discard that run with --restart"
        )


def check_frontier(backends: Backends, run: Run) -> None:
    """Raises if the run's live workers use another frontier. With none alive, the run can move to this one."""
    # After Redis has been emptied they say so too, until their next heartbeats.
    first_beats: dict[str, float] = {}
    for _ in range(5):
        mine = backends.frontier.identity()
        others = [
            row for row in live_workers(backends.store, run.crawl) if row.get("frontier") not in (None, mine)
        ]
        if not others:
            return
        first_beats = {row["_id"]: row["at"] for row in others} | first_beats
        time.sleep(HEARTBEAT_SECONDS)
    # A worker that has just died still counts as live, but beats no more.
    if not (others := [row for row in others if row["at"] > first_beats[row["_id"]]]):
        return
    raise BadInputError(
        f"the workers of the crawl '{run.crawl}' use the frontier {others[0]['frontier_at']}, "
        f"and this one points at another, {backends.frontier.location}; set the same REDIS_URL"
    )
