"""What revisits gain and cost.

python -m benchmarks.revisits freshness       # `due` against a uniform revisit, simulated
python -m benchmarks.revisits cpu [--servers] # a second run of an unchanged site against the first
"""

import argparse
import math
import random
import resource
import tempfile
from bisect import bisect_right
from contextlib import ExitStack, closing
from itertools import pairwise
from pathlib import Path

from crawler.policy.revisits import Listed, after_check, has_lapsed
from tests.support.project import Project
from tests.support.servers import MongoServer, RedisServer
from tests.support.web import Reply, Site

HOUR, DAY = 3600, 86_400
SITES = {
    "news": {2 * HOUR: 0.02, DAY: 0.08, 7 * DAY: 0.1, 1000 * DAY: 0.8},
    "shop": {DAY: 0.2, 7 * DAY: 0.3, 30 * DAY: 0.3, 365 * DAY: 0.2},
    "even": {6 * HOUR: 0.2, 2 * DAY: 0.2, 10 * DAY: 0.2, 60 * DAY: 0.2, 365 * DAY: 0.2},
}
"""For each mean time between changes, its share of the pages."""
MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")


def change_times(chance, mean, end):
    times = [chance.expovariate(1 / mean)]
    while times[-1] < end:
        times.append(times[-1] + chance.expovariate(1 / mean))
    return times


def stale_seconds(changes, fetches, end):
    return sum(max(until - changes[bisect_right(changes, at)], 0) for at, until in pairwise([*fetches, end]))


def fetches_when_due(changes, runs, first, dated):
    watch, listed, fetches, known = after_check(None, 0, 0, False, first), None, [0], 0
    for run, now in enumerate(runs, 1):
        made = bisect_right(changes, now)
        if dated and made > known and (listed is None or listed.run <= watch.run):
            listed = Listed("1970-01-01", run, moved=True)
        if has_lapsed(watch, first, now, listed):
            watch, known = after_check(watch, run, now, made > known, first), made
            fetches.append(now)
    return fetches


def freshness(mix, *, step, dated=False, pages=1000, days=180, first=DAY):
    """Returns the fetches a page and day, and the share of the time that copies are stale: due, then uniform."""
    chance, end = random.Random(3), days * DAY
    runs = range(step, end, step)
    site = [
        change_times(chance, mean, end) for mean in chance.choices(list(mix), list(mix.values()), k=pages)
    ]
    due = [fetches_when_due(changes, runs, first, dated) for changes in site]
    spent = sum(len(fetches) - 1 for fetches in due)
    # The same number of fetches, dealt out to the pages in turn at the same runs.
    uniform = [[0] for _ in site]
    for turn in range(spent):
        uniform[turn % pages].append(runs[math.floor(turn * len(runs) / spent)])
    stale = [sum(map(stale_seconds, site, plan, [end] * pages)) / pages / end for plan in (due, uniform)]
    return spent / pages / days, *stale


def show_freshness():
    print("site  runs every  sitemap dates  fetches a page and day  fresh: due  uniform  less stale time")
    for name, mix in SITES.items():
        for step, dated in ((3 * HOUR, False), (DAY, False), (3 * HOUR, True)):
            rate, due, uniform = freshness(mix, step=step, dated=dated)
            print(
                f"{name}  {step // HOUR:8} h  {'yes' if dated else 'no':13}  {rate:22.2f}  {1 - due:10.3f}  "
                f"{1 - uniform:7.3f}  {1 - due / uniform:15.0%}"
            )


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def show_cpu(folder, copies, servers, flags):
    files = {path.name: path.read_bytes() for path in folder.glob("*.html")}

    def reply(hit):
        if (body := files.get(hit.path.rpartition("/")[2])) is None:
            return None
        if not validators:
            return Reply(body)
        return Reply(status=304) if hit.headers["If-None-Match"] else Reply(body, headers={"ETag": '"1"'})

    with ExitStack() as stack:
        scratch, settings = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if servers:
            for name, server in (("REDIS_URL", RedisServer), ("MONGO_URI", MongoServer)):
                (scratch / name).mkdir()
                settings[name] = stack.enter_context(server(scratch / name)).url
        site = stack.enter_context(closing(Site({"/*": reply})))
        project = stack.enter_context(closing(Project(scratch / "project", **settings)))
        seeds = [site.url(f"/{copy}/index.html") for copy in range(copies)]
        for validators in (True, False):
            spent = []
            for _ in range(2):
                before = children_cpu()
                project.crawl(*seeds, crawl=validators, host_concurrency=16, flags=flags)
                spent.append(children_cpu() - before)
            print(
                f"{len(project.records(str(validators)))} pages {'with' if validators else 'without'} validators: "
                f"{spent[0]:.1f} s of CPU, then {spent[1]:.1f} s, which is {spent[1] / spent[0]:.2f}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("freshness", "cpu"))
    parser.add_argument("--folder", type=Path, default=MANUAL, help="HTML files, with an index.html")
    parser.add_argument("--copies", type=int, default=1, help="how often the site holds the folder")
    parser.add_argument(
        "--servers", action="store_true", help="on Redis and MongoDB, whose own CPU is not counted"
    )
    parser.add_argument("--feed", action="store_true", help="write a Scrapy feed too")
    arguments = parser.parse_args()
    if arguments.what == "freshness":
        show_freshness()
    else:
        show_cpu(arguments.folder, arguments.copies, arguments.servers, ["-O", "feed.jsonl"] * arguments.feed)


if __name__ == "__main__":
    main()
