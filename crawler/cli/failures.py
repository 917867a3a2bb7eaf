"""`crawler urls` and `retry`."""

import inspect
import sys
from itertools import chain, islice
from typing import Annotated, Any

import typer

from crawler.cli.crawl import crawl as crawl_command
from crawler.cli.crawl import run_site_spider
from crawler.cli.shared import AsJson, CrawlName, open_backends, print_json, printable, scrapy_flags

_NOT_FOR_A_RETRY = ("context", "urls", "seeds", "sources", "restart", "output", "overwrite_output")


def urls(
    crawl: CrawlName = "default",
    outcome: Annotated[
        list[str] | None,
        typer.Option(
            "--outcome",
            metavar="OUTCOME",
            help="Such as stored (default: failed, blocked, deferred, skipped).",
        ),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="WORD", help="Such as http_403, scope or deny.")
    ] = None,
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="The most to list. 0 lists all.")] = 10_000,
    as_json: AsJson = False,
) -> None:
    """List URLs by outcome: the URL, its outcome, the reason, the page that links to it, and details."""
    from crawler.reports.urls import outcomes_in, urls_of
    from crawler.runs.control import existing_run

    outcomes, count = outcomes_in(outcome or ()), 0
    with open_backends() as backends:
        run = existing_run(backends, crawl)
        found = chain.from_iterable(urls_of(backends.store, run, one) for one in outcomes)
        wanted = (row for row in found if reason is None or row["reason"] == reason.strip().lower())
        for row in islice(wanted, limit or None):
            count += 1
            if as_json:
                print_json(row)
            else:
                print(
                    *(
                        printable(row[name] or "")
                        for name in ("url", "outcome", "reason", "found_on", "detail")
                    ),
                    sep="\t",
                )
        if next(wanted, None):
            print(f"These are the first {limit}; --limit 0 lists all.", file=sys.stderr)
        elif not count:
            print(
                f"No URL is {' or '.join(outcomes)}{f' by {printable(reason)}' if reason else ''}.",
                file=sys.stderr,
            )


def retry(**given: Any) -> None:
    """Fetch the failed, blocked and deferred URLs again. Options replace those of the last run."""
    from crawler.inputs.order import read_order
    from crawler.runs.retry import retry_failed

    flags = scrapy_flags(given.pop("settings"), given.pop("log_level"))
    order = read_order({name: value for name, value in given.items() if value not in (None, [], ())})
    with open_backends() as backends:
        run = retry_failed(backends, order.crawl, order.options.given())
    if run is None:
        print(f"Nothing has failed in the crawl '{order.crawl}'.")
        return
    # Other workers may end the run before this one has joined it.
    run_site_spider(["-a", f"crawl={run.crawl}", "--set=MAX_IDLE_TIME_BEFORE_CLOSE=3", *flags], run.spider)


# Typer reads a command's options from its signature, so this keeps them the same as those of `crawler crawl`.
_parameters = [
    one for one in inspect.signature(crawl_command).parameters.values() if one.name not in _NOT_FOR_A_RETRY
]
retry.__signature__ = inspect.Signature(_parameters)  # type: ignore[attr-defined]
retry.__annotations__ = {parameter.name: parameter.annotation for parameter in _parameters}
