"""How fast each run has gone while this server watched it."""

import contextlib
import threading
import time
from datetime import datetime
from itertools import pairwise

from crawler.config.options import Options
from crawler.errors import CrawlerError
from crawler.runs.backends import Backends
from crawler.runs.run import Run, list_runs, load_run

_SAMPLE_SECONDS = 1.0
_MOST_SAMPLES = 120

Sample = tuple[float, int]


class Series:
    """Times and counts of URLs done. When it is full, it keeps every other one and takes them half as often."""

    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self.ended = False
        self._samples: list[Sample] = []
        self._step = _SAMPLE_SECONDS / 2

    def add(self, at: float, done: int) -> None:
        samples = self._samples
        if len(samples) > 1 and samples[-1][0] - samples[-2][0] < self._step:
            samples = samples[:-1]
        if len(samples) >= _MOST_SAMPLES:
            samples, self._step = samples[::2], 2 * (samples[-1][0] - samples[0][0]) / len(samples)
        self._samples = [*samples, (at, done)]

    def rates(self) -> list[tuple[float, float]]:
        # A count can fall while the frontier is being rebuilt.
        steps = pairwise(self._samples)
        return [
            (at, max(done - before, 0) / (at - since)) for (since, before), (at, done) in steps if at > since
        ]


class Throughput:
    def __init__(self, backends: Backends) -> None:
        self._backends = backends
        self._series: dict[str, Series] = {}

    def of(self, run: Run) -> list[tuple[float, float]]:
        """Unix times, each with the URLs done a second since the one before."""
        series = self._series.get(run.crawl)
        return series.rates() if series and series.run_id == run.run_id else []

    def begin(self, run: Run) -> None:
        """For a run that has just started, which may be over before the next sample."""
        series = Series(run.run_id)
        series.add(time.time(), 0)
        self._series[run.crawl] = series

    def watch(self, stop: threading.Event) -> None:
        while not stop.wait(_SAMPLE_SECONDS):
            with contextlib.suppress(CrawlerError):
                self._sample()

    def _sample(self) -> None:
        backends = self._backends
        running = {run.crawl: run for run in list_runs(backends.store, "running")}
        for crawl, run in running.items():
            if crawl not in self._series or self._series[crawl].run_id != run.run_id:
                self._series[crawl] = Series(run.run_id)
            with contextlib.suppress(CrawlerError):
                progress = backends.frontier.progress(run.plan(Options(), backends.config))
                if progress.ready:
                    self._series[crawl].add(time.time(), sum(progress.tallies.values()))
        for crawl, series in list(self._series.items()):
            if crawl not in running and not series.ended:
                self._end(series, load_run(backends.store, crawl))

    @staticmethod
    def _end(series: Series, run: Run | None) -> None:
        if run and run.run_id == series.run_id and run.summary and run.finished_at:
            series.add(
                datetime.fromisoformat(run.finished_at).timestamp(), sum(run.summary["outcomes"].values())
            )
        series.ended = not (run and run.running and run.run_id == series.run_id)
