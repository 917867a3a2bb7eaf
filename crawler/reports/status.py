"""A crawl's state as plain data, for the command line and the web console."""

from collections import Counter
from typing import Any

from crawler.config.options import Options
from crawler.frontier.values import HostProgress, Progress, RunLostError
from crawler.model.visits import Outcome
from crawler.runs.backends import Backends
from crawler.runs.heartbeats import live_workers
from crawler.runs.run import Run
from crawler.store.schema import PAGES

_HOSTS_SAMPLED = 2000
_HOSTS_SHOWN = 10


def split_tallies(tallies: Counter[str]) -> tuple[Counter[str], Counter[str], Counter[str]]:
    """Counts by outcome, of failures by reason, and of skips by reason."""
    outcomes, failed, skipped = Counter[str](), Counter[str](), Counter[str]()
    for name, count in tallies.items():
        outcome, _, reason = name.partition(":")
        outcomes[outcome] += count
        if outcome in (Outcome.FAILED, Outcome.SKIPPED):
            (failed if outcome == Outcome.FAILED else skipped)[reason] += count
    return outcomes, failed, skipped


def status_of(backends: Backends, run: Run) -> dict[str, Any]:
    store, workers = backends.store, live_workers(backends.store, run.crawl)
    progress, hosts, plan = Progress(), list[HostProgress](), run.plan(Options(), backends.config)
    if run.running:
        try:
            progress = backends.frontier.progress(plan)
            hosts = backends.frontier.hosts(plan, _HOSTS_SAMPLED)
        except RunLostError:
            pass
    outcomes, failed, skipped = split_tallies(progress.tallies)
    if summary := run.summary:
        outcomes, failed, skipped = (Counter(summary[name]) for name in ("outcomes", "failed", "skipped"))
    hosts.sort(key=lambda host: (-host.state.failures, -host.state.latency, -host.pending))
    state = "paused" if run.paused else "running" if workers else "interrupted" if run.frontier else "waiting"
    bloom = (summary or {}).get("bloom") or bloom_of(progress, plan.error_rate)
    return {
        "crawl": run.crawl,
        "run": run.number,
        "state": state if run.running else run.state,
        "started_at": run.started_at,
        "finished_at": run.finished_at,
        "options": run.options,
        "store": store.location,
        "pages": store.count(PAGES, {"crawl": run.crawl}),
        "done": sum(outcomes.values()),
        "queued": progress.pending - progress.leased,
        "in_flight": progress.leased,
        "failed": outcomes[Outcome.FAILED],
        "blocked": outcomes[Outcome.BLOCKED],
        "deferred": outcomes[Outcome.DEFERRED],
        "pages_a_second": round(sum(worker.get("rate", 0) for worker in workers), 1),
        "outcomes": dict(outcomes),
        "changes": (summary or {}).get("changes"),
        "errors": dict(failed.most_common()),
        "skipped": dict(skipped.most_common()),
        "drift": (summary or {}).get("drift", []),
        "notes": (summary or {}).get("notes", []),
        "bloom": bloom,
        "workers": [
            {
                "name": w["name"],
                "done": w.get("done", 0),
                "pages_a_second": w.get("rate", 0),
                "waiting": w.get("waiting"),
            }
            for w in workers
        ],
        "hosts": [
            {
                "host": host,
                "queued": pending,
                "latency": round(state.latency, 3),
                "gap": round(state.gap, 3),
                "error": state.error or None,
            }
            for host, pending, state in hosts[:_HOSTS_SHOWN]
        ],
    }


def bloom_of(progress: Progress, error_rate: float) -> dict[str, Any] | None:
    """None for a frontier whose dedup is exact."""
    if not progress.filter_capacity:
        return None
    return {
        "urls": progress.seen,
        "capacity": progress.filter_capacity,
        "fill": round(progress.seen / progress.filter_capacity, 6),
        "bytes": progress.filter_bytes,
        "error_rate": error_rate,
    }
