"""Live queries to a crawl's search forms, outside any run. Both functions block, and return plain data."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import Any

from crawler.config.options import Options, with_variables
from crawler.errors import BadInputError, CrawlerError
from crawler.forms.catalog import form_of, form_row, id_of, is_named
from crawler.forms.live.client import Client, Network
from crawler.forms.live.source import Source
from crawler.forms.search_form import query_field, refusal
from crawler.forms.topics import fitting, merged, vocabulary_of
from crawler.model.urls import digest, host_of
from crawler.policy.scope import Scope
from crawler.runs.backends import Backends
from crawler.runs.run import Run
from crawler.runs.seeds import seed_of
from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import ANSWERS, FORMS, SEEDS
from crawler.util.redact import one_line

__all__ = ["ask", "probe"]

CACHE_SECONDS = 3600
QUERY_LENGTH = 500
MOST_SOURCES = 10
_MOST_RECORDS = 200
_AT_ONCE = 10


def ask(
    backends: Backends,
    run: Run,
    query: str,
    *,
    forms: Sequence[str] = (),
    fresh: bool = False,
    timeout: float = 30,
    pages: int = 1,
) -> dict[str, Any]:
    """`{query, sources, records}`. `forms` are ids to ask, whatever their topics; `timeout` is for each source.

    Up to so many `pages` of each source's results are read.
    """
    query = " ".join(query.encode("utf-8", "replace").decode().split())
    if not 0 < len(query) <= QUERY_LENGTH:
        raise BadInputError(f"a query has 1 to {QUERY_LENGTH} characters")
    if not 0 < timeout <= 3600:
        raise BadInputError("the timeout is a number of seconds, up to 3600")
    store, options = backends.store, _options_of(run)
    _forget_old_answers(store, run.crawl)
    rows = _named(store, run, forms) if forms else _by_topic(store, run, options, query)
    keys = {row["_id"]: digest(row["_id"], query, str(pages)) for row in rows}
    kept = {} if fresh else store.get(ANSWERS, keys.values())
    kept = {key: row["answer"] for key, row in kept.items()}

    live = [row for row in rows if keys[row["_id"]] not in kept]
    answers = _with_each(
        backends,
        run,
        live,
        options,
        bool(forms),
        timeout,
        lambda source: source.ask(query, pages, timeout / 2),
    )
    sources, found = [], []
    for row in rows:
        key = keys[row["_id"]]
        answer, error = kept.get(key) or answers[row["_id"]], None
        if isinstance(answer, str):
            answer, error = {"asked": None, "records": [], "more": False}, answer
        elif key not in kept:
            answer["more"] |= len(answer["records"]) > _MOST_RECORDS
            del answer["records"][_MOST_RECORDS:]
            store.put(ANSWERS, [{"_id": key, "crawl": run.crawl, "at": time.time(), "answer": answer}])
        source = {"id": id_of(row), "action": row["form"]["action"], "asked": answer["asked"]}
        source["more"] = answer["more"]
        sources.append(source | {"records": len(answer["records"]), "cached": key in kept, "error": error})
        found.append((id_of(row), answer["records"]))
    exact = {source["id"] for source in sources if source["asked"] == query}
    records = sorted(merged(found), key=lambda record: exact.isdisjoint(record["sources"]))
    return {"query": query, "sources": sources, "records": records}


def probe(backends: Backends, run: Run, timeout: float = 60) -> dict[str, str]:
    """Probes the search forms that no harvest or probe has confirmed. Returns the failures, by form id."""
    options = _options_of(run)
    rows = [row for row in _usable(backends.store, run, options) if not row.get("confirmed")]
    answers = _with_each(backends, run, rows, options, False, timeout, Source.probe)
    return {id_of(row): answers[row["_id"]] for row in rows if answers[row["_id"]]}


def _forget_old_answers(store: Store, crawl: str) -> None:
    for rows in store.batches(ANSWERS, {"crawl": crawl}, 1000, ["at"]):
        if old := [row["_id"] for row in rows if not 0 <= time.time() - row["at"] < CACHE_SECONDS]:
            store.delete(ANSWERS, {"_id": AnyOf(old)})


def _options_of(run: Run) -> Options:
    """Without the logins, so that the forms which need none answer although their variables are not set."""

    def without_login(table: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in table.items() if name != "login"}

    sites = {name: without_login(site) for name, site in run.options.get("sites", {}).items()}
    return with_variables(Options.parse(without_login(run.options) | {"sites": sites}))


def _usable(store: Store, run: Run, options: Options) -> list[Row]:
    """The forms that may be submitted, and whose addresses the crawl's rules allow."""
    scope = Scope(options)
    for seed in store.scan(SEEDS, {"run_id": run.run_id}, 5000):
        scope.add_seed(seed_of(seed).url)
    usable = []
    for row in store.scan(FORMS, {"crawl": run.crawl, "type": AnyOf(["search", "other"])}, 100):
        if refusal(form := form_of(row), is_named(row, options)) is None and form.action:
            # A form that an earlier run found, from other seeds, still belongs to its own site.
            is_own = host_of(form.action) in row["trusted"]
            if scope.refusal(form.action, 0, scoped=not is_own, by_follow=False) is None:
                usable.append(row)
    return usable


def _named(store: Store, run: Run, ids: Sequence[str]) -> list[Row]:
    rows = {row["_id"]: row for row in (form_row(store, run.crawl, form_id) for form_id in ids)}
    for row in rows.values():
        form = form_of(row)
        if reason := refusal(form, named=True) or (None if query_field(form) else "it takes no keywords"):
            raise BadInputError(one_line(f"the form {id_of(row)} is not asked: {reason}"))
    return list(rows.values())


def _by_topic(store: Store, run: Run, options: Options, query: str) -> list[Row]:
    rows = [row for row in _usable(store, run, options) if query_field(form_of(row))]
    rows = [row for row in rows if row.get("confirmed") is not False] or rows
    if not rows:
        raise BadInputError(f"the crawl '{run.crawl}' has no search form to ask: see `crawler forms`")
    rows.sort(key=lambda row: (not row.get("confirmed"), row["depth"]))
    topics = [vocabulary_of(row.get("vocabulary", ()), row["text"]) for row in rows]
    return [rows[index] for index in fitting(query, topics)[:MOST_SOURCES]]


def _with_each(
    backends: Backends,
    run: Run,
    rows: Sequence[Row],
    options: Options,
    named: bool,
    timeout: float,
    work: Callable[[Source], Awaitable[Any]],
) -> dict[str, Any]:
    """Each form's answer, side by side, or the text of its failure."""
    learnt: dict[str, Row] = {}

    async def one(row: Row, network: Network, room: asyncio.Semaphore) -> Any:
        client = Client(network, row["trusted"])
        source = Source(row, client, named or is_named(row, options))
        learnt[row["_id"]] = source.learnt
        try:
            async with room, asyncio.timeout(timeout):
                await client.log_in(row["page"])
                return await work(source)
        except TimeoutError:
            return f"no answer within {timeout:g} s"
        except CrawlerError as error:
            return one_line(error)

    async def together() -> list[Any]:
        async with aclosing(Network(backends, run, options)) as network:
            room = asyncio.Semaphore(_AT_ONCE)
            return await asyncio.gather(*(one(row, network, room) for row in rows))

    answers = asyncio.run(together())
    backends.store.update(FORMS, {key: changes for key, changes in learnt.items() if changes})
    return {row["_id"]: answer for row, answer in zip(rows, answers, strict=True)}
