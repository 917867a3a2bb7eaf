"""A crawl's runs, and what stands out in the last one."""

from crawler.recipes.steps import SEEMS_TO_GO_ON
from crawler.runs.run import Run
from crawler.store.base import Above, Row, Store
from crawler.store.schema import PAGES, RUNS


def past_runs(store: Store, crawl: str, numbers: range) -> list[Row]:
    """Those that ended. One that was discarded leaves a gap."""
    rows = store.get(RUNS, keys := [f"{crawl} {number:09d}" for number in numbers])
    return [rows[key] for key in keys if key in rows]


def ending_of(summary: Row) -> str:
    """`finished`, `cancelled` or `nothing_fetched`."""
    if summary.get("cancelled"):
        return "cancelled"
    return "nothing_fetched" if summary.get("nothing_fetched") else "finished"


def gone_count(store: Store, crawl: str) -> int:
    return store.count(PAGES, {"crawl": crawl, "_run": Above(0), "change": "gone"})


def unpaged_lists(store: Store, run: Run) -> dict[str, str]:
    """By URL, why the last run that ended did not reach the list's end."""
    before = past_runs(store, run.crawl, range(run.number - 1, run.number)) if run.running else []
    summary = before[0]["summary"] if before else run.summary or {}
    notes = (note.removeprefix("The list at ").partition(SEEMS_TO_GO_ON) for note in summary.get("notes", ()))
    return {url: why.removesuffix(".") for url, goes_on, why in notes if goes_on}
