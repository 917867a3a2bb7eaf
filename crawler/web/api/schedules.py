"""A crawl's recurring runs. They may be there before its first run."""

from operator import itemgetter
from typing import Any

from fastapi import APIRouter
from pydantic import ConfigDict, Field

from crawler.config.options import crawl_name
from crawler.errors import BadInputError
from crawler.runs import schedules
from crawler.runs.last_order import last_order
from crawler.web.api.shapes import After, Answer, Body, Limit, Listing, listing_of_all
from crawler.web.orders import order_from
from crawler.web.problems import NotFoundError
from crawler.web.service import Served

router = APIRouter(prefix="/crawls/{crawl}/schedules", tags=["schedules"])


class NewSchedule(Body):
    """With `seeds` or `sources` it takes a run's options too. Without, it repeats the last run."""

    model_config = ConfigDict(extra="allow")
    name: str | None = None
    every: str | None = Field(None, max_length=100, examples=["6h"])
    cron: str | None = Field(None, max_length=200, examples=["30 2 * * *"])
    timezone: str | None = Field(None, examples=["Asia/Shanghai"])
    seeds: list[str] | str | None = None


class Schedule(Answer):
    name: str
    crawl: str
    every: str | None
    cron: str | None
    timezone: str | None
    next_run: str
    seeds: list[str]
    seed_count: int
    options: dict[str, Any]


@router.get("", response_model=Listing[Schedule])
def list_schedules(service: Served, crawl: str, after: After = "", limit: Limit = 50) -> dict[str, Any]:
    found = schedules.list_schedules(service.backends, crawl_name(crawl))
    return listing_of_all(found, after, limit, itemgetter("name"))


@router.post("", response_model=Schedule, status_code=201)
def add_schedule(service: Served, crawl: str, body: NewSchedule) -> dict[str, Any]:
    options = body.model_extra or {}
    if body.seeds is not None or "sources" in options:
        order = order_from(options | {"seeds": body.seeds}, crawl)
    elif options:
        # The last run's options may name secrets, which another proxy or host must not get.
        raise BadInputError(
            f"'{min(options)[:60]}' needs seeds: without them, the last run is repeated as it was"
        )
    else:
        order = last_order(service.store, service.run(crawl))
    return schedules.add_schedule(
        service.backends, order, name=body.name, every=body.every, cron=body.cron, timezone=body.timezone
    )


@router.delete("/{name}", status_code=204)
def remove_schedule(service: Served, crawl: str, name: str) -> None:
    """Removes it. A run that it has started goes on."""
    crawl = crawl_name(crawl)
    try:
        schedules.remove_schedule(service.backends, name, crawl)
    except BadInputError as error:
        raise NotFoundError(str(error)) from None
