"""`crawler export`."""

import sys
from typing import Annotated

import typer

from crawler.cli.shared import CrawlName


def export(
    output: Annotated[
        str | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="A .jsonl, .csv, .xlsx, .parquet or .warc.gz file, or a folder for Markdown, also under s3://; "
            "or a .sqlite file, postgresql://... or mysql://...",
        ),
    ] = None,
    crawl: CrawlName = "default",
    changes: Annotated[
        bool, typer.Option("--changes", help="Only the last run's new, changed and gone pages.")
    ] = False,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="RUN|TIME", help="Only those after this run, a time such as 2025-03-05T14:00, or 2d ago."
        ),
    ] = None,
    unique: Annotated[bool, typer.Option("--unique", help="Leave out duplicates.")] = False,
    site: Annotated[str | None, typer.Option(metavar="HOST", help="Only this host's pages.")] = None,
    match: Annotated[str | None, typer.Option(metavar="REGEX", help="Only the URLs that match.")] = None,
    query: Annotated[
        str | None,
        typer.Option("--query", metavar="QUERY", help="Only what this search finds, newest first."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Only these fields, such as title,published,url."),
    ] = None,
    chunks: Annotated[
        int | None, typer.Option(metavar="CHARACTERS", help="The Markdown in pieces of at most this size.")
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(metavar="fields|records", help="A flat table of templates' values, or of lists' rows."),
    ] = None,
    files: Annotated[
        str | None, typer.Option(metavar="DIR", help="Save the pages' attachments and images in this folder.")
    ] = None,
) -> None:
    """Write a crawl's records to a file, or as JSON lines to standard output."""
    from crawler.api.crawl import Crawl
    from crawler.api.export import Export
    from crawler.api.file_export import FileExport
    from crawler.archive.selection import Selection
    from crawler.export.remote import shown

    names = ",".join(columns) if columns else None
    with Crawl.open(crawl) as opened:
        job = Export(opened, Selection(changes, since, unique, site, match, query), table, chunks, names)
        if files is None:
            count = job.write(output or "-")
        else:
            count = (saved := FileExport(job, files)).write(output)
            missing = (
                f"; {len(saved.missing)} more are not stored (see `crawler urls`)" if saved.missing else ""
            )
            print(
                f"Saved {saved.count} file{'' if saved.count == 1 else 's'} to {files}{missing}",
                file=sys.stderr,
            )
    if output and output != "-":
        print(f"Wrote {count} {job.unit}{'' if count == 1 else 's'} to {shown(output)}", file=sys.stderr)
