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
            help="A .jsonl, .csv or .parquet file, or a folder for Markdown.",
        ),
    ] = "-",
    crawl: CrawlName = "default",
    changes: Annotated[
        bool, typer.Option("--changes", help="Only the last run's new, changed and gone pages.")
    ] = False,
    unique: Annotated[bool, typer.Option("--unique", help="Leave out duplicates.")] = False,
    site: Annotated[str | None, typer.Option(metavar="HOST", help="Only this host's pages.")] = None,
) -> None:
    """Write a crawl's records to a file, or as JSON lines to standard output."""
    from crawler.crawl import Crawl
    from crawler.export import export as write

    with Crawl.open(crawl) as opened:
        count = write(opened.pages(changes=changes, unique=unique, site=site), output)
    if output != "-":
        print(f"Wrote {count} record{'' if count == 1 else 's'} to {output}", file=sys.stderr)
