"""The form for downloads, and the stored copies of attachments."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from crawler.api.export import Export
from crawler.archive.attachments import final_visits
from crawler.archive.selection import Selection
from crawler.archive.snapshots import pieces_of
from crawler.errors import BadInputError
from crawler.export.file_names import safe_name
from crawler.reports.pages import page_rows
from crawler.runs.keys import Keys
from crawler.store.schema import SNAPSHOTS
from crawler.web.api.exports import download_of
from crawler.web.console.rendering import render
from crawler.web.download import attachment
from crawler.web.problems import NotFoundError
from crawler.web.service import Current, Served

router = APIRouter(prefix="/crawls/{crawl}")

_IF_EMPTY = {
    "": "no page fits these choices, so there is nothing to download",
    "fields": "none of these pages has fields: make a template first",
    "records": "none of these pages is a list with rows",
}


@router.get("/export")
def export_view(
    request: Request,
    service: Served,
    run: Current,
    format: str = "",
    table: Literal["", "fields", "records"] = "",
    changes: bool = False,
    unique: bool = False,
    site: str = "",
    query: str = "",
    match: Annotated[str, Query(max_length=2000)] = "",
    columns: str = "",
) -> Response:
    """With a `format` it is the download. If there can be none, it is the form as it was filled in, and why."""
    problem = None
    if format:
        selection = Selection(
            changes, None, unique, site.strip() or None, match or None, query.strip() or None
        )
        job = Export(service.crawl(run), selection, table or None, None, columns.strip() or None)
        try:
            return download_of(job, format, _IF_EMPTY[table])
        except BadInputError as error:
            problem = str(error)
    return render(request, "export", run=run, values=dict(request.query_params), problem=problem)


@router.get("/file")
def stored_file(service: Served, run: Current, url: str) -> Response:
    """What an attachment's address gave, under the file's own name."""
    store, id_of = service.store, Keys.load(service.store, run.crawl).id_of
    visits = final_visits(store, id_of, [id_of(url)])
    for row in page_rows(
        store, run.crawl, [visit.id for visit in visits.values()], ("file_name", "_snapshot")
    ):
        if snapshot := store.get(SNAPSHOTS, [key := row.get("_snapshot") or ""]).get(key):
            pieces = pieces_of(store, snapshot)
            headers = attachment(safe_name(row.get("file_name") or row["_id"]))
            return StreamingResponse(pieces, media_type="application/octet-stream", headers=headers)
    raise NotFoundError(f"no snapshot of {url[:200]} was kept")
