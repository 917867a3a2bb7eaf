"""`crawler discover`."""

import sys
from typing import Annotated

import typer

from crawler.cli.shared import AsJson, print_json


def discover(
    words: Annotated[list[str], typer.Argument(metavar="WORDS...", help="The subject.")],
    engine: Annotated[
        str, typer.Option(metavar="URL", help="A SearXNG, or a page of results with {query} in its URL.")
    ],
    hosts: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="How many hosts to visit.")] = 15,
    pages: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="Pages to read of each.")] = 12,
    delay: Annotated[str, typer.Option(metavar="SECONDS", help="Between two requests to a host.")] = "0.5",
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Visit hosts with private addresses.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find lists, feeds and search forms on a subject through a search engine, and print a sources file."""
    import asyncio
    import tempfile
    from contextlib import closing
    from dataclasses import asdict

    from crawler.config.options import Options
    from crawler.config.settings import Config
    from crawler.discovery import discover as finding
    from crawler.runs.backends import Backends

    def say(line: str) -> None:
        print(line, file=sys.stderr)

    options, config = Options.parse({"delay": delay, "allow_private": allow_private}), Config.load()
    with tempfile.TemporaryDirectory() as scratch:
        # Hosts' turns are shared with the crawls, if there are any.
        has_crawls = config.uses_redis or config.data_dir.is_dir()
        with closing(Backends(config if has_crawls else Config({"CRAWLER_DATA": scratch}))) as backends:
            found = asyncio.run(finding.discover(backends, words, engine, options, hosts, pages, say))
    if as_json:
        print_json([asdict(one) | {"rows": len(one.rows)} for one in found])
    else:
        print(finding.sources_file(found), end="")
    if not any(one.fit for one in found):
        say("No list or feed with these words was found.")
        raise typer.Exit(1)
