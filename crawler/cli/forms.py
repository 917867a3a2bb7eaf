"""`crawler forms` and `crawler ask`."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

import typer

from crawler.cli.shared import AsJson, CrawlName, open_backends, print_json
from crawler.errors import CrawlerError
from crawler.util.redact import one_line


def forms(
    form_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Print this form as a query generator.")
    ] = None,
    crawl: CrawlName = "default",
    probe: Annotated[
        bool, typer.Option("--probe", help="First try the unconfirmed search forms, live.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List the forms that the crawl has found, or print one as a query generator."""
    from crawler.config.options import Options, crawl_name
    from crawler.forms.catalog import generator_text, list_forms
    from crawler.runs.control import existing_run

    with open_backends() as backends:
        run = existing_run(backends, crawl_name(crawl))
        if probe:
            from crawler.forms import live

            for failed, why in live.probe(backends, run).items():
                print(f"The probe of {failed} failed: {why}", file=sys.stderr)
        if form_id:
            text = generator_text(backends.store, run.crawl, form_id)
            print_json({"generator": text}) if as_json else print(text, end="")
            return
        listed = list_forms(backends.store, run.crawl, Options.parse(run.options))
    for form in listed:
        if as_json:
            print_json(form)
        else:
            state = {True: ", confirmed", False: ", found nothing", None: ""}[form["confirmed"]]
            kind = f"{form['type']} ({form['confidence']:.2f}{state})"
            _print_block(f"{form['id']}  {kind}  {form['method']} {form['action'] or ''}", _form_lines(form))
    if not listed:
        print(f"The crawl '{run.crawl}' has found no form.", file=sys.stderr)


def _form_lines(form: Mapping[str, Any]) -> Iterator[str]:
    yield f"found on {form['page']}"
    if form["type"] != "search" and not form["harvest"]:
        return
    if form["topic"]:
        yield f"topic: {', '.join(form['topic'])}"
    harvest = form["harvest"]
    if form["refusal"]:
        yield f"not submitted: {form['refusal']}"
    elif harvest:
        cap = f", at most {harvest['cap']} each" if harvest["cap"] else ""
        ending = harvest["ended"] or "unfinished"
        yield f"run {harvest['run']}: {harvest['results']} results from {harvest['queries']} queries{cap}; {ending}"


def ask(
    query: Annotated[list[str], typer.Argument(metavar="QUERY")],
    crawl: CrawlName = "default",
    form: Annotated[
        list[str] | None, typer.Option("--form", metavar="ID", help="Ask this form, whatever its topic.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Do not use cached answers.")] = False,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long a source may take.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Send one live query to the crawl's search forms that fit it, and merge their answers."""
    from crawler.config.options import crawl_name
    from crawler.forms import live
    from crawler.runs.control import existing_run

    with open_backends() as backends:
        run = existing_run(backends, crawl_name(crawl))
        answer = live.ask(backends, run, " ".join(query), forms=form or (), fresh=fresh, timeout=timeout)
    if as_json:
        print_json(answer)
    for number, record in enumerate(() if as_json else answer["records"], 1):
        facts = " · ".join(str(record[name]) for name in ("date", "author", "price") if record[name])
        _print_block(f"{number}. {record['title']}", [record["url"], facts, record["summary"]])
    for source in answer["sources"]:
        shortened = f" for '{source['asked']}'" if source["asked"] != answer["query"] else ""
        said = f"{source['records']} records{shortened}{' (cached)' if source['cached'] else ''}"
        said = f"failed: {source['error']}" if source["error"] else said
        print(one_line(f"{source['id']} {source['action']}: {said}", 600), file=sys.stderr)
    if all(source["error"] for source in answer["sources"]):
        raise CrawlerError("no source answered")


def _print_block(head: str, lines: Iterable[str | None]) -> None:
    print(one_line(head, 500))
    for line in filter(None, lines):
        print(f"    {one_line(line, 500)}")
