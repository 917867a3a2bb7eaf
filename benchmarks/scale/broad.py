"""The CPU of the worker's own process for the same number of pages, on one host and on many."""

import os

import psutil

from benchmarks.scale.measuring import fresh_project, print_table
from benchmarks.scale.web import Web


def _milliseconds_a_page(hosts, pages):
    with Web(pages, hosts=hosts) as web, fresh_project(on_servers=True) as (project, _):
        worker = project.start_crawl(web.write_seeds(project.folder / "seeds.txt"), host_concurrency=16)
        # The process is read after its end, and before it is reaped.
        os.waitid(os.P_PID, worker.process.pid, os.WEXITED | os.WNOWAIT)
        seconds = sum(psutil.Process(worker.process.pid).cpu_times()[:2])
        worker.wait()
        return 1000 * seconds / web.served


def run(hosts, pages):
    costs = {count: _milliseconds_a_page(count, pages) for count in (1, hosts)}
    print_table(
        [
            {
                "hosts": count,
                "CPU ms a page": f"{cost:.1f}",
                "against one host": f"{cost / costs[1]:.2f}",
                # Each host is also asked for its robots.txt and its sitemap.
                "CPU ms a request": f"{cost * pages / (pages + 2 * count):.1f}",
            }
            for count, cost in costs.items()
        ]
    )
