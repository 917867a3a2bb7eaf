"""Stores the fixture site's crawls in the present format: python -m tests.formats.make

Run it once for each new format. The folder of a released format is never made again.
"""

import signal
import sys
import tempfile
import threading
from contextlib import closing

from crawler.store.schema import FORMAT
from tests.formats import archives, pages
from tests.formats.pages import ORIGIN, SLOW
from tests.support.project import Project
from tests.support.servers import MongoServer, RedisServer, wait_until


def _interrupt_a_run(project, site):
    """Its seed is stored, and the rest is queued."""
    over = threading.Event()
    site.pages |= dict.fromkeys(SLOW[1:], lambda hit: over.wait(120) and None)
    worker = project.start_crawl(ORIGIN + SLOW[0], crawl="interrupted", scope="path", host_concurrency=1)
    wait_until(lambda: SLOW[1] in site.fetched, 120)
    worker.send(signal.SIGINT)
    worker.wait(expect=130)
    over.set()


def make(project, folder):
    (project.folder / "lamps.toml").write_text(pages.LAMPS)
    project.run("template", "add", "lamps.toml")
    with closing(pages.serve(1)) as site:
        project.crawl(f"{ORIGIN}/")
        site.pages |= pages.pages_of(2)
        project.crawl(f"{ORIGIN}/")
        _interrupt_a_run(project, site)
    project.run("schedule", "add", f"{ORIGIN}/", "--every", "1d", "--delay", 0)
    project.run("search", "ferry")
    with project.open() as crawl:
        expected = list(crawl.pages())
    archives.save(project, folder, expected)


def main():
    target = archives.FOLDER / str(FORMAT)
    if target.exists():
        sys.exit(f"{target} exists. If its format has been released it must stay; else delete it first.")
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(f"{folder}/redis") as redis,
        MongoServer(f"{folder}/mongo") as mongo,
    ):
        for name, settings in {
            "embedded": {},
            "servers": {"REDIS_URL": redis.url, "MONGO_URI": f"{mongo.url}/siftnet"},
        }.items():
            with closing(Project(f"{folder}/{name}", **settings)) as project:
                make(project, target)


if __name__ == "__main__":
    main()
