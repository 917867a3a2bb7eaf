"""`crawler mcp`."""

from typing import Annotated

import typer

from crawler.errors import missing_extra


def mcp(
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Let the agent reach hosts with private addresses.")
    ] = False,
    allow_networks: Annotated[
        list[str] | None, typer.Option(metavar="RANGES", help="Let it reach one private range: 10.1.0.0/16.")
    ] = None,
) -> None:
    """Serve fetch, map, crawl, status, search and read to an agent, on standard input and output."""
    try:
        import mcp  # noqa: F401
    except ImportError:
        raise missing_extra("crawler mcp", "mcp") from None
    from crawler.api.mcp import serve

    serve(allow_private, allow_networks or [])
