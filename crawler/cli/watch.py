"""`crawler watch add`, `list`, `test` and `remove`."""

from typing import Annotated, Any

import typer

from crawler.cli.shared import AsJson, CrawlName, open_backends, print_json
from crawler.util.redact import one_line

app = typer.Typer(no_args_is_help=True, help="Saved queries that announce the new pages which match them.")

Name = Annotated[str, typer.Argument(metavar="NAME")]


# A query may start with a minus.
@app.command(context_settings={"ignore_unknown_options": True})
def add(
    name: Name,
    query: Annotated[str, typer.Argument(metavar="[QUERY]", help="As for search; '*' is every page.")] = "",
    notify: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="An http(s) URL for JSON, an Apprise URL, or '${VARIABLE}'."),
    ] = None,
    changes: Annotated[
        bool, typer.Option("--changes", help="Announce a page again when it changes.")
    ] = False,
    runs: Annotated[bool, typer.Option("--runs", help="Also tell of each run's end.")] = False,
    sources: Annotated[bool, typer.Option("--sources", help="Also tell of sources in trouble.")] = False,
    every: Annotated[
        str | None, typer.Option(metavar="TIME", help="At most one digest in this time, such as 6h.")
    ] = None,
    crawl: CrawlName = "default",
) -> None:
    """Add a watch. It announces what runs find from now on."""
    from crawler.watch.watches import add_watch

    if query.startswith("--"):
        raise typer.BadParameter(f"there is no option {one_line(query.partition('=')[0], 40)}")
    with open_backends() as backends:
        watch = add_watch(
            backends,
            crawl,
            name,
            query,
            notify or (),
            changes=changes,
            runs=runs,
            sources=sources,
            every=every,
        )
    print(f"Added {_line(watch)}")


@app.command("list")
def list_(
    crawl: Annotated[str | None, typer.Option("--crawl", metavar="NAME", help="Only this crawl's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the watches, with their matches and the messages that wait."""
    from crawler.watch.watches import list_watches

    with open_backends() as backends:
        watches = list_watches(backends, crawl)
    if as_json:
        print_json(watches)
        return
    for watch in watches:
        print(f"{_line(watch)}; {watch['matches']} matches, {watch['waiting']} messages waiting")
        for failure in watch["failures"]:
            print(f"  {failure['receiver']}: {failure['error']}; next try {failure['retry_at']}")
    if not watches:
        print("There are no watches.")


@app.command("test")
def try_(name: Name, crawl: CrawlName = "default", as_json: AsJson = False) -> None:
    """Show which stored pages match, and send the newest as a test message."""
    from crawler.watch.watches import try_watch

    with open_backends() as backends:
        result = try_watch(backends, crawl, name)
    if as_json:
        print_json(result)
    else:
        print(f"{result['matches']} stored pages match.")
        for page in result["pages"]:
            print(" ", one_line(f"{page['published'] or ''} {page['title'] or ''} {page['url']}", 1000))
        for sent in result["receivers"]:
            print(f"{sent['receiver']}: {sent['error'] or 'sent'}")
    if any(sent["error"] for sent in result["receivers"]):
        raise typer.Exit(1)


@app.command()
def remove(name: Name, crawl: CrawlName = "default") -> None:
    """Remove a watch, with its waiting messages."""
    from crawler.watch.watches import remove_watch

    with open_backends() as backends:
        remove_watch(backends, crawl, name)
    print(f"Removed the watch '{name}' of the crawl '{crawl}'.")


def _line(watch: dict[str, Any]) -> str:
    told = [repr(watch["query"])] if watch["query"] else []
    told += [name for name in ("changes", "runs", "sources") if watch[name]]
    receivers = ", ".join(watch["notify"]) or "its feed only"
    return f"{watch['name']}: {', '.join(told)} in the crawl '{watch['crawl']}', to {receivers}"
