"""A crawl's schedules."""

from typing import Any

from fastapi import APIRouter, Request, Response

from crawler.runs.heartbeats import IDLE, live_workers
from crawler.runs.last_order import last_order
from crawler.runs.schedules import list_schedules, renew_schedule, start_now
from crawler.web.api import schedules
from crawler.web.api.shapes import After
from crawler.web.console.rendering import render
from crawler.web.service import Current, Served, Service

router = APIRouter(prefix="/crawls/{crawl}/schedules")


def schedule_of_sources(service: Service, crawl: str) -> dict[str, Any] | None:
    return next(
        (one for one in list_schedules(service.backends, crawl) if one["options"].get("sources")), None
    )


@router.get("")
def schedules_view(request: Request, service: Served, run: Current, after: After = "") -> Response:
    found = schedules.list_schedules(service, run.crawl, after, 50)
    is_served = bool(live_workers(service.store, IDLE))
    return render(request, "schedules", run=run, schedules=found, after=after, is_served=is_served)


@router.post("/{name}/start", status_code=204)
def start_schedule(service: Served, run: Current, name: str) -> None:
    start_now(service.backends, run.crawl, name)
    if (started := service.run(run.crawl)).run_id != run.run_id:
        service.throughput.begin(started)


@router.post("/{name}/renew", status_code=204)
def adopt_last_run(service: Served, run: Current, name: str) -> None:
    renew_schedule(service.store, last_order(service.store, run), name)
