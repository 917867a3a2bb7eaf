"""`crawler pause`, `resume`, `cancel` and `delete`."""

import sys
from typing import Annotated

import typer

from crawler.cli.shared import CrawlName, open_backends


def pause(crawl: CrawlName = "default") -> None:
    """Pause a run. Its workers finish the pages in hand, and wait."""
    from crawler.runs.control import set_paused

    with open_backends() as backends:
        set_paused(backends, crawl, True)
    print(f"Paused the crawl '{crawl}'.")


def resume(crawl: CrawlName = "default") -> None:
    """Let a paused run go on."""
    from crawler.runs.control import set_paused
    from crawler.runs.heartbeats import live_workers

    with open_backends() as backends:
        set_paused(backends, crawl, False)
        hint = (
            ""
            if live_workers(backends.store, crawl)
            else f" It has no worker: start one with `crawler crawl --crawl {crawl}`."
        )
    print(f"Resumed the crawl '{crawl}'.{hint}")


def cancel(crawl: CrawlName = "default") -> None:
    """End a run now, and keep its pages."""
    from crawler.keeper.cancel import cancel_run
    from crawler.reports.summary import summary_line

    with open_backends() as backends:
        run = cancel_run(backends, crawl)
        print(
            summary_line(run, backends.store.location) if run.summary else f"Cancelled the run of '{crawl}'."
        )


def delete(
    crawl: CrawlName = "default",
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Do not ask first. Only a terminal is asked.")
    ] = False,
    site: Annotated[str | None, typer.Option(metavar="HOST", help="Only this host's pages.")] = None,
    match: Annotated[str | None, typer.Option(metavar="REGEX", help="Only the URLs that match.")] = None,
) -> None:
    """Stop a crawl, and delete its queue and all its data. Or delete only some of its pages."""
    from crawler.api.crawl import Crawl

    with Crawl.open(crawl) as opened:
        if sys.stdin.isatty() and not yes:
            if site is None and match is None:
                typer.confirm(f"Delete the crawl '{crawl}' and all its pages?", abort=True)
            else:
                selected = sum(1 for _ in opened.pages(site=site, match=match))
                typer.confirm(
                    f"Delete {selected} of the crawl's pages, with their history and files?", abort=True
                )
        count = opened.delete(site=site, match=match)
    part = "" if count is None else f"{count} page{'' if count == 1 else 's'} of "
    print(f"Deleted {part}the crawl '{crawl}'.")
