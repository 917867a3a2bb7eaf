"""A crawl's records as one download."""

from typing import IO, Annotated, Literal

from fastapi import APIRouter, Query, Response

from crawler.errors import BadInputError
from crawler.export import WRITERS, needs_snapshots
from crawler.export.flat import ENDINGS, flat_table
from crawler.export.markdown import write_markdown_zip
from crawler.web.download import Download
from crawler.web.service import Current, Served

router = APIRouter(tags=["pages"])

_MEDIA_TYPES = {
    "jsonl": "application/x-ndjson",
    "jsonl.gz": "application/gzip",
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "warc.gz": "application/gzip",
    "md.zip": "application/zip",
}
_WRITERS = {**WRITERS, ".md.zip": write_markdown_zip}


@router.get(
    "/crawls/{crawl}/export",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
def export_pages(
    service: Served,
    run: Current,
    format: Annotated[str, Query(json_schema_extra={"enum": list(_MEDIA_TYPES)})] = "jsonl",
    table: Annotated[Literal["", "fields", "records"], Query(description="A flat table instead.")] = "",
    changes: Annotated[bool, Query(description="Only the last run's new, changed and gone pages.")] = False,
    since: Annotated[str, Query(description="Only those after this run or time.")] = "",
    unique: Annotated[bool, Query(description="Leave out duplicates.")] = False,
    site: Annotated[str, Query(description="Only this host's pages.")] = "",
) -> Response:
    """What `crawler export` writes, streamed."""
    ending = f".{format}"
    if format not in _MEDIA_TYPES:
        raise BadInputError(f"bad format '{format[:40]}': it takes {', '.join(_MEDIA_TYPES)}")
    if table and ending not in ENDINGS:
        raise BadInputError(f"the table '{table}' comes as csv, parquet or jsonl")
    records = service.crawl(run).pages(
        changes=changes,
        since=since.strip() or None,
        unique=unique,
        site=site.strip() or None,
        snapshots=needs_snapshots(ending),
    )

    def write(file: IO[bytes]) -> None:
        if not table:
            return _WRITERS[ending](records, file)
        with flat_table(records, table) as (rows, writers):
            return writers[ending](rows, file)

    return Download(f"{run.crawl}{f'-{table}' if table else ''}{ending}", _MEDIA_TYPES[format], write)
