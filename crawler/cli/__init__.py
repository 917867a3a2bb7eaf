"""The `crawler` command. Each subcommand imports what it needs when it runs, which keeps `--help` quick."""

import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from crawler import __version__
from crawler.cli import (
    control,
    crawl,
    discover,
    export,
    extract,
    failures,
    forms,
    history,
    init,
    mcp,
    schedule,
    search,
    serve,
    site_map,
    status,
    template,
    text,
    upkeep,
    watch,
    worker,
)
from crawler.errors import CrawlerError

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)

for command in (
    crawl.crawl,
    worker.worker,
    status.status,
    status.why,
    control.pause,
    control.resume,
    control.cancel,
    control.delete,
    failures.urls,
    failures.retry,
    export.export,
    history.history,
    history.diff,
    history.mirrors,
    upkeep.reprocess,
    upkeep.clean,
    upkeep.migrate,
    extract.extract,
    search.search,
    search.index,
    forms.forms,
    forms.ask,
    discover.discover,
    serve.serve,
    mcp.mcp,
    init.init,
):
    app.command()(command)
app.command("map")(site_map.site_map)
app.add_typer(schedule.app, name="schedule")
app.add_typer(watch.app, name="watch")
app.add_typer(template.app, name="template")
app.add_typer(text.app, name="text")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"siftnet {__version__}")
        raise typer.Exit


@app.callback()
def _siftnet(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Siftnet crawls sites and stores their main text."""


def main() -> None:
    exit_after(lambda: app(prog_name="crawler", standalone_mode=False))


def exit_after(work: Callable[[], int | None]) -> None:
    """Exits with its status, or with one line for what the user can mend."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(work())
    except CrawlerError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except Exception as error:
        # Typer keeps its usage errors' classes private.
        if not hasattr(error, "format_message"):
            raise
        message = error.format_message()
        print(message if message.startswith("Usage:") else f"Error: {message}", file=sys.stderr)
        sys.exit(2)
