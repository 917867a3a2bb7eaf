"""Search over a crawl's pages."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel

from crawler.errors import BadInputError
from crawler.search import Cluster, Hit, Results, Searcher, describe
from crawler.web.service import Served

router = APIRouter(prefix="/search", tags=["search"])

# A program would rather wait for the index than miss pages.
_WAIT_SECONDS = 20.0

Words = Annotated[str, Query(description="The query, as `crawler search` takes it.")]
Hits = Annotated[int, Query(ge=1, le=200)]
Sort = Literal["relevance", "date"]
Values = Annotated[list[str] | None, Query(max_length=20)]


def _searcher(service: Served, crawl: str = "default") -> Searcher:
    return service.searcher(service.run(crawl or "default"), _WAIT_SECONDS)


async def _filters(
    site: Values = None,
    type: Values = None,
    category: Values = None,
    lang: Values = None,
    date: Values = None,
) -> dict[str, list[str]]:
    given = {"site": site, "type": type, "category": category, "lang": lang, "date": date}
    return {
        name: chosen for name, values in given.items() if (chosen := [v for v in values or () if v.strip()])
    }


Searching = Annotated[Searcher, Depends(_searcher)]
Filters = Annotated[dict[str, list[str]], Depends(_filters)]


class Clusters(BaseModel):
    clusters: list[Cluster]


class Similar(BaseModel):
    hits: list[Hit]


class Completions(BaseModel):
    completions: list[str]


class Part(BaseModel):
    kind: str
    start: int
    end: int


class Parts(BaseModel):
    parts: list[Part]


@router.get("")
def search(
    searcher: Searching,
    filters: Filters,
    q: Words = "",
    limit: Hits = 10,
    offset: Annotated[int, Query(ge=0)] = 0,
    sort: Sort = "relevance",
    facets: bool = False,
) -> Results:
    """Ranked hits. Titles and snippets are plain text, and spans say where they matched."""
    if not (q.strip() or filters):
        raise BadInputError("the query is empty: give q, or a filter")
    return searcher.search(q, limit, offset=offset, filters=filters, sort=sort, facets=facets)


@router.get("/clusters")
def search_clusters(searcher: Searching, filters: Filters, q: Words) -> Clusters:
    """The best hits, grouped by subject."""
    return Clusters(clusters=searcher.clusters(q, filters=filters))


@router.get("/similar")
def search_similar(
    searcher: Searching, page: Annotated[str, Query(description="A URL or a record's id.")], limit: Hits = 10
) -> Similar:
    return Similar(hits=searcher.similar(page, limit))


@router.get("/completions")
def complete_query(searcher: Searching, q: Words, limit: Hits = 10) -> Completions:
    """The query with its last word finished."""
    return Completions(completions=searcher.complete(q, limit))


@router.get("/parts")
def describe_query(q: Words) -> Parts:
    """The query's words, phrases, operators, brackets and fields, to colour it by."""
    return Parts(parts=[Part(**part._asdict()) for part in describe(q)])
