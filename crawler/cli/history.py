"""`crawler history`, `diff` and `mirrors`."""

import os
import sys
from typing import Annotated, Any

import typer

from crawler.cli.shared import AsJson, CrawlName, print_json, printable
from crawler.util.redact import one_line

Url = Annotated[str, typer.Argument(metavar="URL", help="A stored page.")]


def history(url: Url, crawl: CrawlName = "default", as_json: AsJson = False) -> None:
    """List when a page was new, changed and gone. --json adds each version's text."""
    from crawler.api.crawl import Crawl

    with Crawl.open(crawl) as opened:
        events = opened.history(url, text=as_json)
    if as_json:
        print_json(events)
        return
    for event in events:
        what = f"status {event['status']}" if event["change"] == "gone" else f"{event['word_count']} words"
        print(f"{_named(event)}  {event['change']:<7}  {what}  {one_line(event['title'] or '', 80)}")


def _named(event: dict[str, Any]) -> str:
    return f"version {event['version']}  run {event['run']}  {event['changed_at'][:19]}Z"


def diff(
    url: Url,
    old: Annotated[int | None, typer.Argument(help="A version (default: the one before NEW).")] = None,
    new: Annotated[int | None, typer.Argument(help="A version (default: the last).")] = None,
    crawl: CrawlName = "default",
    as_json: AsJson = False,
) -> None:
    """Show the sentences in which two versions of a page differ."""
    from crawler.api.crawl import Crawl

    with Crawl.open(crawl) as opened:
        found = opened.diff(url, old, new)
    if as_json:
        print_json(found)
    elif found["old"] is None:
        print(f"The store has no version of {found['url']} before version {found['new']['version']}.")
    else:
        print(f"--- {_named(found['old'])}\n+++ {_named(found['new'])}")
        for place in found["differences"]:
            print("@@")
            _show(" ", [[place["before"], False]] if place["before"] else [], None)
            _show("-", place["removed"], "red")
            _show("+", place["added"], "green")
            _show(" ", [[place["after"], False]] if place["after"] else [], None)


def _show(sign: str, pieces: list[list[Any]], colour: str | None) -> None:
    coloured = colour and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    shown = ""
    for text, differs in pieces:
        safe = f"\n{sign} ".join(map(printable, text.split("\n")))
        shown += typer.style(safe, fg=colour, reverse=differs) if coloured else safe
    if pieces:
        print(f"{sign} {shown}")


def mirrors(
    crawl: CrawlName = "default",
    min_share: Annotated[
        float, typer.Option(min=0, max=1, metavar="SHARE", help="Leave out pairs with less in common.")
    ] = 0.0,
    as_json: AsJson = False,
) -> None:
    """List pairs of hosts by the share of the smaller one's pages that both have."""
    from crawler.api.crawl import Crawl

    with Crawl.open(crawl) as opened:
        pairs = opened.mirrors(min_share)
    if as_json:
        print_json(pairs)
        return
    for pair in pairs:
        hosts = " and ".join(map("{} ({} pages)".format, pair["hosts"], pair["pages"]))
        print(f"{pair['share']:4.0%}  {pair['common']} in common  {hosts}")
    if not pairs:
        print("No two hosts have enough pages in common.")
