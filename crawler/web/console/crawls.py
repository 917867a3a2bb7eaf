"""The views of all crawls, and of one."""

from fastapi import APIRouter, Request, Response

from crawler.errors import BadInputError
from crawler.model.visits import Outcome
from crawler.runs.heartbeats import IDLE, live_workers
from crawler.web.api import crawls as api
from crawler.web.api.shapes import After
from crawler.web.console.chart import chart_of
from crawler.web.console.rendering import render
from crawler.web.service import Current, Served

router = APIRouter()


@router.get("/")
def crawls_view(request: Request, service: Served, after: After = "") -> Response:
    return render(request, "crawls", crawls=api.list_crawls(service, after, 10), after=after)


@router.get("/new")
def new_crawl_view(request: Request) -> Response:
    return render(request, "new")


@router.get("/crawls/{crawl}")
def overview(request: Request, service: Served, run: Current) -> Response:
    status = api.get_crawl(service, run)
    return render(
        request,
        "overview",
        run=run,
        status=status,
        chart=chart_of(service.throughput.of(run)),
        is_served=bool(status["workers"] or live_workers(service.store, IDLE)),
    )


@router.get("/crawls/{crawl}/urls")
def urls_view(
    request: Request,
    service: Served,
    run: Current,
    url: str = "",
    outcome: Outcome = Outcome.FAILED,
    after: After = "",
) -> Response:
    answer, problem = None, None
    try:
        answer = api.explain_url(service, run, url) if url.strip() else None
    except BadInputError as error:
        problem = str(error)
    urls = api.list_urls(service, run, outcome, after, 25)
    return render(
        request,
        "urls",
        run=run,
        url=url,
        answer=answer,
        problem=problem,
        outcome=outcome,
        urls=urls,
        after=after,
    )


@router.get("/crawls/{crawl}/export")
def export_view(request: Request, run: Current) -> Response:
    return render(request, "export", run=run)
