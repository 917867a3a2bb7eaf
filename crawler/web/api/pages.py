"""A crawl's stored pages."""

from itertools import islice
from operator import itemgetter
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field, create_model

from crawler.archive.selection import Selection, select
from crawler.export.columns import picker
from crawler.html.page import Page
from crawler.model.records import RECORD_FIELDS, Record, record_of
from crawler.reports import pages
from crawler.reports.history import diff_of, history_of
from crawler.store.base import Row
from crawler.web.api.shapes import After, Answer, Limit, Listing, PickedColumns, listing
from crawler.web.download import attachment
from crawler.web.problems import NotFoundError
from crawler.web.service import Current, Served, Service

router = APIRouter(prefix="/crawls/{crawl}/pages", tags=["pages"])

Change = Literal["new", "changed", "unchanged", "gone"]
_FIELDS: dict[str, Any] = dict.fromkeys(RECORD_FIELDS, (Any, None))
PageRecord = create_model("Record", __base__=Answer, __doc__="The record, as exports have it.", **_FIELDS)


class Version(Answer):
    version: int
    change: str
    run: int
    changed_at: str
    title: str | None


class Place(BaseModel):
    before: str | None = Field(description="The unchanged sentence before.")
    removed: list[tuple[str, bool]] = Field(
        description="The old text in pieces, each with whether it differs."
    )
    added: list[tuple[str, bool]]
    after: str | None


class Diff(Answer):
    """What `crawler diff --json` prints."""

    url: str
    old: Version | None
    new: Version
    differences: list[Place]


class Duplicate(BaseModel):
    id: str
    url: str
    title: str | None
    relation: Literal["original", "copy", "reprint"]


def stored_page(service: Served, run: Current, page: str) -> Row:
    if rows := pages.page_rows(service.store, run.crawl, [page]):
        return rows[0]
    raise NotFoundError(f"the crawl '{run.crawl}' has no page '{page[:80]}'")


Stored = Annotated[Row, Depends(stored_page)]


def snapshot_of(service: Service, row: Row) -> Page:
    if snapshot := pages.snapshot_of(service.store, row):
        return snapshot
    raise NotFoundError(f"no snapshot of {row['url']} was kept")


@router.get("", response_model=Listing[PageRecord], response_model_exclude_unset=True)  # type: ignore[valid-type]
def list_pages(
    service: Served,
    run: Current,
    change: Annotated[Change | None, Query(description="Only those that the last run found so.")] = None,
    url: Annotated[str | None, Query(description="Only the page with this URL.")] = None,
    after: After = "",
    limit: Limit = 50,
    since: Annotated[str, Query(description="Only the changes after this run or time.")] = "",
    columns: PickedColumns = "",
) -> dict[str, Any]:
    """Records in order of id, those that are gone included."""
    pick = picker(columns)
    if since.strip():
        rows = select(service.store, run, Selection(since=since), after=after)
        wanted = url and (pages.id_of(service.store, run.crawl, url) or "")
        found = (row for row in rows if change in (None, row["change"]) and wanted in (None, row["_id"]))
        records = [record_of(row) for row in islice(found, limit + 1)]
    elif url is None:
        records = pages.list_pages(service.store, run, change, after, limit + 1)
    else:
        own = pages.page_rows(service.store, run.crawl, [pages.id_of(service.store, run.crawl, url) or ""])
        records = [record_of(row) for row in own if change in (None, row["change"])]
    answer = listing(records, limit, itemgetter("id"))
    return answer | {"items": list(map(pick, answer["items"]))}


@router.get("/{page}", response_model=PageRecord)
def get_page(row: Stored) -> Record:
    return record_of(row)


@router.get(
    "/{page}/snapshot",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def get_snapshot(service: Served, row: Stored) -> Response:
    """The bytes that were downloaded, as an attachment that no browser shows."""
    return Response(
        snapshot_of(service, row).body,
        media_type="application/octet-stream",
        headers=attachment(f"{row['_id']}.snapshot"),
    )


@router.get("/{page}/versions", response_model=Listing[Version])
def list_versions(service: Served, row: Stored, text: bool = False) -> dict[str, Any]:
    """Each time that the page was found new, changed or gone, oldest first. `text` adds what it said."""
    return {"items": history_of(service.store, row["crawl"], row["url"], text), "next": None}


@router.get("/{page}/diff", response_model=Diff)
def get_diff(service: Served, row: Stored, old: int | None = None, new: int | None = None) -> dict[str, Any]:
    """How two versions differ; by default the last two."""
    return diff_of(service.store, row["crawl"], row["url"], old, new)


@router.get("/{page}/duplicates", response_model=Listing[Duplicate])
def list_duplicates(service: Served, row: Stored, after: After = "", limit: Limit = 50) -> dict[str, Any]:
    """The page's original, if it has one, and the other duplicates."""
    return listing(pages.list_duplicates(service.store, row, after, limit + 1), limit, itemgetter("id"))
