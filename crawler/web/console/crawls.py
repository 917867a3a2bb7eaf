"""The views of all crawls, of one, and of its runs."""

from operator import attrgetter
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from crawler.errors import BadInputError
from crawler.model.visits import FAILURES, Outcome
from crawler.reports.runs import ending_of, gone_count, past_runs, unpaged_lists
from crawler.reports.sources import sources_of
from crawler.reports.status import status_of
from crawler.runs.heartbeats import IDLE, live_workers
from crawler.runs.run import Run, list_runs
from crawler.runs.seeds import seed_of
from crawler.store.base import AnyOf
from crawler.store.schema import SEEDS, VISITS
from crawler.web.api import crawls as api
from crawler.web.api.shapes import After, listing_of_all
from crawler.web.console.chart import chart_of
from crawler.web.console.rendering import render
from crawler.web.console.schedules import schedule_of_sources
from crawler.web.service import Current, Served, Service

router = APIRouter()

_SEEDS_SHOWN = 10
_RUNS = 25


def _status(service: Service, run: Run) -> dict[str, Any]:
    """As the API gives it, but `state` tells how the run ended, and `pages` is what an export would hold."""
    status, store = status_of(service.backends, run), service.store
    if run.state == "finished":
        status["state"] = ending_of(run.summary or {})
    elif run.running and run.is_cancelled:
        status["state"] = "cancelling"
    seeds = [row for row in store.find(SEEDS, {"run_id": run.run_id}, _SEEDS_SHOWN + 1) if not row["moved"]]
    gone, sources = gone_count(store, run.crawl), sources_of(store, run.crawl)
    return status | {
        "pages": status["pages"] - gone,
        "gone": gone,
        "seeds": [seed_of(row).url for row in sorted(seeds, key=lambda row: (row["batch"], row["position"]))],
        "sources": len(sources),
        "troubled": [source for source in sources if source["trouble"]],
        "unpaged": unpaged_lists(store, run),
    }


def _can_retry(service: Service, run: Run) -> bool:
    failures = {"crawl": run.crawl, "outcome": AnyOf(FAILURES)}
    return run.state == "finished" and bool(service.store.find(VISITS, failures, 1, fields=()))


@router.get("/")
def crawls_view(request: Request, service: Served, after: After = "") -> Response:
    runs = listing_of_all(
        [run for run in list_runs(service.store) if run.number], after, 10, attrgetter("crawl")
    )
    return render(
        request,
        "crawls",
        crawls=runs | {"items": [_status(service, run) for run in runs["items"]]},
        is_busy=any(run.running for run in runs["items"]),
        after=after,
    )


@router.get("/crawls/{crawl}")
def overview(request: Request, service: Served, run: Current) -> Response:
    status = _status(service, run)
    return render(
        request,
        "overview",
        run=run,
        status=status,
        # These have a place of their own.
        notes=[note for note in status["notes"] if not note.startswith(("The list at ", "The source '"))],
        chart=chart_of(service.throughput.of(run)),
        is_served=bool(status["workers"] or live_workers(service.store, IDLE)),
        can_retry=_can_retry(service, run),
        schedule=schedule_of_sources(service, run.crawl),
    )


@router.get("/crawls/{crawl}/runs")
def runs_view(
    request: Request, service: Served, run: Current, page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    newest = run.number - (page - 1) * _RUNS
    rows = past_runs(service.store, run.crawl, range(newest, max(newest - _RUNS, 0), -1))
    runs = [row | {"state": ending_of(row["summary"])} for row in rows]
    return render(request, "runs", run=run, runs=runs, page=page, pages=-(-run.number // _RUNS))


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
    return render(
        request,
        "urls",
        run=run,
        url=url,
        answer=answer,
        problem=problem,
        outcome=outcome,
        urls=api.list_urls(service, run, outcome, after, 25),
        after=after,
        can_retry=outcome in FAILURES and _can_retry(service, run),
    )
