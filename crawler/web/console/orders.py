"""The forms that start a run: of a new crawl, or of an old one with other options."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import ConfigDict, Field

from crawler.config.options import crawl_name
from crawler.config.sources import Source
from crawler.errors import BadInputError
from crawler.inputs.order import Order
from crawler.model.sites import twinless
from crawler.reports.sources import sources_of
from crawler.runs.run import Run, load_run
from crawler.runs.schedules import check_storable, list_schedules, renew_schedule
from crawler.runs.seeds import seed_of
from crawler.store.schema import SCHEDULES, SEEDS
from crawler.util.redact import MASK, one_line
from crawler.web.api import crawls as api
from crawler.web.api.shapes import Body
from crawler.web.console.messages import worded_for
from crawler.web.console.rendering import render
from crawler.web.orders import order_from
from crawler.web.service import Current, Served, Service

router = APIRouter()

_MOST_SEEDS_SHOWN = 1000
# The options that the form has a control for, each with the values that it offers if it is a choice.
_CONTROLS: dict[str, tuple[str, ...]] = {
    "scope": ("path", "domain", "any"),
    "sitemaps": ("on", "off"),
    "revisit": ("new", "due", "none"),
    "render": ("always", "never"),
    "forms": ("search",),
    **dict.fromkeys(("depth", "max_pages", "delay", "follow", "deny", "keep", "newer_than"), ()),
    **dict.fromkeys(("max_pages_per_host", "host_concurrency", "user_agent", "encoding"), ()),
}


class OrderForm(Body):
    model_config = ConfigDict(extra="allow")
    seeds: str = ""
    crawl: str = ""
    others: list[str] = Field([], max_length=200)
    """Lines of `name = value`."""
    schedules: list[str] = Field([], max_length=200)

    def arguments(self) -> dict[str, Any]:
        seeds = {"seeds": self.seeds} if self.seeds.strip() else {}
        return dict(map(_option_in, self.others)) | (self.model_extra or {}) | seeds


def _option_in(line: str) -> tuple[str, Any]:
    if not (found := re.fullmatch(r"-{0,2}([\w-]+)\s*[=＝:：]\s*(.*)", line.strip())):
        raise BadInputError(f"'{one_line(line, 60)}' is no option: write its name, = and its value")
    try:
        return found[1], json.loads(found[2]) if found[2].startswith(("[", "{", '"')) else found[2]
    except (ValueError, RecursionError):
        return found[1], found[2]


def _form_values(options: Mapping[str, Any]) -> dict[str, Any]:
    own = {
        name: value
        for name, value in options.items()
        if name in _CONTROLS and value is not None and value in (_CONTROLS[name] or [value])
    }
    others = [
        f"{name} = {json.dumps(value, ensure_ascii=False)}"
        for name, value in options.items()
        if name not in (*own, "sources") and value is not None
    ]
    return own | {"others": others}


def free_name(service: Service, order: Order) -> str:
    """The first seed's host, and a number if a crawl has that name."""
    host = re.sub(r"[^\w.]+", "-", twinless(order.seeds[0].host)).strip("-.")[:56] or "crawl"
    names = (host if number == 1 else f"{host}-{number}" for number in count(1))
    store = service.store
    return next(
        name for name in names if not (load_run(store, name) or store.count(SCHEDULES, {"crawl": name}))
    )


def _seed_urls(service: Service, run: Run) -> list[str]:
    """Without those that belong to sources."""
    rows = [row for row in service.store.scan(SEEDS, {"run_id": run.run_id}, 5000) if not row["moved"]]
    seeds = map(seed_of, sorted(rows, key=lambda row: (row["batch"], row["position"])))
    return [seed.url for seed in seeds if not seed.source]


def started(request: Request, crawl: str, problems: Sequence[str]) -> dict[str, Any]:
    """What the script needs to go on to the crawl."""
    return {"crawl": crawl, "left_out": [worded_for(request, problem) for problem in problems[:20]]}


@router.get("/new")
def new_crawl_view(request: Request) -> Response:
    return render(request, "new", values={})


@router.post("/new")
def start_new_crawl(request: Request, service: Served, body: OrderForm) -> dict[str, Any]:
    order = order_from(body.arguments(), "default")
    order = replace(order, crawl=crawl_name(body.crawl) if body.crawl.strip() else free_name(service, order))
    api.start_order(service, order, Response())
    return started(request, order.crawl, order.problems)


@router.get("/crawls/{crawl}/edit")
def edit_view(request: Request, service: Served, run: Current) -> Response:
    is_long = service.store.count(SEEDS, {"run_id": run.run_id}) > _MOST_SEEDS_SHOWN
    return render(
        request,
        "edit",
        run=run,
        values=_form_values(run.options) | {"seeds": [] if is_long else _seed_urls(service, run)},
        is_long=is_long,
        sources=len(sources_of(service.store, run.crawl)),
        schedules=list_schedules(service.backends, run.crawl),
    )


@router.post("/crawls/{crawl}/edit")
def run_with_other_options(
    request: Request, service: Served, run: Current, body: OrderForm
) -> dict[str, Any]:
    """The form is an order like any other, so none of the last run's secrets can follow it to another host."""
    arguments = body.arguments()
    if run.spider != "site" or run.arguments != "{}":
        raise BadInputError("this crawl is run by a spider of its own, whose options cannot be changed here")
    if MASK in json.dumps(arguments):
        raise BadInputError(f"the last run had secrets, which are not stored: type them in place of {MASK}")
    if sources := sources_of(service.store, run.crawl):
        arguments["sources"] = [
            {name: one[name] for name in Source.model_fields if one[name]} for one in sources
        ]
    if "seeds" not in arguments and service.store.count(SEEDS, {"run_id": run.run_id}) > _MOST_SEEDS_SHOWN:
        arguments["seeds"] = "\n".join(_seed_urls(service, run)) or None
    order = order_from(arguments, run.crawl)
    if run.running and not order.restart:
        raise BadInputError(
            f"the crawl '{run.crawl}' has an unfinished run: let it finish, or cancel it, and try again"
        )
    if body.schedules:
        check_storable(order.options.given())
    api.start_order(service, order, Response())
    for name in body.schedules:
        renew_schedule(service.store, order, name)
    return started(request, run.crawl, order.problems)
