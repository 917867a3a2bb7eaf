"""`crawler reprocess` and `clean`."""

import sys
from typing import Annotated

import typer

from crawler.cli.shared import CrawlName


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
