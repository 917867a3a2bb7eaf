"""What became of a URL, or the rule that kept it out."""

import re
from functools import cache
from itertools import chain, islice
from typing import Any

from crawler import limits
from crawler.archive.parts import place_of
from crawler.config.options import Options
from crawler.errors import BadInputError
from crawler.forms.steps import next_step
from crawler.frontier.values import RunLostError
from crawler.inputs.seeds import parse_seed
from crawler.model.entries import CALLBACK_MARK, Entry
from crawler.model.records import page_id
from crawler.model.urls import split, take_credentials, url_key
from crawler.model.visits import Outcome, Visit, links_with
from crawler.policy.scope import Scope
from crawler.recipes.steps import SEEMS_TO_GO_ON
from crawler.runs.backends import Backends
from crawler.runs.keys import Keys
from crawler.runs.run import Run
from crawler.runs.seeds import seed_of
from crawler.store.base import Row, Store
from crawler.store.schema import DATES, PAGES, SEEDS, SKIPS, VISITS
from crawler.util.redact import one_line, without_secrets

_VISITS_SEARCHED = 5000
_RULES = {
    "scope": "it is outside scope={scope}",
    "deny": "it matches deny={deny}",
    "follow": "it does not match follow={follow}",
    "depth": "it is deeper than depth={depth}",
    "max_paging": "it is more than max_paging={max_paging} pages into a pager, and depth or follow stops it there",
    "sources": "a source leads only to its rows and its pager",
    "newer_than": "it, or the page of its list before it, is dated before newer_than={newer_than}",
    "nothing_new": "the page of its list before it had nothing new, and revisit is new",
    "max_pages": "the run had reached max_pages={max_pages}",
    "cancelled": "it was still queued when the run was cancelled",
    "logout": "it would end the login's session",
    "nofollow": "the link to it, or the page that holds it, says nofollow",
    "url_length": f"it is longer than {limits.URL_LENGTH} characters",
}
_OUTCOMES = {
    Outcome.STORED: "fetched and stored",
    Outcome.UNKEPT: "fetched for its links, but left out by keep",
    Outcome.NOINDEX: "fetched, but not stored: it says noindex",
    Outcome.SITEMAP: "fetched as a sitemap or feed",
    Outcome.CALLBACK: "fetched for a callback of the spider",
    Outcome.FILE: "not downloaded",
    Outcome.HELD: "fetched; its answer would replace the page, and waits until the rest of its host has answered",
    Outcome.KNOWN: "not fetched again",
    Outcome.DEFERRED: "deferred to the next run",
}


def urls_meant(typed: str) -> list[str]:
    """One that was typed without a scheme may have been fetched with either."""
    seed = parse_seed(typed)
    if seed is None:
        raise BadInputError(f"'{one_line(without_secrets(typed), 80)}' is not an http(s) URL")
    url = take_credentials(seed.url)[0]
    return [url] if "://" in typed else [url, url.replace("https://", "http://", 1)]


def explain(backends: Backends, run: Run, typed: str) -> dict[str, Any]:
    """`state` is an outcome, `queued` or `unseen`. For a redirect, `then` explains where the chain ends."""
    answers = [_explain(backends, run, spelling) for spelling in urls_meant(typed)]
    first = answer = next((answer for answer in answers if answer["state"] != "unseen"), answers[0])
    for _ in range(limits.REDIRECT_HOPS):
        if not answer.get("target"):
            break
        first["then"] = answer = _explain(backends, run, answer["target"])
    return first


def _explain(backends: Backends, run: Run, url: str) -> dict[str, Any]:
    store, options = backends.store, Options.parse(run.options)
    entry = Keys(store, run.crawl, options).settled(Entry(url))
    key = page_id(run.crawl, entry.key)
    visits = store.get(VISITS, [key, of_callback := page_id(run.crawl, entry.key + CALLBACK_MARK)])
    row, skip = visits.get(key) or visits.get(of_callback), store.get(SKIPS, [key]).get(key)
    if row and row["run"] == run.number:
        return _visited(store, Visit.from_stored(row), url)
    if _is_queued(backends, run, entry):
        return {"url": url, "state": "queued", "text": "queued", "found_on": _found_on(store, run, url)}
    if skip and (not row or skip["run"] > row["run"]):
        text = f"skipped by {skip['reason']}: {_rule(skip['reason'], options, url, _source_of(store, run, skip))}"
        return {
            "url": url,
            "state": "skipped",
            "reason": skip["reason"],
            "text": text,
            "found_on": skip["found_on"],
            "run": skip["run"],
        }
    if row:
        return _visited(store, Visit.from_stored(row), url)
    found_on = _found_on(store, run, url)
    ending = "cancelled" if run.is_cancelled else "max_pages"
    if found_on and run.summary and run.summary["left"]:
        text = f"skipped by {ending}: {_rule(ending, options, url)}"
        return {"url": url, "state": "skipped", "reason": ending, "text": text, "found_on": found_on}
    if found_on and run.running:
        return {"url": url, "state": "queued", "text": "queued", "found_on": found_on}
    scope = Scope(options)
    for seed in store.scan(SEEDS, {"run_id": run.run_id}, 5000):
        scope.add_seed(seed_of(seed).url, widens=not seed.get("of_source"))
    text = "never seen: no page that was fetched links to it"
    if run.summary and run.summary["left"]:
        text += ", and the run was cancelled" if run.is_cancelled else ", and the run stopped at max_pages"
    if reason := scope.refusal(url, 0):
        text += f"; a link would be skipped, since {_rule(reason, options, url)}"
    return {"url": url, "state": "unseen", "text": text, "found_on": found_on}


def _source_of(store: Store, run: Run, skip: Row) -> str | None:
    if not skip["found_on"]:
        return None
    key = Keys.load(store, run.crawl).id_of(skip["found_on"])
    return store.get(VISITS, [key], ["source"]).get(key, {}).get("source")


def _rule(reason: str, options: Options, url: str, source: str | None = None) -> str:
    rules = Scope(options).rules_of(url, source)
    patterns = {name: " or ".join(f"'{p}'" for p in getattr(rules, name)) for name in ("deny", "follow")}
    values = {name: getattr(options, name) for name in ("scope", "max_pages", "max_paging", "newer_than")}
    return _RULES.get(reason, reason).format(depth=rules.depth, **values, **patterns)


def _visited(store: Store, visit: Visit, asked: str) -> dict[str, Any]:
    if visit.outcome == Outcome.REDIRECT:
        text = f"redirects to {visit.target}"
    elif visit.outcome == Outcome.UNKEPT and visit.left_out:
        option, value = visit.left_out
        why = f"it is dated {value}" if option == "newer_than" else f"it does not match '{value}'"
        text = f"fetched for its links, but left out by {option}: {why}"
    elif visit.reason == "dropped":
        text = "fetched, but dropped by a pipeline"
    else:
        text = _OUTCOMES.get(Outcome(visit.outcome)) or f"{visit.outcome} ({visit.reason})"
    if (dropped := _params_in(asked) ^ _params_in(visit.url)) and visit.url != asked:
        names = ", ".join(sorted({pair.partition("=")[0] for pair in dropped}))
        text = (
            f"it counts as this page, since {names} tells no pages apart (keep_params says it does); {text}"
        )
    article, place = place_of(store, visit)
    if place:
        text = (
            f"fetched; {place}" if visit.outcome in (Outcome.STORED, Outcome.UNKEPT) else f"{text}; {place}"
        )
    if SEEMS_TO_GO_ON not in (visit.detail or "") and (last := _last_step(store, visit)):
        text = f"{text}; {last}"
    page = store.get(PAGES, [visit.id], ["duplicate_of", "warnings", "change"]).get(visit.id, {})
    return {
        "url": visit.url,
        "state": visit.outcome,
        "reason": visit.reason,
        "text": f"{text}: {visit.detail}" if visit.detail else text,
        **{
            name: getattr(visit, name)
            for name in ("found_on", "depth", "type", "status", "content_type", "run", "at")
        },
        "part_of": article,
        "listed_date": visit.date or store.get(DATES, [visit.id]).get(visit.id, {}).get("date"),
        "target": visit.target if visit.outcome == Outcome.REDIRECT else None,
        "id": visit.id if page else None,
        **{name: page.get(name) for name in ("change", "duplicate_of", "warnings")},
    }


def _last_step(store: Store, visit: Visit) -> str | None:
    """What the steps through the page's list say, if they did not reach its end."""
    walked = set()
    while (step := next_step(visit)) and (key := page_id(visit.crawl, step.key)) not in walked:
        walked.add(key)
        if (row := store.get(VISITS, [key]).get(key)) is None or row["run"] != visit.run:
            break
        visit = Visit.from_stored(row)
    return visit.detail if walked and SEEMS_TO_GO_ON in (visit.detail or "") else None


def _params_in(url: str) -> set[str]:
    return set(re.findall(r"(?<=[?&;])[^&;/?#=]+=[^&;/?#]*", url))


def _is_queued(backends: Backends, run: Run, entry: Entry) -> bool:
    try:
        return run.running and backends.frontier.has_seen(run.plan(Options(), backends.config), entry)
    except RunLostError:
        return False


def _found_on(store: Store, run: Run, url: str) -> str | None:
    """A queued link is stored only with its page, so this looks through a bounded number of those."""
    key, marks = url_key(url), _marks_of(url)
    # A site's menu comes again on every page.
    key_of = cache(url_key)
    batches = store.batches(VISITS, {"crawl": run.crawl, "run": run.number}, 1000, ["url", "target", "data"])
    for row in islice(chain.from_iterable(batches), _VISITS_SEARCHED):
        if row.get("target") == url or key in map(key_of, links_with(row.get("data"), marks)):
            return str(row["url"])
    return None


def _marks_of(url: str) -> list[str]:
    """Pieces of text that a link to the URL has, however it is spelt."""
    _, host, path, query = split(url_key(url))
    pairs = [pair for pair in query.split("&") if re.fullmatch(r"[\w=.-]+", pair, re.ASCII)]
    return [*pairs, re.split(r'[%"\\]', path)[0], host]
