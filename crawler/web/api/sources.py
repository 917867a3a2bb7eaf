"""A crawl's sources: how they fare, and which its schedule reads."""

from operator import itemgetter
from typing import Any

from fastapi import APIRouter, Depends
from pydantic import ConfigDict, Field

from crawler.config.options import crawl_name
from crawler.errors import BadInputError, PageError
from crawler.reports.sources import sources_of
from crawler.runs import scheduled_sources
from crawler.web.api.shapes import After, Answer, Body, Limit, Listing, listing_of_all, refuse_unknown
from crawler.web.orders import order_from
from crawler.web.problems import NotFoundError
from crawler.web.service import Served

router = APIRouter(tags=["sources"], dependencies=[Depends(refuse_unknown)])


class NewSources(Body):
    """Where the crawl has no schedule with sources, one is added, with `every` and any further options."""

    model_config = ConfigDict(extra="allow")
    sources: list[dict[str, Any]] | str = Field(
        description="Tables with `name`, `url` and a site's options, or the text of a sources file."
    )
    every: str | None = Field(None, max_length=100, examples=["1h"])


class Source(Answer):
    id: str
    name: str
    url: str
    schedule: str | None
    last_success: str | None
    newest: dict[str, str | None] | None
    trouble: str | None
    detail: str | None


class Added(Answer):
    items: list[Source]
    problems: list[str]


class Address(Body):
    url: str


class Preview(Answer):
    url: str
    title: str | None
    kind: str
    rows: list[dict[str, str | None]]
    has_more: bool
    note: str | None


@router.get("/crawls/{crawl}/sources", response_model=Listing[Source])
def list_sources(service: Served, crawl: str, after: After = "", limit: Limit = 200) -> dict[str, Any]:
    return listing_of_all(sources_of(service.store, crawl_name(crawl)), after, limit, itemgetter("id"))


@router.post("/crawls/{crawl}/sources", response_model=Added, status_code=201)
def add_sources(service: Served, crawl: str, body: NewSources) -> dict[str, Any]:
    """A source whose URL is there already is replaced. The schedule's next run starts at once."""
    order = order_from({**(body.model_extra or {}), "sources": body.sources}, crawl)
    scheduled_sources.add_sources(service.backends, order, body.every)
    added = {source.id for source in order.options.sources}
    items = [source for source in sources_of(service.store, order.crawl) if source["id"] in added]
    return {"items": items, "problems": order.problems[:100]}


@router.delete("/crawls/{crawl}/sources/{source_id}", status_code=204)
def remove_source(service: Served, crawl: str, source_id: str) -> None:
    """Its pages stay. A schedule that has nothing else to read is removed."""
    crawl = crawl_name(crawl)
    if all(source["id"] != source_id for source in sources_of(service.store, crawl)):
        raise NotFoundError(f"the crawl '{crawl}' has no such source")
    scheduled_sources.remove_source(service.store, crawl, source_id)


@router.post("/sources/preview", response_model=Preview)
def preview_source(service: Served, body: Address) -> dict[str, Any]:
    """Fetches a list or a feed, and gives the rows that a source with this address would start from."""
    from crawler.discovery.lists import preview_list

    try:
        return preview_list(service.backends, body.url)
    except PageError as error:
        raise BadInputError(f"the list cannot be read: {error}") from None
