"""`/healthz` and `/metrics`. The figures come from the shared store and frontier, so they cover the cluster."""

from collections.abc import Iterator
from datetime import datetime

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from crawler.errors import UnavailableError
from crawler.reports.status import status_of
from crawler.runs.backends import Backends
from crawler.runs.heartbeats import IDLE, live_workers
from crawler.runs.run import list_runs, load_run
from crawler.web.service import Served

router = APIRouter(tags=["server"])

_STATES = ("waiting", "running", "paused", "interrupted", "finished", "deleted")
_FIGURES = {
    "pages": ("pages", "Stored pages."),
    "run": ("run", "The number of the current run."),
    "urls_queued": ("queued", "URLs that wait in the frontier."),
    "urls_in_flight": ("in_flight", "URLs that workers hold."),
    "pages_per_second": ("pages_a_second", "The speed of all the crawl's workers."),
}
_COUNTS = {
    "urls_done": ("outcomes", "outcome", "URLs that the current run is done with."),
    "urls_failed": ("errors", "reason", "URLs that failed in the current run."),
    "urls_skipped": ("skipped", "reason", "URLs that a rule kept out of the current run."),
}
_TIMES = {"started_at": "When the current run started.", "finished_at": "When the current run finished."}


def _gauge(name: str, text: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"siftnet_{name}", text, labels=labels)


class _Cluster(Collector):
    def __init__(self, backends: Backends) -> None:
        self._backends = backends

    def collect(self) -> Iterator[GaugeMetricFamily]:
        store = self._backends.store
        statuses = {run.crawl: status_of(self._backends, run) for run in list_runs(store) if run.number}
        for name, (key, text) in _FIGURES.items():
            gauge = _gauge(name, text, "crawl")
            for crawl, status in statuses.items():
                gauge.add_metric([crawl], status[key])
            yield gauge
        for name, (key, label, text) in _COUNTS.items():
            gauge = _gauge(name, text, "crawl", label)
            for crawl, status in statuses.items():
                for kind, count in status[key].items():
                    gauge.add_metric([crawl, kind], count)
            yield gauge
        for key, text in _TIMES.items():
            gauge = _gauge(f"run_{key.removesuffix('_at')}_timestamp_seconds", text, "crawl")
            for crawl, status in statuses.items():
                if status[key]:
                    gauge.add_metric([crawl], datetime.fromisoformat(status[key]).timestamp())
            yield gauge

        states = _gauge("state", "1 for the state that the crawl is in.", "crawl", "state")
        serving = _gauge("crawl_workers", "Live workers on the crawl.", "crawl")
        names = {worker["name"] for worker in live_workers(store, IDLE)}
        for crawl, status in statuses.items():
            for state in _STATES:
                states.add_metric([crawl, state], state == status["state"])
            serving.add_metric([crawl], len(status["workers"]))
            names.update(worker["name"] for worker in status["workers"])
        workers = _gauge("workers", "Live workers in the cluster, idle ones included.")
        workers.add_metric([], len(names))
        yield from (states, serving, workers)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(service: Served) -> Response:
    """Every crawl's figures, for Prometheus."""
    registry = CollectorRegistry()
    registry.register(_Cluster(service.backends))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/healthz")
def health(service: Served) -> dict[str, str]:
    """200 while the store and the frontier answer, else 503. It needs no token."""
    part = "store"
    try:
        load_run(service.store, "default")
        part = "frontier"
        service.backends.frontier.identity()
    except UnavailableError:
        # The error itself names the server, and anyone may ask here.
        raise UnavailableError(f"the {part} does not answer") from None
    return {"status": "ok"}
