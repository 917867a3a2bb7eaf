"""`crawler status` and `crawler why`."""

import sys
import time
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import typer

from crawler.cli.shared import AsJson, CrawlName, open_backends, print_json
from crawler.util.redact import one_line


def status(
    crawl: CrawlName = "default",
    watch: Annotated[
        bool, typer.Option("--watch", help="Show it again every second, until the run ends.")
    ] = False,
    sources: Annotated[
        bool, typer.Option("--sources", help="Show each source's newest item, last success and trouble.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show a crawl's progress, workers, slowest hosts and errors."""
    if sources:
        return _show_sources(crawl, as_json)
    from crawler.api.crawl import Crawl
    from crawler.errors import UnavailableError

    clear = "\x1b[H\x1b[J" if watch and sys.stdout.isatty() else ""
    with open_backends() as backends:
        if backends.config.uses_redis:
            backends.frontier.identity()
        opened = Crawl(backends, crawl)
        while True:
            try:
                state = opened.status()
            except UnavailableError as error:
                if not watch:
                    raise
                print(f"Waiting: {error}", file=sys.stderr)
            else:
                if as_json:
                    print_json(state)
                else:
                    print(clear + "\n".join(_lines(state)), flush=True)
                if not watch or state["state"] == "finished":
                    return None
            time.sleep(1)


def _show_sources(crawl: str, as_json: bool) -> None:
    from crawler.config.options import crawl_name
    from crawler.reports.sources import sources_of
    from crawler.runs.control import existing_run

    with open_backends() as backends:
        sources = sources_of(backends.store, crawl_name(crawl)) if backends.store_exists else []
        if not sources:
            existing_run(backends, crawl_name(crawl))
    if as_json:
        return print_json(sources)
    for source in sources:
        newest, success = source["newest"], source["last_success"]
        facts = [source["trouble"].upper() if source["trouble"] else "ok" if success else "not read yet"]
        facts += [f"last success {success[:16].replace('T', ' ')} UTC"] if success else []
        facts += [f"newest {newest['date'] or ''} {newest['title'] or newest['url']}"] if newest else []
        print(one_line(f"{source['name']}: {'; '.join(facts)}", 500))
        if source["trouble"]:
            print(" ", one_line(f"since {source['since'][:10]}, {source['url']}: {source['detail']}", 1000))
    if not sources:
        print(f"The crawl '{crawl}' has no sources.")
    return None


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items() if count)


def _lines(state: Mapping[str, Any]) -> Iterator[str]:
    yield f"Crawl '{state['crawl']}', run {state['run']}: {state['state']} (started {state['started_at'][:19]} UTC)"
    bloom = state["bloom"]
    rows = {
        "Progress": f"{state['done']} done, {state['queued']} queued, {state['in_flight']} in flight, "
        f"{state['failed']} failed, {state['blocked']} blocked, {state['deferred']} deferred, "
        f"{state['pages_a_second']} pages/s",
        "Pages": f"{state['pages']} in {state['store']}",
        "Outcomes": _counts(state["outcomes"]),
        "Changes": _counts(state["changes"] or {}),
        "Errors": _counts(state["errors"]),
        "Skipped": _counts(state["skipped"]),
        "Dedup": bloom
        and f"Bloom filter, {bloom['urls']} URLs, fill {bloom['fill']:.2%}, {bloom['bytes'] / 2**20:.1f} MiB, "
        f"error rate under {bloom['error_rate']:g}",
    }
    yield from (f"{name:<9}{text}" for name, text in rows.items() if text)
    for worker in state["workers"]:
        waiting = f"; waiting: {worker['waiting']}" if worker["waiting"] else ""
        yield f"Worker   {worker['name']}: {worker['done']} done, {worker['pages_a_second']} pages/s{waiting}"
    for host in state["hosts"]:
        extras = (f", {host['gap']:g} s apart" if host["gap"] else "") + (
            f"; {host['error']}" if host["error"] else ""
        )
        yield f"Host     {host['host']}: {host['queued']} queued, answers in {host['latency']:g} s{extras}"
    yield from state["notes"]


def why(
    url: Annotated[str, typer.Argument(metavar="URL")], crawl: CrawlName = "default", as_json: AsJson = False
) -> None:
    """Say whether a URL was fetched or is queued, or which rule skipped it, and where it was found."""
    from crawler.api.crawl import Crawl

    with Crawl.open(crawl) as opened:
        answer = opened.why(url)
    if as_json:
        print_json(answer)
        return
    labels = {
        "found_on": "found on",
        "depth": "depth",
        "status": "status",
        "at": "visited",
        "listed_date": "listed with the date",
        "change": "change",
        "duplicate_of": "duplicate of",
    }
    for step in filter(None, (answer, answer.get("then"))):
        print(one_line(f"{step['url']}: {step['text']}", 5000))
        facts = [f"{label} {step[name]}" for name, label in labels.items() if step.get(name) is not None]
        for fact in [*facts, *(f"warning: {warning}" for warning in step.get("warnings") or ())]:
            print(f"  {one_line(fact, 5000)}")
