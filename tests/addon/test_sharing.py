import threading
from itertools import pairwise

from tests.support.servers import wait_until
from tests.support.web import Reply, tree


def test_three_workers_are_one_polite_client_and_all_exit(redis_shop, serve):
    pages, all_there = tree(22), threading.Event()
    site = serve(pages | {"/": lambda hit: all_there.wait(120) and pages["/"]})
    site.pages["/p/3"] = lambda hit: (
        Reply("busy", 429, {"Retry-After": 2}) if hit.count == 1 else pages["/p/3"]
    )
    settings = {"DOWNLOAD_DELAY": 0.4, "CONCURRENT_REQUESTS_PER_DOMAIN": 1, "ROBOTSTXT_OBEY": True}
    workers = [redis_shop.spider("crawling", site.url(), LEASE_SECONDS=30, **settings) for _ in range(3)]
    wait_until(lambda: all("The frontier is at" in worker.stderr for worker in workers))
    all_there.set()
    for worker in workers:
        worker.wait()
    assert site.fetched == dict.fromkeys(pages, 1) | {"/p/3": 2}
    assert sorted(item["path"] for item in redis_shop.items) == sorted(pages)
    assert len({item["worker"] for item in redis_shop.items}) > 1
    for before, after in pairwise(site.log):
        assert after.at >= before.ended
        assert after.at - before.at >= (2 if before.status == 429 else 0.3)


def test_a_finished_run_is_forgotten_unless_it_is_to_persist(embedded_shop, serve):
    site = serve(tree(6))
    for persist, fetched in ((False, 6), (True, 6), (True, 1)):
        site.forget()
        embedded_shop.spider("crawling", site.url(), SCHEDULER_PERSIST=persist, FRONTIER_HIGH_WATER=1).wait()
        assert site.fetched.total() == fetched


def test_trying_a_callback_does_not_touch_the_frontier(embedded_shop, serve):
    site = serve(tree(6))
    trial = embedded_shop.start("parse", "--spider", "closures", site.url(), module="scrapy").wait()
    assert "'path': '/'" in trial.stdout
    assert not (embedded_shop.folder / "crawl-data").exists()
