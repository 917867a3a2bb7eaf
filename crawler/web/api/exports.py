"""A crawl's records as one download."""

from itertools import chain, islice
from typing import IO, Annotated, Literal

from fastapi import APIRouter, Query, Response

from crawler.api.export import Export
from crawler.archive.selection import Selection
from crawler.errors import BadInputError
from crawler.export import WRITERS
from crawler.export.markdown import write_markdown_zip
from crawler.web.download import Download
from crawler.web.service import Current, Served

router = APIRouter(tags=["pages"])

MEDIA_TYPES = {
    "jsonl": "application/x-ndjson",
    "jsonl.gz": "application/gzip",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
    "warc.gz": "application/gzip",
    "md.zip": "application/zip",
}
_WRITERS = {**WRITERS, ".md.zip": write_markdown_zip}


@router.get(
    "/crawls/{crawl}/export",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
def export_pages(
    service: Served,
    run: Current,
    format: Annotated[str, Query(json_schema_extra={"enum": list(MEDIA_TYPES)})] = "jsonl",
    table: Annotated[Literal["", "fields", "records"], Query(description="A flat table instead.")] = "",
    changes: Annotated[bool, Query(description="Only the last run's new, changed and gone pages.")] = False,
    since: Annotated[str, Query(description="Only those after this run or time.")] = "",
    unique: Annotated[bool, Query(description="Leave out duplicates.")] = False,
    site: Annotated[str, Query(description="Only this host's pages.")] = "",
    match: Annotated[str, Query(max_length=2000, description="Only URLs that match this pattern.")] = "",
    query: Annotated[str, Query(description="Only what this search finds, newest first.")] = "",
    columns: Annotated[str, Query(description="Only these fields, with commas between.")] = "",
    chunks: Annotated[int | None, Query(description="Chunks of at most so many characters instead.")] = None,
) -> Response:
    """What `crawler export` writes, streamed."""
    selection = Selection(
        changes, since.strip() or None, unique, site.strip() or None, match or None, query.strip() or None
    )
    job = Export(service.crawl(run), selection, table or None, chunks, columns.strip() or None)
    return download_of(job, format)


def download_of(job: Export, format: str, if_empty: str | None = None) -> Download:
    """With `if_empty`, an export that has no rows is refused in those words."""
    ending = f".{format}"
    if format not in MEDIA_TYPES:
        raise BadInputError(f"bad format '{format[:40]}': it takes {', '.join(MEDIA_TYPES)}")

    def write(file: IO[bytes]) -> None:
        try:
            with job.rows(ending) as (rows, picked):
                first = list(islice(rest := iter(rows), 1))
                if if_empty and not first:
                    raise BadInputError(if_empty)
                _WRITERS[ending](chain(first, rest), file, picked)
        finally:
            job.crawl._close_searcher()

    name = f"{job.crawl.name}{f'-{job.table}' if job.table else '-chunks' if job.chunks else ''}{ending}"
    return Download(name, MEDIA_TYPES[format], write)
