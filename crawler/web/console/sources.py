"""The views of sources and watches."""

import os
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Request, Response

from crawler.config.options import crawl_name
from crawler.errors import BadInputError, PageError
from crawler.inputs.seeds import Seeds, parse_seed
from crawler.inputs.source_files import read_sources
from crawler.model.urls import url_key
from crawler.reports.runs import unpaged_lists
from crawler.reports.sources import sources_of
from crawler.runs.run import load_run
from crawler.runs.scheduled_sources import add_sources
from crawler.runs.schedules import start_now
from crawler.web.api import sources, watches
from crawler.web.api.shapes import After, Body
from crawler.web.console.orders import free_name, started
from crawler.web.console.rendering import render
from crawler.web.console.schedules import schedule_of_sources
from crawler.web.orders import order_from
from crawler.web.service import Current, Served

router = APIRouter()

_MOST_PASTED = 500


class Pasted(Body):
    text: str


class Chosen(sources.NewSources):
    crawl: str = ""


@router.get("/follow")
def follow_view(request: Request) -> Response:
    return render(request, "follow")


@router.post("/sources/read")
def pasted_part(request: Request, body: Pasted, crawl: str = "", is_scheduled: bool = False) -> Response:
    """A card for each source in the text. Each asks for its own preview."""
    left_out, tables = Seeds(), dict[str, dict[str, Any]]()
    for place, table in read_sources(body.text, None, left_out):
        if (seed := parse_seed(table["url"])) is None:
            left_out.complain(place, table["url"] or table.get("name", ""), "is not an http(s) URL or a host")
        elif tables.setdefault(url_key(seed.url), table) is not table:
            left_out.complain(place, seed.url, "is listed twice, and the first counts")
    if len(tables) > _MOST_PASTED:
        raise BadInputError(f"paste at most {_MOST_PASTED} addresses at a time")
    return render(
        request,
        "part_pasted",
        tables=list(tables.values()),
        problems=left_out.problems[:20],
        crawl=crawl,
        is_scheduled=is_scheduled,
    )


@router.post("/sources/preview")
def rows_part(request: Request, service: Served, body: sources.Address) -> Response:
    try:
        listed, problem = sources.preview_source(service, body), None
    except (BadInputError, PageError) as error:
        listed, problem = None, str(error)
    return render(request, "part_rows", listed=listed, problem=problem)


@router.post("/sources")
def add_chosen(request: Request, service: Served, body: Chosen) -> dict[str, Any]:
    order = order_from({**(body.model_extra or {}), "sources": body.sources}, "default")
    order = replace(order, crawl=crawl_name(body.crawl) if body.crawl.strip() else free_name(service, order))
    before = load_run(service.store, order.crawl)
    add_sources(service.backends, order, body.every)
    start_now(service.backends, order.crawl)
    if (run := service.run(order.crawl)).run_id != (before and before.run_id):
        service.throughput.begin(run)
    return started(request, order.crawl, order.problems)


@router.get("/crawls/{crawl}/sources")
def sources_view(request: Request, service: Served, run: Current) -> Response:
    unpaged, found = unpaged_lists(service.store, run), sources_of(service.store, run.crawl)
    found = [source | {"unpaged": unpaged.pop(source["url"], None)} for source in found]
    return render(
        request,
        "sources",
        run=run,
        sources=sorted(found, key=lambda source: (not source["trouble"], not source["unpaged"])),
        unpaged=unpaged,
        schedule=schedule_of_sources(service, run.crawl),
    )


@router.get("/crawls/{crawl}/watches")
def watches_view(request: Request, service: Served, run: Current, after: After = "") -> Response:
    # Only their names: the values are the operator's secrets.
    receivers = [f"${{{name}}}" for name in sorted(os.environ) if name.startswith("NOTIFY_")]
    found = watches.list_watches(service, run.crawl, after, 50)
    return render(request, "watches", run=run, watches=found, after=after, receivers=receivers)


@router.post("/crawls/{crawl}/watches/{name}/test")
def trial_part(request: Request, service: Served, run: Current, name: str) -> Response:
    return render(request, "part_trial", run=run, trial=watches.try_watch(service, run.crawl, name))
