"""The views of a crawl's pages, and of one."""

from itertools import count

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from crawler.errors import CrawlerError
from crawler.html.page import Page
from crawler.model.records import record_of
from crawler.reports.pages import is_html
from crawler.runs.templates import template_rows
from crawler.web.api import pages as api
from crawler.web.api.shapes import After
from crawler.web.console.rendering import render
from crawler.web.service import Current, Served
from crawler.web.untrusted import article_html, snapshot_html, snapshot_policy

router = APIRouter(prefix="/crawls/{crawl}/pages")


@router.get("")
def pages_view(
    request: Request, service: Served, run: Current, change: api.Change | None = None, after: After = ""
) -> Response:
    pages = api.list_pages(service, run, change, None, after, 25)
    return render(request, "pages", run=run, pages=pages, change=change, after=after)


@router.get("/{page}")
def reading_view(request: Request, run: Current, row: api.Stored) -> Response:
    article = Markup(article_html(row.get("html") or ""))
    return render(request, "page_reading", run=run, page=record_of(row), article=article)


@router.get("/{page}/data")
def data_view(request: Request, run: Current, row: api.Stored) -> Response:
    return render(request, "page_data", run=run, page=record_of(row))


@router.get("/{page}/duplicates")
def duplicates_view(
    request: Request, service: Served, run: Current, row: api.Stored, after: After = ""
) -> Response:
    family = api.list_duplicates(service, row, after, 25)
    return render(request, "page_duplicates", run=run, page=record_of(row), family=family, after=after)


@router.get("/{page}/versions")
def versions_view(
    request: Request,
    service: Served,
    run: Current,
    row: api.Stored,
    old: int | None = None,
    new: int | None = None,
) -> Response:
    versions, diff = api.list_versions(service, row)["items"], api.get_diff(service, row, old, new)
    return render(request, "page_versions", run=run, page=record_of(row), versions=versions, diff=diff)


@router.get("/{page}/template")
def pointing_view(request: Request, service: Served, run: Current, row: api.Stored) -> Response:
    # Saving replaces a template of the same name, so the one offered is free.
    taken = template_rows(service.store, run.crawl)
    name = next(name for number in count(1) if (name := f"template-{number}") not in taken)
    can_point = bool(row.get("_snapshot")) and is_html(row)
    return render(request, "page_template", run=run, page=record_of(row), name=name, can_point=can_point)


@router.get("/{page}/snapshot")
def snapshot_view(request: Request, run: Current, row: api.Stored) -> Response:
    return render(
        request,
        "page_snapshot",
        run=run,
        page=record_of(row),
        is_kept=bool(row.get("_snapshot")),
        is_html=is_html(row),
    )


@router.get("/{page}/frame")
def snapshot_frame(service: Served, row: api.Stored, pointing: bool = False) -> Response:
    try:
        html = snapshot_html(api.snapshot_of(service, row))
    except CrawlerError as error:
        # The page for errors may not be framed.
        html = snapshot_html(Page(escape(str(error))))
    return HTMLResponse(html.encode(errors="replace"), headers=snapshot_policy(readable=pointing))
