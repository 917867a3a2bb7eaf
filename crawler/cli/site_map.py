"""`crawler map`."""

import signal
import sys
from contextlib import closing
from itertools import islice
from typing import Annotated

import typer

Patterns = Annotated[list[str] | None, typer.Option(metavar="REGEX", help="As for `crawler crawl`.")]
Value = Annotated[str | None, typer.Option(metavar="VALUE", help="As for `crawler crawl`.")]


def site_map(
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="Where to start.")],
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop after so many URLs.")] = None,
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="A TOML file of any other options.")
    ] = None,
    depth: Value = None,
    scope: Value = None,
    follow: Patterns = None,
    deny: Patterns = None,
    sitemaps: Value = None,
    max_pages: Value = None,
    delay: Value = None,
) -> None:
    """List a site's URLs from its sitemaps and links, and store nothing."""
    from crawler.api.site_map import site_urls

    options = {
        "seeds": urls,
        "config": config,
        "depth": depth,
        "scope": scope,
        "follow": follow,
        "deny": deny,
    }
    options |= {"sitemaps": sitemaps, "max_pages": max_pages, "delay": delay}
    # As after Ctrl-C, the crawl is stopped and its store thrown away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with closing(site_urls({name: value for name, value in options.items() if value})) as found:
        for url in islice(found, limit):
            print(url, flush=True)
