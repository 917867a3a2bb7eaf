"""The views that list stored pages: all of them, and what is new."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from typing import IO, Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from crawler.api.crawl import CrawlSource
from crawler.errors import BadInputError
from crawler.export.xlsx import write_xlsx
from crawler.model.records import Record, record_of
from crawler.reports.pages import page_rows
from crawler.reports.runs import unpaged_lists
from crawler.reports.sources import sources_of
from crawler.runs.run import Run
from crawler.web.api.exports import MEDIA_TYPES
from crawler.web.api.pages import Change
from crawler.web.catalogue import Catalogue, Filter, Order
from crawler.web.console.labels import label, locale_of
from crawler.web.console.rendering import render
from crawler.web.download import Download
from crawler.web.problems import NotFoundError
from crawler.web.service import Current, Served, Service

router = APIRouter(prefix="/crawls/{crawl}")

# A view shows what the catalogue has, and loads again while more is to come.
_WAIT_SECONDS = 1.0
_ROWS = 25
_DAYS = {"1d": 1, "3d": 3, "7d": 7, "30d": 30, "all": 0}

PageNumber = Annotated[int, Query(ge=1, le=10**8)]


def _screen(
    service: Service, run: Run, found: Catalogue, wanted: Filter, order: Order, page: int
) -> dict[str, Any]:
    is_behind = not found.catch_up(run, _WAIT_SECONDS)
    total = found.count(wanted)
    pages = max(-(-total // _ROWS), 1)
    page = min(page, pages)
    rows = page_rows(service.store, run.crawl, found.ids(wanted, order, (page - 1) * _ROWS, _ROWS))
    shown = {"records": list(map(record_of, rows)), "sources": found.by_source(replace(wanted, source=""))}
    return shown | {"total": total, "page": page, "pages": pages, "is_behind": is_behind, "wanted": wanted}


@router.get("/pages")
def pages_view(
    request: Request,
    service: Served,
    current: Current,
    change: Change | None = None,
    run: Annotated[int, Query(ge=0, le=10**9)] = 0,
    q: Annotated[str, Query(max_length=200)] = "",
    source: str = "",
    sort: Order = "date",
    page: PageNumber = 1,
) -> Response:
    """With `run`, what that run found. Without, `change` speaks of the last one, and `gone` of any."""
    number = run or (current.number if change not in (None, "gone") else 0)
    catalogue, wanted = service.catalogue(current), Filter(q, source, run=number, change=change or "")
    screen = _screen(service, current, catalogue, wanted, sort, page)
    events = {record["id"]: catalogue.event_of(record["id"], number) for record in screen["records"]}
    return render(request, "pages", run=current, number=run, sort=sort, events=events, **screen)


@dataclass(frozen=True)
class News:
    catalogue: Catalogue
    wanted: Filter
    since: str


def _news(
    service: Served,
    run: Current,
    since: Literal["1d", "3d", "7d", "30d", "all"] = "1d",
    watch: str = "",
    source: str = "",
) -> News:
    watches = CrawlSource(service.backends, run.crawl).standing().watches
    if watch and watch not in dict(watches):
        raise NotFoundError(f"the crawl '{run.crawl}' has no watch '{watch[:80]}'")
    start = (datetime.now(UTC) - timedelta(days=_DAYS[since])).isoformat() if _DAYS[since] else ""
    wanted = Filter(source=source, watch=watch, found_since=start, notices=True)
    return News(service.catalogue(run, watches), wanted, since)


Chosen = Annotated[News, Depends(_news)]


@router.get("/news")
def news_view(
    request: Request, service: Served, run: Current, news: Chosen, page: PageNumber = 1
) -> Response:
    catalogue, any_watch = news.catalogue, replace(news.wanted, watch="")
    screen, sources = (
        _screen(service, run, catalogue, news.wanted, "date", page),
        sources_of(service.store, run.crawl),
    )
    return render(
        request,
        "news",
        run=run,
        since=news.since,
        everything=catalogue.count(any_watch),
        watches=catalogue.by_watch(any_watch),
        watches_of=catalogue.watches_of,
        source_names=list(dict.fromkeys([*screen["sources"], *(source["name"] for source in sources)])),
        troubled=[source for source in sources if source["trouble"]],
        unpaged=unpaged_lists(service.store, run),
        **screen,
    )


@router.get("/news.xlsx")
def news_workbook(request: Request, service: Served, run: Current, news: Chosen) -> Response:
    """The view's rows, from all its pages, under headings in the reader's language."""
    news.catalogue.catch_up(run)
    if not (ids := news.catalogue.ids(news.wanted)):
        raise BadInputError("no page fits these choices, so there is nothing to download")
    headings = {
        "title": label(locale_of(request), "Title"),
        "published": label(locale_of(request), "Published"),
        "source": label(locale_of(request), "Source"),
        "watches": label(locale_of(request), "Watches"),
        "url": label(locale_of(request), "Address"),
        "attachments": label(locale_of(request), "Attachments"),
        "summary": label(locale_of(request), "Summary"),
    }
    kinds = {"published": "date", "watches": "texts"}

    def write(file: IO[bytes]) -> None:
        records = _with_watches(service, run, news.catalogue, ids)
        rows = ({heading: record[name] for name, heading in headings.items()} for record in records)
        write_xlsx(rows, file, {heading: kinds.get(name, "text") for name, heading in headings.items()})

    name = "-".join(filter(None, [run.crawl, news.wanted.watch, date.today().isoformat()]))
    return Download(f"{name}.xlsx", MEDIA_TYPES["xlsx"], write)


def _with_watches(service: Service, run: Run, catalogue: Catalogue, ids: Sequence[str]) -> Iterator[Record]:
    for start in range(0, len(ids), 100):
        for row in page_rows(service.store, run.crawl, ids[start : start + 100]):
            yield record_of(row) | {"watches": catalogue.watches_of(row["_id"])}
