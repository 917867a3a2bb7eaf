"""`crawler reprocess`, `clean` and `migrate`."""

import sys
from typing import Annotated

import typer

from crawler.cli.shared import CrawlName, open_backends


def reprocess(
    crawl: CrawlName = "default",
    extractor: Annotated[
        str | None, typer.Option(metavar="NAME", help="auto or trafilatura (default: the last run's).")
    ] = None,
) -> None:
    """Extract the stored pages again from their snapshots. Nothing is fetched, and no page counts as changed."""
    from crawler.api.crawl import Crawl

    def show(pages: int) -> None:
        print(f"{pages} pages", end="\r", file=sys.stderr)

    with Crawl.open(crawl) as opened:
        result = opened.reprocess(extractor, show if sys.stderr.isatty() else None)
    for failure in result["failures"]:
        print(f"Left as it was: {failure['url']}: {failure['detail']}", file=sys.stderr)
    print(
        "Reprocessed {pages} pages: {updated} updated, {failed} failed, {skipped} skipped.".format(**result)
    )


def clean(
    crawl: CrawlName = "default",
    keep_versions: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Of each page (default: KEEP_VERSIONS). 0 keeps all."),
    ] = None,
    keep_days: Annotated[
        float | None,
        typer.Option(
            min=0, metavar="N", help="For old versions and gone pages (default: KEEP_DAYS). 0 is for good."
        ),
    ] = None,
) -> None:
    """Remove old versions and their snapshots now. The end of each run does the same."""
    from crawler.api.crawl import Crawl

    with Crawl.open(crawl) as opened:
        removed = opened.clean(keep_versions, keep_days)
    print("Removed {versions} versions, {gone_pages} gone pages and {snapshots} snapshots.".format(**removed))


def migrate(
    source: Annotated[
        str,
        typer.Option(
            "--from", metavar="FOLDER_OR_URI", help="The data folder or MongoDB that has the crawl."
        ),
    ],
    crawl: CrawlName = "default",
) -> None:
    """Copy a crawl into the store that the settings name. If it is interrupted, run it again."""
    from crawler.archive.migration import migrate
    from crawler.config.options import crawl_name

    def show(table: str, rows: int) -> None:
        if sys.stderr.isatty():
            print(f"{table}: {rows}".ljust(40), end="\r", file=sys.stderr)

    with open_backends() as backends:
        pages = migrate(backends, source, crawl_name(crawl), show)
        print(
            f"Copied the crawl '{crawl}', with {pages} page{'' if pages == 1 else 's'}, to {backends.store.location}."
        )
    print(
        "The original is still there. Delete it before its workers start again, or its schedules run twice."
    )
