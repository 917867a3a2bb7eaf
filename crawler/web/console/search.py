"""The views for searching: the stored pages, and live through forms."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from crawler.errors import BadInputError, UnavailableError
from crawler.forms import live
from crawler.search import describe
from crawler.search.ranking import DEEPEST_HIT
from crawler.search.searcher import BEHIND
from crawler.web.api import forms
from crawler.web.api import search as api
from crawler.web.api.pages import Stored
from crawler.web.api.shapes import After
from crawler.web.console.rendering import render
from crawler.web.service import Current, Served

router = APIRouter(prefix="/crawls/{crawl}")

# A view shows what is indexed, and loads again while more is to come.
_WAIT_SECONDS = 0.05
_HITS = 10
# How many pages of a site's results each "More results" reads.
_RESULT_PAGES = (5, 20)
_LAST_PAGE = DEEPEST_HIT // _HITS


@router.get("/search")
def search_view(
    request: Request,
    service: Served,
    run: Current,
    filters: api.Filters,
    q: str = "",
    page: Annotated[int, Query(ge=1, le=_LAST_PAGE)] = 1,
    sort: api.Sort = "relevance",
) -> Response:
    searcher = service.searcher(run, _WAIT_SECONDS)
    results, problem, is_behind = None, None, False
    try:
        if q.strip() or filters:
            results = api.search(searcher, filters, q, _HITS, (page - 1) * _HITS, sort, facets=True)
            is_behind = BEHIND in results.notes
    except BadInputError as error:
        problem = str(error)
    except UnavailableError as error:
        problem, is_behind = str(error), True
    return render(
        request,
        "search",
        run=run,
        q=q,
        describe=describe,
        filters=filters,
        sort=sort,
        results=results,
        notes=[note for note in results.notes if note != BEHIND] if results else [],
        problem=problem,
        is_behind=is_behind,
        page=page,
        pages=min(-(-results.total // _HITS), _LAST_PAGE) if results else 0,
    )


@router.get("/search/clusters")
def clusters_part(
    request: Request, service: Served, run: Current, filters: api.Filters, q: str = ""
) -> Response:
    found = api.search_clusters(service.searcher(run, _WAIT_SECONDS), filters, q)
    return render(request, "part_clusters", run=run, clusters=found.clusters)


@router.get("/search/completions")
def completions_part(service: Served, run: Current, q: str) -> api.Completions:
    return api.complete_query(service.searcher(run, _WAIT_SECONDS), q, 8)


@router.get("/pages/{page}/similar")
def similar_part(request: Request, service: Served, run: Current, row: Stored) -> Response:
    searcher = service.searcher(run, _WAIT_SECONDS)
    hits = [] if row["change"] == "gone" else api.search_similar(searcher, row["_id"], 5).hits
    return render(request, "part_similar", run=run, hits=hits)


class Question(forms.Question):
    pages: int = Field(1, ge=1, le=_RESULT_PAGES[-1])


@router.get("/ask")
def ask_view(request: Request, service: Served, run: Current, query: str = "", after: After = "") -> Response:
    found = forms.list_forms(service, run, "search", after, 25)
    return render(request, "ask", run=run, forms=found, query=query, after=after)


@router.post("/ask")
def replies_part(request: Request, service: Served, run: Current, body: Question) -> Response:
    replies = live.ask(
        service.backends, run, body.query, fresh=body.fresh, timeout=body.timeout, pages=body.pages
    )
    more = next((pages for pages in _RESULT_PAGES if pages > body.pages), None)
    return render(request, "part_replies", replies=replies, more=more)
