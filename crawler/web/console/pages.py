"""The views of one page."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from crawler.archive.versions import content_of, versions_of
from crawler.errors import CrawlerError
from crawler.html.page import Page
from crawler.model.records import record_of
from crawler.reports.pages import is_html
from crawler.store.base import Row
from crawler.web.api import pages as api
from crawler.web.api.shapes import After
from crawler.web.console.labels import locale_of
from crawler.web.console.messages import worded
from crawler.web.console.rendering import render
from crawler.web.problems import NotFoundError
from crawler.web.service import Current, Served
from crawler.web.untrusted import article_html, snapshot_html, snapshot_policy

router = APIRouter(prefix="/crawls/{crawl}/pages/{page}")


def _state(service: Served, row: api.Stored, version: int | None = None) -> Row:
    """The page as it was when this version came, by default its last. A gone page has the text that it last had."""
    if version in (None, row["version"]) and row["change"] != "gone":
        return row
    states = [*versions_of(service.store, row), row]
    for state in states:
        if state["version"] == (version or row["version"]):
            return row | state | {"_id": row["_id"]}
    raise NotFoundError(f"version {version} of this page is not kept")


State = Annotated[Row, Depends(_state)]


@router.get("")
def reading_view(request: Request, run: Current, row: api.Stored, state: State) -> Response:
    page, is_earlier = record_of(row), state["version"] != row["version"]
    urls = {row["url"], *(row.get("aliases") or ()), *(row.get("parts") or ()), row.get("canonical") or ""}
    article = Markup("" if is_earlier else article_html(row.get("html") or "", urls))
    if is_earlier:
        page |= content_of(state) | {"word_count": state["word_count"], "warnings": []}
    return render(
        request, "page_reading", run=run, page=page, article=article, state=state, is_earlier=is_earlier
    )


@router.get("/data")
def data_view(request: Request, run: Current, row: api.Stored) -> Response:
    return render(request, "page_data", run=run, page=record_of(row))


@router.get("/duplicates")
def duplicates_view(
    request: Request, service: Served, run: Current, row: api.Stored, after: After = ""
) -> Response:
    family = api.list_duplicates(service, row, after, 25)
    return render(request, "page_duplicates", run=run, page=record_of(row), family=family, after=after)


@router.get("/versions")
def versions_view(
    request: Request,
    service: Served,
    run: Current,
    row: api.Stored,
    old: int | None = None,
    new: int | None = None,
) -> Response:
    versions, diff = api.list_versions(service, row)["items"], api.get_diff(service, row, old, new)
    text = None if diff["old"] else content_of(_state(service, row, diff["new"]["version"]))["text"]
    return render(
        request, "page_versions", run=run, page=record_of(row), versions=versions, diff=diff, text=text
    )


@router.get("/snapshot")
def snapshot_view(request: Request, run: Current, row: api.Stored, state: State) -> Response:
    return render(
        request,
        "page_snapshot",
        run=run,
        page=record_of(row),
        state=state,
        is_kept=bool(state.get("_snapshot")),
        is_html=is_html(row),
    )


@router.get("/frame")
def snapshot_frame(request: Request, service: Served, state: State, pointing: bool = False) -> Response:
    try:
        html = snapshot_html(api.snapshot_of(service, state), numbered=pointing)
    except CrawlerError as error:
        # The page for errors may not be framed.
        html = snapshot_html(Page(escape(worded(locale_of(request), str(error)))))
    return HTMLResponse(html.encode(errors="replace"), headers=snapshot_policy())
