"""The steps of a query: where each visit leads, and what they have found together."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from crawler.model.entries import Entry
from crawler.model.records import page_id
from crawler.model.urls import host_of
from crawler.model.visits import Outcome, Visit
from crawler.recipes.steps import Step
from crawler.store.schema import VISITS

if TYPE_CHECKING:
    from crawler.runs.active import ActiveRun


def next_step(visit: Visit) -> Entry | None:
    """The form's submission after its page, or the next page of results."""
    step = visit.results.get("next")
    # A failure keeps the last run's answer, whose tokens are of no use now.
    if not step or not (visit.outcome == visit.answer or visit.outcome == Outcome.KNOWN):
        return None
    entry = Entry(step["url"], visit.depth, step["type"], visit.url, request=step["request"])
    return entry.but(
        source=visit.source, listing=None if step["request"]["query"].get("values") else visit.list_id
    )


def step_refusal(run: "ActiveRun", entry: Entry) -> str | None:
    if entry.request["query"]["page"] > run.options.max_paging + 1:
        return "max_paging"
    # A list's rows may come from anywhere on its host, and by a recipe from an API on another.
    step = Step.of(entry.request)
    is_list = step is not None and bool(step.recipe or host_of(step.origin) == entry.host)
    return run.scope.refusal(entry.url, entry.depth, scoped=not is_list, by_follow=False, source=entry.source)


def redirected(visit: Visit) -> dict[str, object]:
    """What a query's request hands on to the target of its redirect, which is the same step of the query."""
    if "query" not in visit.request:
        return {}
    return {"query": visit.request["query"] | {"moved": True}} | moved_key(visit)


def moved_key(visit: Visit) -> dict[str, object]:
    """A request with a key of its own hands another such key to the target of its redirect."""
    return {"key": f"{visit.request['key']} >"} if "key" in visit.request else {}


def walk(run: "ActiveRun", entry: Entry) -> Iterator[Visit | None]:
    """This run's visits of a query, in order. The last is None if a step is still to be fetched."""
    step: Entry | None = entry
    walked = set()
    while step and not step_refusal(run, step) and (key := page_id(run.crawl, step.key)) not in walked:
        walked.add(key)
        row = run.store.get(VISITS, [key]).get(key)
        if row is None or row["run"] != run.number:
            yield None
            return
        yield (visit := Visit.from_stored(row))
        if "query" not in visit.request:
            return  # A link led there first.
        if visit.outcome == Outcome.REDIRECT and visit.target:
            step = Entry(visit.target, visit.depth, request=redirected(visit))
        else:
            step = next_step(visit)
