"""`crawler schedule add`, `list` and `remove`."""

import inspect
import sys
from typing import Annotated, Any

import typer

from crawler.cli.crawl import crawl as crawl_command
from crawler.cli.shared import AsJson, open_backends, print_json

app = typer.Typer(no_args_is_help=True, help="Recurring runs, which `crawler worker` carries out.")

OneCrawl = Annotated[str | None, typer.Option("--crawl", metavar="NAME", help="Only this crawl's schedules.")]
_NOT_STORED = ("context", "urls", "restart", "output", "overwrite_output", "settings", "log_level")


def add(
    urls: Annotated[
        list[str] | None, typer.Argument(metavar="[SEEDS]...", help="URLs, bare hosts, or a file of them.")
    ] = None,
    every: Annotated[
        str | None, typer.Option("--every", "--interval", metavar="TIME", help="Such as 30m, 6h or 1d.")
    ] = None,
    cron: Annotated[str | None, typer.Option(metavar="EXPRESSION", help="Such as '30 2 * * *'.")] = None,
    timezone: Annotated[
        str | None, typer.Option("--timezone", "--tz", metavar="ZONE", help="For --cron (default: UTC).")
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The schedule's name (default: the crawl's).")
    ] = None,
    **given: Any,
) -> None:
    """Store a schedule. It takes the options of `crawler crawl`."""
    from crawler.inputs.order import read_order
    from crawler.runs.heartbeats import IDLE, live_workers
    from crawler.runs.schedules import add_schedule

    given["seeds"] = [*(urls or ()), *(given["seeds"] or ())]
    arguments = {option: value for option, value in given.items() if value not in (None, [], ())}
    order = read_order(arguments, variables=False)
    for problem in order.problems[:20]:
        print(f"Bad seed: {problem}", file=sys.stderr)
    with open_backends() as backends:
        schedule = add_schedule(backends, order, name=name, every=every, cron=cron, timezone=timezone)
        print(f"Added {_line(schedule)}")
        if not live_workers(backends.store, IDLE):
            print("No worker is running to carry it out: start `crawler worker`.")


# Typer reads a command's options from its signature, so this keeps them the same as those of `crawler crawl`.
_parameters = [
    *list(inspect.signature(add).parameters.values())[:-1],
    *(one for one in inspect.signature(crawl_command).parameters.values() if one.name not in _NOT_STORED),
]
add.__signature__ = inspect.Signature(_parameters)  # type: ignore[attr-defined]
add.__annotations__ = {parameter.name: parameter.annotation for parameter in _parameters}
app.command()(add)


@app.command("list")
def list_(crawl: OneCrawl = None, as_json: AsJson = False) -> None:
    """Show the schedules, each with its next run."""
    from crawler.runs.schedules import list_schedules

    with open_backends() as backends:
        schedules = list_schedules(backends, crawl)
    if as_json:
        print_json(schedules)
    else:
        print("\n".join(map(_line, schedules)) or "There are no schedules.")


@app.command()
def remove(
    name: Annotated[str | None, typer.Argument(help="Needed where there are several.")] = None,
    crawl: OneCrawl = None,
) -> None:
    """Remove a schedule. A run that it has started goes on."""
    from crawler.runs.schedules import remove_schedule

    with open_backends() as backends:
        schedule = remove_schedule(backends, name, crawl)
    print(f"Removed the schedule '{schedule['name']}' of the crawl '{schedule['crawl']}'.")


def _line(schedule: dict[str, Any]) -> str:
    when = (
        f"every {schedule['every']}"
        if schedule["every"]
        else f"at '{schedule['cron']}' {schedule['timezone']}"
    )
    more = f" and {schedule['seed_count'] - 1} more" if schedule["seed_count"] > 1 else ""
    return (
        f"{schedule['name']}: the crawl '{schedule['crawl']}' from {schedule['seeds'][0]}{more}, {when}; "
        f"next run {schedule['next_run']}"
    )
