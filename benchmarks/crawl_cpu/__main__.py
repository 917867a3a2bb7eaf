"""Crawls Debian's postgresql-doc-15 and debian-handbook on loopback with each stack in turn.

    python -m benchmarks.crawl_cpu --rounds 3

CPU is user plus system time of the crawler and all its child processes, start-up included. The servers' is not counted.
Crawlee joins in where it is installed (pip install 'crawlee[parsel]').
"""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from benchmarks.crawl_cpu.stages import shares
from crawler.compiled import BUILT
from crawler.html import strings
from tests.support.servers import MongoServer, RedisServer
from tests.support.web import Reply, Site

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
HANDBOOK = Path("/usr/share/doc/debian-handbook/html")
FOLDERS = {"postgresql": MANUAL} | {
    name: HANDBOOK / name for name in ("en-US", "zh-CN", "de-DE", "ru-RU", "ja-JP")
}
ROOT = Path(__file__).resolve().parents[2]


def manuals():
    if not (MANUAL.is_dir() and HANDBOOK.is_dir()):
        sys.exit("Install the pages first: apt-get install postgresql-doc-15 debian-handbook")
    return {
        f"/{name}/{path.name}": Reply(path.read_bytes(), content_type="text/html")
        for name, folder in FOLDERS.items()
        for path in folder.glob("*.html")
    }


def measure(command, environment):
    """CPU seconds, those of them in child processes, and wall seconds."""
    began = time.monotonic()
    process = subprocess.Popen(
        [sys.executable, "-m", *command], cwd=ROOT, env=environment, stderr=subprocess.PIPE
    )
    output = process.stderr.read().decode()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    times = psutil.Process(process.pid).cpu_times()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[:2]} failed:\n{output[-2000:]}")
    return (
        usage.ru_utime + usage.ru_stime,
        times.children_user + times.children_system,
        time.monotonic() - began,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", help="the stacks to run")
    arguments = parser.parse_args()
    # Every stack starts as it does once installed, from byte code.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    site = Site(manuals())
    seeds = [site.url(f"/{name}/index.html") for name in FOLDERS]
    peer = "benchmarks.crawl_cpu.peers"
    stacks = {
        "stock": [peer, "stock", *seeds],
        "siftnet": [
            "scrapy",
            "crawl",
            "site",
            "-a",
            f"seeds={' '.join(seeds)}",
            "-a",
            "delay=0",
            "-a",
            "host_concurrency=8",
        ],
        "floor": [peer, "floor", *map(site.url, site.pages)],
    }
    if importlib.util.find_spec("crawlee"):
        stacks["crawlee"] = [peer, "crawlee", *seeds]
    if BUILT not in strings.__file__:
        print("Siftnet is not compiled here: see python hatch_build.py\n")
    results, in_parsers = defaultdict(list), []
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(f"{folder}/r") as redis,
        MongoServer(f"{folder}/m") as mongo,
    ):
        for number, name in enumerate((arguments.only or list(stacks)) * arguments.rounds):
            site.forget()
            servers = {"REDIS_URL": f"{redis.url}/{number}", "MONGO_URI": f"{mongo.url}/run{number}"}
            cpu, children, wall = measure(stacks[name], environment | servers)
            pages = {hit.path: hit.sent for hit in site.log if hit.status == 200}
            in_parsers += [children / cpu] * (name == "siftnet")
            results[name].append(
                (len(pages), 1000 * cpu / len(pages), len(pages) / wall, sum(pages.values()) / wall * 3.6e-6)
            )

    medians = {
        name: [statistics.median(column) for column in zip(*rows, strict=True)]
        for name, rows in results.items()
    }
    print(
        "| stack | pages | CPU ms a page | against stock | pages a second | GB an hour |\n"
        + "| --- " * 6
        + "|"
    )
    for name, (pages, cpu, rate, volume) in medians.items():
        ratio = f"{cpu / medians['stock'][1]:.2f}" if "stock" in medians else ""
        print(f"| {name} | {pages:.0f} | {cpu:.1f} | {ratio} | {rate:.0f} | {volume:.1f} |")
    for name, rows in results.items():
        print(f"{name}, CPU ms a page in each round:", *(f"{row[1]:.1f}" for row in rows), file=sys.stderr)
    if in_parsers:
        parsers = statistics.median(in_parsers)
        print("\n| Siftnet's CPU | share |\n| --- | --- |")
        print(f"| the worker's own process: start-up, download, frontier and store | {1 - parsers:.0%} |")
        for stage, share in shares(
            {site.url(path): reply.body for path, reply in site.pages.items()}
        ).items():
            print(f"| parser: {stage} | {share * parsers:.0%} |")


main()
