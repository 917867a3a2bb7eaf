"""A crawl's row in the store, which also describes its current run."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from crawler.config.options import Options
from crawler.config.settings import Config
from crawler.errors import BadInputError
from crawler.frontier.base import Frontier
from crawler.frontier.notes import RunNotes
from crawler.frontier.values import Plan
from crawler.store.base import Row, Store
from crawler.store.schema import CRAWLS


@dataclass(frozen=True)
class Run:
    crawl: str
    identity: str
    """Of the crawl: one that is deleted and made again has another."""
    revision: int = 0
    """Rises when a run starts, gains seeds or ends. Each of those is a compare-and-set on it."""
    run_id: str = ""
    number: int = 0
    state: Literal["running", "finished", "deleted", "migrating"] = "finished"
    paused: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    """As given, with literal secrets masked. The board holds those while the run lasts."""
    frontier: str | None = None
    """The identity of the frontier that last held the run."""
    started_at: str | None = None
    finished_at: str | None = None
    summary: dict[str, Any] | None = None
    templates: str | None = None
    """Changes whenever one of the crawl's templates does."""

    ticks: dict[str, float] = field(default_factory=dict)
    """For each schedule's name, the last tick that started a run."""
    is_loading: bool = False
    """Whether a long seeds file has yet to be read to its end."""
    spider: str = "site"
    arguments: str = "{}"
    """The spider's own, as JSON, with secrets masked."""
    is_cancelled: bool = False
    retry_revision: int = 0
    """If the run is a retry: the revision that started it. Its seeds up to that one only give it its scope."""

    @property
    def running(self) -> bool:
        return self.state == "running"

    def plan(self, options: Options, config: Config) -> Plan:
        def pace(host: str) -> tuple[float, int]:
            site = options.for_host(host)
            return site.delay, site.host_concurrency

        return Plan(
            self.run_id,
            pace,
            depth_limit=options.greatest_depth,
            lifo=options.order == "dfs",
            host_budget=options.max_pages_per_host,
            lease_seconds=config.number("LEASE_SECONDS"),
            error_rate=config.number("BLOOM_ERROR_RATE"),
            high_water=int(config.number("FRONTIER_HIGH_WATER")),
        )


def half_migrated(run: Run) -> BadInputError:
    return BadInputError(f"the crawl '{run.crawl}' is half copied: run `crawler migrate` again, or delete it")


def _run_of(row: Row) -> Run:
    return Run(
        row["_id"], **{f.name: row[f.name] for f in fields(Run) if f.name in row and f.name != "crawl"}
    )


def load_run(store: Store, crawl: str) -> Run | None:
    row = store.get(CRAWLS, [crawl]).get(crawl)
    return _run_of(row) if row else None


def list_runs(store: Store, state: str | None = None) -> list[Run]:
    """Each crawl's current run, by the crawl's name."""
    return [_run_of(row) for row in store.scan(CRAWLS, {"state": state} if state else {})]


def advance(store: Store, run: Run, **changes: Any) -> bool:
    """Applies the changes, unless the row has moved on since `run` was read."""
    changes["revision"] = run.revision + 1
    return bool(
        store.update(CRAWLS, {run.crawl: changes}, {"revision": run.revision, "identity": run.identity})
    )


def notes_of(frontier: Frontier, run_id: str) -> RunNotes:
    # Format 1 began these notes with the word for the first thing that they held.
    return RunNotes(frontier, f"login:{run_id}")
