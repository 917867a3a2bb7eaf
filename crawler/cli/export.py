"""`crawler export`."""

import sys
from typing import Annotated

import typer

from crawler.cli.shared import CrawlName


def export(
    output: Annotated[
        str,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="A .jsonl, .csv, .parquet or .warc.gz file, or a folder for Markdown.",
        ),
    ] = "-",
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
    table: Annotated[
        str | None,
        typer.Option(metavar="fields|records", help="A flat table of templates' values, or of lists' rows."),
    ] = None,
) -> None:
    """Write a crawl's records to a file, or as JSON lines to standard output."""
    from crawler.api.crawl import Crawl
    from crawler.export import export as write
    from crawler.export import needs_snapshots
    from crawler.export.flat import export_table

    with Crawl.open(crawl) as opened:
        snapshots = needs_snapshots(output)
        pages = opened.pages(changes=changes, since=since, unique=unique, site=site, snapshots=snapshots)
        count = write(pages, output) if table is None else export_table(pages, table, output)
    if output != "-":
        print(
            f"Wrote {count} {'row' if table else 'record'}{'' if count == 1 else 's'} to {output}",
            file=sys.stderr,
        )
