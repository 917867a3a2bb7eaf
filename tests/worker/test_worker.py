"""What a long-lived worker and its store must bear."""

import signal
import subprocess
import sys
import time
from contextlib import closing

from crawler.runs.heartbeats import IDLE
from crawler.store.schema import SKIPS, WORKERS
from tests.support.commands import printed_by
from tests.support.own_spider import write_project
from tests.support.servers import wait_until
from tests.support.web import page, prose, tree

DIES_ONCE = """
import os, signal

class Dies:
    def process_item(self, item):
        if len(item["parts"]) > 1 and not os.path.exists("died"):
            open("died", "w").close()
            os.kill(os.getpid(), signal.SIGKILL)
        return item
"""
BREAKS_ONE_CRAWL = """
from crawler.errors import CrawlerError
from crawler.visit.commit import Committer

commit = Committer.commit

def failing(self, results):
    if results[0][0].run.crawl == "broken":
        raise CrawlerError("its row is damaged")
    commit(self, results)

Committer.commit = failing
"""


def test_a_joined_article_reaches_the_feed_though_its_worker_is_killed(embedded, serve):
    def part(number):
        pager = (
            f'<a href="/story_{number + 1}.html">下一页</a>'
            if number == 1
            else '<a href="/story_1.html">上一页</a>'
        )
        return page("A long story", text=prose(number, 12), body=pager)

    site = serve({f"/story_{number}.html": part(number) for number in (1, 2)})
    embedded.settings["LEASE_SECONDS"] = 1
    write_project(embedded, "", DIES_ONCE, 'ITEM_PIPELINES = {"mine.pipelines.Dies": 600}')
    embedded.crawl(site.url("/story_1.html"), flags=["-o", "feed.jsonl"], expect=-signal.SIGKILL)
    embedded.crawl(flags=["-o", "feed.jsonl"])
    assert [len(item["parts"]) for item in embedded.read_jsonl("feed.jsonl")] == [2]


def test_one_crawls_failure_leaves_the_worker_serving_the_others(embedded, serve):
    write_project(embedded, BREAKS_ONE_CRAWL, settings="")
    with closing(embedded.backends()) as backends:
        backends.store.put(WORKERS, [{"_id": " gone", "crawl": IDLE, "at": time.time() - 60}])
    printed_by(
        embedded, "schedule", "add", serve(tree(2)).url(), "--crawl", "broken", "--every", "1d", "--delay", 0
    )
    worker = embedded.start("worker")
    wait_until(lambda: "Cannot serve the crawl 'broken': its row is damaged" in worker.stderr)
    printed_by(
        embedded, "schedule", "add", serve(tree(3)).url(), "--crawl", "sound", "--every", "1d", "--delay", 0
    )
    wait_until(lambda: "3 pages stored" in worker.stderr)
    assert "starting another" not in worker.stderr
    with closing(embedded.backends()) as backends:
        assert not backends.store.get(WORKERS, [" gone"])
    worker.send(signal.SIGTERM)
    worker.wait()


def test_a_run_forgets_the_skipped_links_of_earlier_runs(embedded, serve):
    site = serve({"/": lambda hit: page("Home", f"/ad/{hit.count}")})
    for _ in range(2):
        embedded.crawl(site.url(), deny="/ad/")
    with closing(embedded.backends()) as backends:
        assert [row["url"] for row in backends.store.scan(SKIPS, {"crawl": "default", "run": 2})] == [
            site.url("/ad/2")
        ]
        assert backends.store.count(SKIPS, {}) == 1


def test_two_containers_with_one_host_name_and_process_id_hold_locks_apart():
    code = (
        "import os; os.getpid = lambda: 1; from crawler.runs.heartbeats import worker_id; print(worker_id())"
    )
    assert len({subprocess.check_output([sys.executable, "-c", code]) for _ in range(2)}) == 2
