"""What a run did, counted from the store, and the lines that tell it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any

from crawler.model.urls import host_of
from crawler.model.visits import ANSWERED, NOT_RENDERED, PROXY_TROUBLE, Outcome
from crawler.recipes.steps import SEEMS_TO_GO_ON
from crawler.runs.run import Run
from crawler.store.base import Row, Store, Where
from crawler.store.schema import PAGES, PARAMS, SKIPS, VISITS, Table
from crawler.util.redact import one_line

_EXAMPLES = 5
_BY_CONTENT = ("newer_than", "topic")
_MOST_LISTS = 1000
_FIELDS = ["url", "type", "outcome", "reason", "detail"]


def summarise(store: Store, run: Run, left: int, keep_lock: Callable[[], None]) -> dict[str, Any]:
    def batches(table: Table, where: Where, fields: Sequence[str]) -> Iterator[list[Row]]:
        for rows in store.batches(table, where, 2000, fields):
            keep_lock()
            yield rows

    this_run = {"crawl": run.crawl, "run": run.number}
    outcomes, failed, skipped = Counter[str](), Counter[str](), Counter[str]()
    deferred: dict[str, list[Any]] = {}
    traps: dict[str, list[Any]] = {}
    fruitless: dict[str, list[Any]] = {}
    notes: list[str] = []
    cause, followed = None, False
    unkept = Counter[str]()
    shell, lists = "", dict[str, str]()
    unrendered, blocked = Counter[str](), Counter[str]()
    walls: dict[str, list[Any]] = {}
    for visit in chain.from_iterable(batches(VISITS, this_run, _FIELDS)):
        outcome, reason, url = visit["outcome"], visit.get("reason", ""), visit["url"]
        outcomes[outcome] += 1
        if visit.get("detail", "").startswith(NOT_RENDERED):
            unrendered[visit["detail"].partition(": ")[2]] += 1
            shell = shell or url
        if SEEMS_TO_GO_ON in visit.get("detail", "") and len(lists) < _MOST_LISTS:
            name, _, why = visit["detail"].partition(SEEMS_TO_GO_ON)
            lists[name.removeprefix("the list at ")] = why
        followed = followed or visit["type"] in ("link", "sitemap", "feed")
        if outcome in (Outcome.FAILED, Outcome.SKIPPED):
            (failed if outcome == Outcome.FAILED else skipped)[reason] += 1
        if outcome == Outcome.UNKEPT and reason in _BY_CONTENT:
            unkept[reason] += 1
        if outcome == Outcome.DEFERRED:
            deferred.setdefault(host_of(url), [0, visit["detail"]])[0] += 1
        elif outcome == Outcome.BLOCKED:
            blocked[reason] += 1
            walls.setdefault(host_of(url), [0, url, visit["detail"], reason])[0] += 1
        elif reason == "trap":
            traps.setdefault(host_of(url), [0, url])[0] += 1
        elif reason == "fruitless":
            fruitless.setdefault(host_of(url), [0, url])[0] += 1
        elif reason == "cut_short" and len(notes) < _EXAMPLES:
            notes.append(f"The sitemap {url} {visit['detail']}.")
        if outcome not in (*ANSWERED, Outcome.KNOWN) and (cause is None or visit["type"] == "seed"):
            cause = f"{url}: {visit.get('detail')}"
    for skips in batches(SKIPS, this_run, ["reason"]):
        # A link that one page could not queue may have been reached from another.
        visited = store.get(VISITS, [skip["_id"] for skip in skips], ["run"])
        skipped.update(
            skip["reason"] for skip in skips if visited.get(skip["_id"], {}).get("run") != run.number
        )

    for host, (count, why) in sorted(deferred.items(), key=lambda item: -item[1][0])[:_EXAMPLES]:
        notes.append(f"Deferred {_counted(count, 'URL')} of {host} to the next run: {why}.")
    for host, (count, url, why, reason) in sorted(walls.items(), key=lambda item: -item[1][0])[:_EXAMPLES]:
        switch = (
            ""
            if reason in ("wall", "blocked_if")
            else " If the site has really changed, run with believe_after=now."
        )
        notes.append(
            f"Blocked at {_counted(count, 'URL')} of {host}, such as {url}: {why}. "
            f"Their records stay as they were, and the next run tries them first.{switch}"
        )
    notes += islice(_session_ids(store, run), _EXAMPLES)
    for host, (count, url) in sorted(traps.items(), key=lambda item: -item[1][0])[:_EXAMPLES]:
        notes.append(
            f"Stopped a trap on {host}: cut a chain of pages with no new text at {_counted(count, 'URL')} "
            f"such as {url}. Whatever lies beyond was not fetched (traps=follow goes on)."
        )
    for host, (count, url) in sorted(fruitless.items(), key=lambda item: -item[1][0])[:_EXAMPLES]:
        notes.append(
            f"Skipped {_counted(count, 'URL')} of {host} such as {url}, since the others of their shapes all say "
            "noindex and lead nowhere new (traps=follow fetches them)."
        )
    for why, _ in unrendered.most_common(1):
        notes.append(
            f"Could not render {_counted(unrendered.total(), 'page')} drawn by script: {why}. One is {shell}"
        )
    notes += [f"The list at {url}{SEEMS_TO_GO_ON}{why}." for url, why in sorted(lists.items())]
    if skipped["follow"] and not followed:
        tables = (run.options, *run.options.get("sites", {}).values(), *run.options.get("sources", ()))
        patterns = " or ".join(f"'{pattern}'" for table in tables for pattern in table.get("follow", ()))
        notes.append(f"follow {patterns} matched nothing among {_counted(skipped['follow'], 'link')}.")
    if outcomes[Outcome.UNKEPT] and not outcomes[Outcome.STORED] and run.options.get("keep"):
        notes.append(f"keep matched nothing among {_counted(outcomes[Outcome.UNKEPT], 'page')}.")
    if unkept["topic"] and not outcomes[Outcome.STORED]:
        notes.append(f"topic matched none of {_counted(unkept['topic'], 'page')}.")
    if run.is_cancelled:
        notes.append(f"Cancelled with {_counted(left, 'URL')} still queued.")
    elif left:
        notes.append(f"Reached max_pages with {_counted(left, 'URL')} still queued.")
    # Pages that were left alone show nothing of a site that blocks the others.
    successes = (ANSWERED - {Outcome.REDIRECT}) | (set() if blocked else {Outcome.KNOWN})
    fetched = run.is_cancelled or any(outcomes[outcome] for outcome in successes)
    by_proxy = [why for _, why in deferred.values() if why.startswith(PROXY_TROUBLE)]
    # One count of a very large run would outlast the store's timeout, and the run could never end.
    changes = {
        change: sum(map(len, batches(PAGES, {"crawl": run.crawl, "_run": run.number, "change": change}, ())))
        for change in ("new", "changed", "unchanged", "gone")
    }
    return {
        "outcomes": dict(+outcomes),
        "changes": changes,
        "failed": dict(failed.most_common()),
        "blocked": dict(blocked.most_common()),
        "skipped": dict(skipped.most_common()),
        **({"unkept": dict(unkept)} if unkept else {}),
        "left": left,
        **({"cancelled": True} if run.is_cancelled else {}),
        **({"proxy_failed": by_proxy[0]} if by_proxy else {}),
        "notes": [one_line(note, 500) for note in notes],
        "nothing_fetched": None if fetched else one_line(cause or "every seed redirects to another", 500),
    }


def _session_ids(store: Store, run: Run) -> Iterator[str]:
    trials: dict[tuple[str, str], list[bool]] = {}
    for row in store.scan(PARAMS, {"crawl": run.crawl}):
        trials.setdefault((row["host"], row["name"]), []).append(row["is_same"])
    for (host, name), same in trials.items():
        if all(same):
            yield f"Took '{name}' for a session id on {host}, whose pages ignore it (keep_params keeps it)."


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _with_parts(total: str, parts: dict[str, int]) -> str:
    shown = ", ".join(f"{name} {count}" for name, count in parts.items() if count)
    return f"{total} ({shown})" if shown else total


def summary_line(run: Run, location: str) -> str:
    assert run.summary is not None and run.started_at and run.finished_at
    summary, outcomes = run.summary, Counter(run.summary["outcomes"])
    seconds = (
        datetime.fromisoformat(run.finished_at) - datetime.fromisoformat(run.started_at)
    ).total_seconds()
    parts = [
        _with_parts(f"{_counted(outcomes[Outcome.STORED], 'page')} stored", summary["changes"]),
        _with_parts(f"{outcomes[Outcome.FAILED]} failed", summary["failed"]),
    ]
    if outcomes[Outcome.BLOCKED]:
        parts.append(_with_parts(f"{outcomes[Outcome.BLOCKED]} blocked", summary["blocked"]))
    if outcomes[Outcome.CALLBACK]:
        parts.append(f"{_counted(outcomes[Outcome.CALLBACK], 'response')} for callbacks")
    if outcomes[Outcome.DEFERRED]:
        parts.append(f"{outcomes[Outcome.DEFERRED]} deferred")
    left_out = {
        "keep": Outcome.UNKEPT,
        "noindex": Outcome.NOINDEX,
        "content_types": Outcome.FILE,
        "revisit": Outcome.KNOWN,
    }
    skipped = summary["skipped"] | {rule: outcomes[outcome] for rule, outcome in left_out.items()}
    for option, count in summary.get("unkept", {}).items():
        skipped["keep"] -= count
        skipped[option] = skipped.get(option, 0) + count
    if total := sum(skipped.values()):
        parts.append(_with_parts(f"{total} skipped", skipped))
    ending = "was cancelled after" if run.is_cancelled else "finished in"
    return f"Crawl '{run.crawl}' {ending} {seconds:.0f} s: {', '.join(parts)}. Data: {location}"
