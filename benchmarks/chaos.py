"""A seeded chaos run: workers on real Redis and MongoDB servers, while faults strike at random.

    python -m benchmarks.chaos --pages 20000 --faults 50 --seed 1

Every page is linked from exactly one other, so one lost link shows as a lost subtree. The spider is a subclass
with a callback and a pipeline, and every one of their items has to arrive too.
"""

import argparse
import json
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import psutil
import redis

from tests.support.own_spider import expected_in_ledger, with_stock, write_project
from tests.support.project import Project
from tests.support.servers import MongoServer, RedisServer, wait_until
from tests.support.web import Reply, Site, page, tree

HOSTS = 10
LEASE_SECONDS = 3


class Chaos:
    """One method for each kind of fault."""

    def __init__(
        self, project: Project, frontier: RedisServer, store: MongoServer, chance: random.Random
    ) -> None:
        self.project, self.frontier, self.store, self.chance = project, frontier, store, chance
        self.workers: list[Any] = []

    def _pause(self, most: float = 2.0) -> None:
        time.sleep(self.chance.uniform(0.1, most))

    def _replace(self, number: signal.Signals) -> None:
        position = self.chance.randrange(len(self.workers))
        self.workers[position].send(number)
        self.workers[position].process.wait()
        self.workers[position] = self.project.start_crawl(spider="shop")
        wait_until(lambda: "Joining" in self.workers[position].stderr, 120)

    def kill_worker(self) -> None:
        self._replace(signal.SIGKILL)

    def interrupt_worker(self) -> None:
        self._replace(signal.SIGINT)

    def freeze_worker(self) -> None:
        worker = self.chance.choice(self.workers)
        worker.send(signal.SIGSTOP)
        time.sleep(LEASE_SECONDS)
        self._pause()
        worker.send(signal.SIGCONT)

    def kill_parsers(self) -> None:
        for parser in psutil.Process(self.chance.choice(self.workers).process.pid).children():
            with suppress(psutil.NoSuchProcess):
                parser.kill()

    def redis_back_empty(self) -> None:
        self.frontier.kill()
        (self.frontier.folder / "dump.rdb").unlink(missing_ok=True)
        self._pause()
        self.frontier.start()

    def redis_back_stale(self) -> None:
        redis.Redis.from_url(self.frontier.url).save()
        self._pause()
        self.frontier.kill()
        self.frontier.start()

    def redis_at_maxmemory(self) -> None:
        client = redis.Redis.from_url(self.frontier.url)
        client.config_set("maxmemory", 1)
        self._pause(4)
        client.config_set("maxmemory", 0)

    def kill_mongodb(self) -> None:
        self.store.kill()
        self._pause()
        self.store.start()


def run_chaos(folder: Path, pages: int, faults: int, seed: int, workers: int) -> dict[str, Any]:
    chance = random.Random(seed)
    kinds = [name for name in vars(Chaos) if not name.startswith("_")]
    plan = [kind for _ in range(faults) for kind in chance.sample(kinds, len(kinds))][:faults]
    with ExitStack() as stack:
        frontier = stack.enter_context(RedisServer(folder / "redis"))
        store = stack.enter_context(MongoServer(folder / "mongo"))
        project = Project(folder, REDIS_URL=frontier.url, MONGO_URI=store.url, LEASE_SECONDS=LEASE_SECONDS)
        project.settings["HOST_PATIENCE_SECONDS"] = 3600
        write_project(project)
        sites = [Site(with_stock(tree(pages // HOSTS))) for _ in range(HOSTS)]
        # This host holds the run open until the last fault has struck.
        latch = Site({"/": Reply(status=503)})
        for closable in (project, latch, *sites):
            stack.callback(closable.close)

        def fetched() -> int:
            return sum(not path.startswith("/api/") for site in sites for path in site.fetched)

        chaos = Chaos(project, frontier, store, chance)
        delay = 0.05 if pages > 5000 else 0.25
        chaos.workers = [
            project.start_crawl(
                latch.url(), *(site.url() for site in sites), spider="shop", shelf="top", delay=delay
            )
        ]
        chaos.workers += [project.start_crawl(spider="shop") for _ in range(workers - 1)]
        wait_until(lambda: all("Joining" in worker.stderr for worker in chaos.workers[1:]), 120)
        with_pages_left = 0
        for number, kind in enumerate(plan, 1):
            wait_until(lambda: fetched() >= 0.8 * pages * number / (faults + 1), 600)  # noqa: B023
            with_pages_left += fetched() < pages
            getattr(chaos, kind)()
        latch.pages["/"] = page("Latch")
        statuses = [worker.process.wait(1200) for worker in chaos.workers]

        stored = Counter(record["url"] for record in project.open().pages())
        expected = {site.url(path) for site in (latch, *sites) for path in site.pages if path != "/api/*"}
        items = {item["url"] for item in project.read_jsonl("ledger.jsonl") if item["shelf"] == "top"}
        return {
            "pages": len(expected),
            "faults": len(plan),
            "faults_with_pages_left": with_pages_left,
            "kinds": dict(Counter(plan)),
            "lost": len(expected - stored.keys()),
            "lost_because": [project.why(url) for url in sorted(expected - stored.keys())[:10]],
            "items_lost": sum(len(expected_in_ledger(site) - items) for site in sites),
            "stored_twice": stored.total() - len(stored),
            "fetched_again": sum(site.fetched.total() - len(site.fetched) for site in sites),
            "exit_statuses": statuses,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("pages", 20_000), ("faults", 50), ("seed", 1), ("workers", 3)):
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as folder:
        result = run_chaos(Path(folder), **vars(parser.parse_args()))
    print(json.dumps(result, indent=2))
    sys.exit(
        bool(result["lost"] or result["items_lost"] or result["stored_twice"] or any(result["exit_statuses"]))
    )


if __name__ == "__main__":
    main()
