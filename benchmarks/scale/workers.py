"""Adds workers to one run on Redis and MongoDB, over the synthetic web with 100 ms of latency."""

import os
import signal
import time

from benchmarks.scale.measuring import cpu_seconds, fresh_project, print_table
from benchmarks.scale.web import HOSTS, Web
from tests.support.servers import wait_until

_COUNTS = (1, 2, 4)


def _measure(web, workers, servers, seconds):
    """Pages a second, and the cores that the workers and the rest keep busy."""

    def read():
        return time.monotonic(), web.served, cpu_seconds(*workers), cpu_seconds(web, *servers.values())

    before = read()
    time.sleep(seconds)
    elapsed, *changes = (after - first for after, first in zip(read(), before, strict=True))
    return [change / elapsed for change in changes]


def _row(concurrency, count, measured, alone):
    rate, cores, other_cores = measured
    return {
        "requests in flight a worker": concurrency,
        "workers": count,
        "pages a second": f"{rate:.0f}",
        "of linear": f"{rate / (count * alone):.0%}",
        "cores: workers": f"{cores:.2f}",
        "cores: servers and web": f"{other_cores:.2f}",
    }


def _wait_for_work(project, count):
    """Until each worker has stored enough pages to have its parsers started."""

    def all_at_work():
        time.sleep(0.5)
        return sum(worker["done"] >= 50 for worker in project.status()["workers"]) == count

    wait_until(all_at_work, 120, "the workers' start")


def _stop(workers):
    for worker in workers:
        worker.send(signal.SIGINT)
    for worker in workers:
        worker.wait(expect=130)


def run(concurrencies, seconds):
    with Web(10_000_000, latency=0.1) as web, fresh_project(on_servers=True) as (project, servers):
        first = project.start_crawl(web.write_seeds(project.folder / "seeds.txt"), delay=0.5)
        # By then every host's robots.txt is known, and every host has a queue.
        wait_until(lambda: web.served >= 2 * HOSTS, 300, "the warm-up")
        measured = _measure(web, [first], servers, seconds)
        rows = [_row("default", 1, measured, measured[0])]
        _stop([first])
        for concurrency in concurrencies:
            workers, alone = [], None
            for count in _COUNTS:
                flags = ["-s", f"CONCURRENT_REQUESTS={concurrency}"]
                workers += [project.start_crawl(flags=flags) for _ in range(count - len(workers))]
                _wait_for_work(project, count)
                measured = _measure(web, workers, servers, seconds)
                alone = alone or measured[0]
                rows.append(_row(concurrency, count, measured, alone))
            _stop(workers)
    print(f"On {os.cpu_count()} cores:\n")
    print_table(rows)
