"""Starting, watching and controlling crawls."""

from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from operator import attrgetter, itemgetter
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from crawler.errors import BadInputError
from crawler.inputs.order import Order
from crawler.keeper.cancel import cancel_run
from crawler.model.visits import Outcome
from crawler.reports.status import status_of
from crawler.reports.urls import urls_of
from crawler.reports.why import explain
from crawler.runs.backends import Backends
from crawler.runs.control import set_paused
from crawler.runs.last_order import last_order
from crawler.runs.retry import retry_failed
from crawler.runs.run import list_runs
from crawler.runs.submit import submit
from crawler.web.api.shapes import (
    After,
    Answer,
    Body,
    Limit,
    Listing,
    listing,
    listing_of_all,
    refuse_unknown,
)
from crawler.web.orders import check_may_join, order_from
from crawler.web.service import Current, Served, Service

router = APIRouter(prefix="/crawls", tags=["crawls"])

_PROBLEMS_SHOWN = 20


class NewRun(Body):
    """Beside these, it takes the options of `crawler crawl` under their own names."""

    model_config = ConfigDict(
        extra="allow",
        json_schema_extra={"examples": [{"crawl": "docs", "seeds": ["https://example.org/"], "depth": 2}]},
    )
    seeds: list[str] | str | None = Field(None, description="URLs or bare hosts, never a file.")
    crawl: str = "default"


class Status(Answer):
    """What `crawler status --json` prints."""

    crawl: str
    run: int
    state: str = Field(description="waiting, running, paused, interrupted, finished or deleted.")
    started_at: str | None
    finished_at: str | None
    options: dict[str, Any]
    pages: int
    done: int
    queued: int
    in_flight: int
    failed: int
    blocked: int = 0
    deferred: int
    pages_a_second: float
    outcomes: dict[str, int]
    errors: dict[str, int]
    skipped: dict[str, int]
    notes: list[str]
    workers: list[dict[str, Any]]
    hosts: list[dict[str, Any]]


class Started(Status):
    bad_seeds: list[str] = Field(description=f"The first {_PROBLEMS_SHOWN} that were left out, and why.")


class Explanation(Answer):
    """What `crawler why --json` prints."""

    url: str
    state: str
    text: str
    found_on: str | None


class VisitedUrl(BaseModel):
    id: str
    url: str
    outcome: str
    reason: str | None
    detail: str | None
    status: int | None
    found_on: str | None
    run: int
    at: str | None


class Rate(BaseModel):
    at: datetime
    urls_a_second: float


@router.get("", response_model=Listing[Status])
def list_crawls(service: Served, after: After = "", limit: Limit = 20) -> dict[str, Any]:
    """Each crawl's status, by name."""
    runs = listing_of_all(
        [run for run in list_runs(service.store) if run.number], after, limit, attrgetter("crawl")
    )
    return runs | {"items": [status_of(service.backends, run) for run in runs["items"]]}


@router.post("", response_model=Started, status_code=201, responses={200: {"model": Started}})
def start_crawl(service: Served, body: NewRun, response: Response) -> dict[str, Any]:
    """Starts a run (201), or adds the seeds to the unfinished one (200)."""
    return start_order(service, order_from(body.model_dump(exclude={"crawl"}), body.crawl), response)


@router.post("/{crawl}/repeat", response_model=Started, status_code=201)
def repeat_crawl(service: Served, run: Current, response: Response) -> dict[str, Any]:
    """Starts a run with the seeds and options of the last one."""
    if run.running:
        raise BadInputError(f"the crawl '{run.crawl}' has an unfinished run")
    return start_order(service, last_order(service.store, run), response)


def start_order(service: Service, order: Order, response: Response) -> dict[str, Any]:
    run, is_new = submit(service.backends, order, check=check_may_join)
    if is_new:
        service.throughput.begin(run)
    else:
        response.status_code = 200
    return status_of(service.backends, run) | {"bad_seeds": order.problems[:_PROBLEMS_SHOWN]}


@router.get("/{crawl}", response_model=Status)
def get_crawl(service: Served, run: Current) -> dict[str, Any]:
    """Its progress, workers, hosts and errors."""
    return status_of(service.backends, run)


@router.delete("/{crawl}", status_code=204)
def delete_crawl(service: Served, run: Current) -> None:
    """Stops the crawl, and deletes its queue and all its data."""
    service.delete(run)


@router.post("/{crawl}/pause", response_model=Status)
def pause_crawl(service: Served, run: Current) -> dict[str, Any]:
    """Workers finish the pages in hand, and wait."""
    set_paused(service.backends, run.crawl, True)
    return get_crawl(service, service.run(run.crawl))


@router.post("/{crawl}/resume", response_model=Status)
def resume_crawl(service: Served, run: Current) -> dict[str, Any]:
    """Lets a paused run go on."""
    set_paused(service.backends, run.crawl, False)
    return get_crawl(service, service.run(run.crawl))


@router.post("/{crawl}/cancel", dependencies=[Depends(refuse_unknown)], response_model=Status)
def cancel_crawl(service: Served, run: Current) -> dict[str, Any]:
    """Ends the run once the pages in hand are done, and keeps all that it has stored."""
    # On connections of its own, so that other views are answered meanwhile.
    with closing(Backends(service.backends.config)) as backends:
        return status_of(backends, cancel_run(backends, run.crawl))


@router.post(
    "/{crawl}/retry",
    dependencies=[Depends(refuse_unknown)],
    response_model=Status,
    status_code=201,
    responses={200: {"model": Status}},
)
def retry_crawl(service: Served, run: Current, response: Response) -> dict[str, Any]:
    """Starts a run that fetches the failed, blocked and deferred URLs again (201), if there are any (else 200)."""
    if started := retry_failed(service.backends, run.crawl):
        service.throughput.begin(started)
    else:
        response.status_code = 200
    return status_of(service.backends, started or run)


@router.get("/{crawl}/throughput")
def get_throughput(service: Served, run: Current) -> Listing[Rate]:
    """The current run's speed over time, as far as this server has watched it."""
    rates = service.throughput.of(run)
    return Listing(
        items=[Rate(at=datetime.fromtimestamp(at, UTC), urls_a_second=round(rate, 2)) for at, rate in rates],
        next=None,
    )


@router.get("/{crawl}/why", response_model=Explanation)
def explain_url(service: Served, run: Current, url: Annotated[str, Query(min_length=1)]) -> dict[str, Any]:
    """Whether a URL was fetched or is queued, or which rule skipped it."""
    return explain(service.backends, run, url.strip())


@router.get("/{crawl}/urls", response_model=Listing[VisitedUrl])
def list_urls(
    service: Served, run: Current, outcome: Outcome = Outcome.FAILED, after: After = "", limit: Limit = 50
) -> dict[str, Any]:
    """The URLs whose last visit had this outcome. `skipped` also has the links that were never queued."""
    return listing(
        list(islice(urls_of(service.store, run, outcome.value, after), limit + 1)), limit, itemgetter("id")
    )
