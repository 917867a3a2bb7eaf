"""`crawler search` and `crawler index`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawler.cli.shared import AsJson, CrawlName, open_backends, print_json, printable
from crawler.errors import BadInputError

if TYPE_CHECKING:
    from crawler.search import Hit, Results, Searcher


def search(
    query: Annotated[
        list[str],
        typer.Argument(
            metavar="QUERY",
            help='Words or a question. Also AND, OR, NOT, (brackets), "phrases", and title:, site:, type:, '
            "category:, lang:, date: or a template's field, each followed by a value.",
        ),
    ],
    crawl: CrawlName = "default",
    limit: Annotated[int, typer.Option(min=1, help="Hits on a page.")] = 10,
    page: Annotated[int, typer.Option(min=1, help="Which page of hits.")] = 1,
    newest: Annotated[bool, typer.Option("--newest", help="Sort by date of publication.")] = False,
    facets: Annotated[
        bool, typer.Option("--facets", help="Count the matches by site, type, category, language and month.")
    ] = False,
    clusters: Annotated[bool, typer.Option("--clusters", help="Group the best hits by subject.")] = False,
    similar: Annotated[bool, typer.Option("--similar", help="QUERY is a URL: list pages like it.")] = False,
    complete: Annotated[
        bool, typer.Option("--complete", help="Finish the last word or phone number of QUERY.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Search the stored pages."""
    from dataclasses import asdict

    text = " ".join(query)
    if clusters + similar + complete + (facets or newest or page > 1) > 1:
        raise BadInputError(
            "--clusters, --similar and --complete go with no other option but --limit and --json"
        )
    if not text.strip():
        raise BadInputError("the query is empty")
    answer: dict[str, Any]
    with _searcher(crawl) as searcher:
        if complete:
            completions = searcher.complete(text, limit)
            answer, lines = {"completions": completions}, list(map(printable, completions))
        elif similar:
            hits = searcher.similar(text, limit)
            answer, lines = {"hits": list(map(asdict, hits))}, [*_hits(hits)] or ["No page is like it."]
        elif clusters:
            groups = searcher.clusters(text)
            answer, lines = {"clusters": list(map(asdict, groups))}, [] if groups else ["No page matches."]
            for group in groups:
                lines.append(
                    typer.style(f"{printable(group.label) or 'Other'} ({len(group.hits)})", bold=True)
                )
                lines += [f"  {printable(hit.title)}  {hit.url}" for hit in group.hits[:limit]]
        else:
            offset = (page - 1) * limit
            results = searcher.search(
                text, limit, offset=offset, sort="date" if newest else "relevance", facets=facets
            )
            answer, lines = results.to_dict(), list(_results(results, offset))
    if as_json:
        print_json(answer)
    elif lines:
        typer.echo("\n".join(lines).rstrip())


def index(
    crawl: CrawlName = "default",
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Index every page anew.")] = False,
    compact: Annotated[
        bool | None,
        typer.Option(
            "--compact/--full", help="Rebuild without phrases, at about half the size; or with them."
        ),
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Go on indexing changes until stopped.")] = False,
) -> None:
    """Bring the search index up to date now, so that no search has to."""
    with _searcher(crawl) as searcher:
        pages = searcher.rebuild(compact) if rebuild or compact is not None else searcher.update()
        _clear_progress()
        print(f"The index of '{crawl}' has {_pages(pages)}.", flush=True)
        if follow:
            import signal
            import threading

            stop = threading.Event()
            signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stop.set).start())
            print("Following changes. Press Ctrl-C to stop.", flush=True)
            searcher.follow(stop)


@contextmanager
def _searcher(crawl: str) -> Iterator["Searcher"]:
    from crawler.api.crawl import CrawlSource
    from crawler.search import Searcher

    with (
        open_backends() as backends,
        Searcher(CrawlSource(backends, crawl), progress=_show_progress) as searcher,
    ):
        try:
            yield searcher
        finally:
            _clear_progress()


def _show_progress(read: int) -> None:
    if sys.stderr.isatty() and read >= 1000:
        print(f"\rIndexing: {read:,} pages", end="", file=sys.stderr, flush=True)


def _clear_progress() -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _results(results: "Results", offset: int) -> Iterator[str]:
    yield from (f"{note}." for note in results.notes)
    for short, forms in results.expansions.items():
        yield printable(f"Also searched for {', '.join(forms)} ({short}).")
    if results.suggestion:
        yield f"Did you mean: {typer.style(printable(results.suggestion), bold=True)}"
    if results.hits:
        yield f"{offset + 1}-{offset + len(results.hits)} of {_pages(results.total)}\n"
    else:
        yield f"There is nothing past {_pages(results.total)}." if results.total else "No page matches."
    yield from _hits(results.hits, offset)
    for name, counts in results.facets.items():
        if counts:
            yield printable(
                f"{name}: " + ", ".join(f"{value} ({count:,})" for value, count in counts.items())
            )


def _hits(hits: Sequence["Hit"], offset: int = 0) -> Iterator[str]:
    for number, hit in enumerate(hits, offset + 1):
        about = [hit.url, (hit.published or "")[:10], f"+{hit.duplicates} alike" * bool(hit.duplicates)]
        yield f"{number}. {_marked(hit.title, hit.title_spans) or '(no title)'}"
        yield "   " + typer.style(printable("  ".join(filter(None, about))), fg="green")
        if hit.attached_to:
            yield printable(f"   {hit.file_name}, attached to {hit.attached_to}")
        yield f"   {_marked(hit.snippet, hit.snippet_spans)}\n" if hit.snippet else ""


def _marked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    text = printable(text)
    for start, end in reversed(spans):
        text = text[:start] + typer.style(text[start:end], fg="yellow", bold=True) + text[end:]
    return text


def _pages(count: int) -> str:
    return f"{count:,} page{'s' * (count != 1)}"
