"""Compares how often each template's rules found something in this run with earlier runs."""

from collections import defaultdict
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from crawler.model.urls import digest
from crawler.model.visits import Outcome
from crawler.runs.active import ActiveRun
from crawler.store.schema import RUNS, VISITS

if TYPE_CHECKING:
    from crawler.templates import Fill

_NOTES = 10
_RUNS_BACK = 20


def note_drift(run: ActiveRun, summary: dict[str, Any]) -> None:
    """Adds `drift` and its notes to the summary, and `fill`, which the next run is compared with.

    A template that has drifted keeps its last good `fill` until it is changed, so every run repeats the warning.
    """
    summary["drift"] = []
    if not run.templates.rules:
        return
    from crawler.templates import Fill, find_drift
    from crawler.templates.drift import LEAST_PAGES

    current = {name: fill for name, fill in _count(run).items() if name in run.templates.rules}
    before = {entry["template"]: entry for entry in _last_fill(run)}
    drifts = find_drift({name: Fill(e["pages"], dict(e["filled"])) for name, e in before.items()}, current)
    summary["drift"] = [asdict(drift) for drift in drifts]
    summary["notes"] += [f"Drift in {drift}." for drift in drifts[:_NOTES]]
    drifted, summary["fill"] = {drift.template for drift in drifts}, []
    for name, toml in run.templates.rules.items():
        old, fill, rules = before.get(name), current.get(name, Fill()), digest(toml)
        if old and (fill.pages < LEAST_PAGES or (name in drifted and old["rules"] == rules)):
            summary["fill"].append(old)
        elif fill.pages:
            # Pairs, since a field's name may be no valid key in MongoDB.
            counts = [list(pair) for pair in fill.filled.items()]
            summary["fill"].append({"template": name, "rules": rules, "pages": fill.pages, "filled": counts})


def _count(run: ActiveRun) -> dict[str, "Fill"]:
    from crawler.templates import Fill

    fills: dict[str, Fill] = defaultdict(Fill)
    for visit in run.store.scan(VISITS, {"crawl": run.crawl, "run": run.number}, 2000, ["outcome", "filled"]):
        if visit["outcome"] == Outcome.STORED and visit.get("filled"):
            name, found, missing = visit["filled"]
            fills[name].add(dict.fromkeys(found, True) | dict.fromkeys(missing, False))
    return fills


def _last_fill(run: ActiveRun) -> list[dict[str, Any]]:
    """A run that was discarded has no row."""
    ids = [f"{run.crawl} {number:09d}" for number in range(max(run.number - _RUNS_BACK, 1), run.number)]
    rows = run.store.get(RUNS, ids, ["summary"])
    return list(rows[max(rows)]["summary"].get("fill", [])) if rows else []
