"""Adds the rest of a long seeds file to a run that has already begun."""

from collections.abc import Callable, Iterator

from crawler.inputs.seeds import Seeds
from crawler.runs.active import ActiveRun
from crawler.runs.seeds import add_seeds
from crawler.store.schema import CRAWLS

_SAY_EVERY = 100_000
_SHOWN_PROBLEMS = 20


class SeedLoader:
    """No worker ends a run whose row says `is_loading`. Reading the file again adds only what is missing."""

    def __init__(
        self, run: ActiveRun, batches: Iterator[Seeds], first: int, say: Callable[[str], None]
    ) -> None:
        self._run = run
        self._batches = batches
        self._say = say
        self._batch: Seeds | None = None
        self._count, self._problems = first, 0

    def step(self) -> bool:
        """Adds one batch, and returns whether more may follow. It blocks, and can be repeated after an outage."""
        run, self._batch = self._run, self._batch or next(self._batches, None)
        if self._batch is None:
            run.store.update(CRAWLS, {run.crawl: {"is_loading": False}}, {"run_id": run.run.run_id})
            self._say(
                f"Read all {self._count} seeds"
                + (f"; {self._problems} more were bad." if self._problems else ".")
            )
            return False
        run.refresh()
        is_running = add_seeds(run.store, run.run, self._batch.entries)
        for problem in self._batch.problems[: max(_SHOWN_PROBLEMS - self._problems, 0)]:
            self._say(f"Bad seed: {problem}")
        before, self._count = self._count, self._count + len(self._batch.entries)
        self._problems, self._batch = self._problems + len(self._batch.problems), None
        if self._count // _SAY_EVERY > before // _SAY_EVERY:
            self._say(f"Read {self._count} seeds so far.")
        return is_running
