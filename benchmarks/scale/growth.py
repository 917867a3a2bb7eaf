"""Crawls the synthetic web at several sizes with one worker, and exports each crawl."""

import sys
import time
from itertools import pairwise
from typing import NamedTuple

import psutil

from benchmarks.scale.measuring import MB, cpu_seconds, fresh_project, print_table, resident_bytes
from benchmarks.scale.web import Web

_STRETCHES = 5


class Sample(NamedTuple):
    pages: int
    cpu: float
    main_cpu: float
    servers_cpu: float
    memory: int


def _watch(worker, web, servers):
    samples = [Sample(0, 0.0, 0.0, cpu_seconds(*servers), 0)]
    main = psutil.Process(worker.process.pid)
    while worker.is_running:
        # The last readings may lack a parser that is just leaving.
        cpu, main_cpu = max(cpu_seconds(worker), samples[-1].cpu), sum(main.cpu_times()[:2])
        samples.append(Sample(web.served, cpu, main_cpu, cpu_seconds(*servers), resident_bytes(worker)))
        if len(samples) % 60 == 0:
            print(samples[-1], file=sys.stderr)
        time.sleep(1)
    worker.wait()
    return samples


def _peak_of_export(project, name):
    export, peak = project.start("export", "-o", name), 0
    while export.is_running:
        peak = max(peak, resident_bytes(export))
        time.sleep(0.05)
    export.wait()
    return peak


def _by_stretch(samples, pages):
    """The columns that have a figure for each fifth of the crawl. The last includes the end of the run."""
    marks = [
        next(n for n, sample in enumerate(samples) if sample.pages >= pages * stretch / _STRETCHES)
        for stretch in range(_STRETCHES)
    ]
    stretches = [samples[start : end + 1] for start, end in pairwise([*marks, len(samples)])]

    def costs(read):
        return " ".join(
            f"{1000 * (read(s[-1]) - read(s[0])) / max(s[-1].pages - s[0].pages, 1):.1f}" for s in stretches
        )

    return {
        "main process, by fifth": costs(lambda sample: sample.main_cpu),
        "parsers, by fifth": costs(lambda sample: sample.cpu - sample.main_cpu),
        "peak MB, by fifth": " ".join(f"{max(sample.memory for sample in s) / MB:.0f}" for s in stretches),
    }


def _crawl(mode, pages, html_every):
    with Web(pages, html_every=html_every) as web, fresh_project(mode == "servers") as (project, servers):
        worker = project.start_crawl(web.write_seeds(project.folder / "seeds.txt"))
        samples = _watch(worker, web, servers.values())
        if (stored := project.status()["pages"]) != pages:
            print(f"Only {stored} of {pages} pages were stored:\n{worker.stderr[-2000:]}", file=sys.stderr)
        servers_cpu = samples[-1].servers_cpu - samples[0].servers_cpu
        exports = [_peak_of_export(project, name) / MB for name in ("pages.jsonl", "pages.parquet")]
    return {
        "mode": mode,
        "pages": f"{stored:,}",
        "CPU ms a page": f"{1000 * samples[-1].cpu / stored:.1f}",
        **_by_stretch(samples, stored),
        "servers' CPU ms a page": f"{1000 * servers_cpu / stored:.1f}" if servers else "",
        "export's peak MB: JSONL, Parquet": ", ".join(f"{peak:.0f}" for peak in exports),
    }


def run(modes, sizes, html_every):
    print_table([_crawl(mode, pages, html_every) for mode in modes for pages in sizes])
