"""`crawler serve`."""

import sys
from typing import Annotated

import typer

from crawler.cli.worker import run_workers
from crawler.errors import missing_extra

_STRONG_TOKEN = 16


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            envvar="CRAWLER_TOKEN",
            metavar="TEXT",
            help="What callers must send. Prefer the variable: other users can see a flag.",
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that the server is reached by.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=0, max=256, metavar="N", help="Worker processes to run (default: 1, or 0 with Redis)."
        ),
    ] = None,
) -> None:
    """Run the web console and the HTTP API."""
    from crawler.config.settings import Config
    from crawler.web.access import Access

    host = host.strip().strip("[]").lower()
    access = Access.check(host, token, allow_host or [])
    try:
        from crawler.web.server import serving
    except ModuleNotFoundError:
        raise missing_extra("crawler serve", "web") from None
    if access.token and len(access.token) < _STRONG_TOKEN:
        print(f"Warning: a token of under {_STRONG_TOKEN} characters can be guessed.", file=sys.stderr)
    config = Config.load()
    with serving(config, access, host, port) as address:
        print(f"The console is at {address} (Ctrl-C stops it).", flush=True)
        status = run_workers(int(not config.uses_redis) if workers is None else workers)
    raise typer.Exit(status)
