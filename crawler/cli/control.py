"""`crawler pause`, `resume` and `delete`."""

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


def delete(
    crawl: CrawlName = "default",
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Do not ask first. Only a terminal is asked.")
    ] = False,
) -> None:
    """Stop a crawl, and delete its queue and all its data."""
    from crawler.api.crawl import Crawl

    with Crawl.open(crawl) as opened:
        if sys.stdin.isatty() and not yes:
            typer.confirm(f"Delete the crawl '{crawl}' and all its pages?", abort=True)
        opened.delete()
    print(f"Deleted the crawl '{crawl}'.")
