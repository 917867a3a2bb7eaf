"""Real workers and servers are killed. Every page must end up in the feed."""

import signal
import threading
import time

import pytest
import redis

from tests.support.servers import RedisServer, free_port, wait_until
from tests.support.web import Reply, tree

PAGES = tree(40)
LAST = "/p/39"


@pytest.fixture
def site(serve):
    """Its last page is held back until `release` is set, so no crawl can end before its fault."""
    release = threading.Event()
    site = serve(PAGES | {LAST: lambda hit: release.wait(120) and PAGES[LAST]})
    site.release = release.set
    yield site
    release.set()


def kill_and_finish(shop, site, start):
    worker = start()
    wait_until(lambda: len(shop.items) >= 8)
    worker.kill()
    site.release()
    start().wait()
    assert shop.paths == PAGES.keys()


def test_a_crawl_spider_loses_nothing_to_a_kill_and_keeps_its_session(embedded_shop, site):
    site.pages["/"] = Reply(PAGES["/"], headers={"Set-Cookie": "session=abc"})
    kill_and_finish(embedded_shop, site, lambda: embedded_shop.spider("crawling", site.url()))
    assert {hit.headers["Cookie"] for hit in site.log if hit.path != "/"} == {"session=abc"}
    assert site.fetched.total() < 2 * len(PAGES)


def test_requests_that_stay_in_a_worker_come_back_with_their_parent(embedded_shop, site):
    kill_and_finish(embedded_shop, site, lambda: embedded_shop.spider("closures", site.url()))


def test_a_redis_crawl_spider_loses_nothing_to_a_kill(redis_shop, redis_url, site):
    redis.from_url(redis_url).sadd("shop:seeds", site.url())
    settings = {"MAX_IDLE_TIME_BEFORE_CLOSE": 1, "REDIS_START_URLS_AS_SET": True}
    kill_and_finish(redis_shop, site, lambda: redis_shop.spider("listening_crawler", **settings))


def test_a_redis_spider_loses_no_start_url_that_it_had_read(redis_shop, redis_url, site):
    server = redis.from_url(redis_url)
    site.pages |= {"/fatal": "fatal", "/late": "late"}
    server.rpush("listening:start_urls", site.url(), "no URL", site.url("/fatal"))
    redis_shop.spider("listening").wait(-signal.SIGKILL)
    worker = redis_shop.spider("listening")
    wait_until(lambda: len(redis_shop.items) >= 8)
    worker.kill()
    site.release()
    worker = redis_shop.spider("listening")
    wait_until(lambda: redis_shop.paths == {*PAGES, "/fatal"})
    server.lpush("listening:start_urls", f'{{"url": "{site.url("/late")}"}}')
    wait_until(lambda: "/late" in redis_shop.paths and not server.exists("listening:start_urls"))
    worker.send(signal.SIGTERM)
    worker.wait()


def test_a_crawl_outlives_redis_going_back_in_time_filling_up_and_coming_back_empty(
    open_shop, site, tmp_path
):
    with RedisServer(tmp_path) as server, open_shop(REDIS_URL=server.url) as shop:
        client, saved = redis.from_url(server.url), threading.Event()
        site.pages["/p/1"] = lambda hit: saved.wait(120) and PAGES["/p/1"]
        worker = shop.spider("crawling", site.url())
        # The root is settled just after its links are offered, and long before a grandchild's item is out.
        wait_until(lambda: site.counts["/p/1"] and "/p/9" in shop.paths)
        time.sleep(1)  # Settling waits up to 0.3 s for a batch.
        client.save()
        client.config_set("maxmemory", 1)
        saved.set()
        wait_until(lambda: "maxmemory" in worker.stderr)
        client.config_set("maxmemory", 0)
        wait_until(lambda: len(shop.paths) == len(PAGES) - 1)

        server.kill()
        (shop.folder / "items.jsonl").write_text("")
        server.start()
        wait_until(lambda: {"/p/1", "/p/5", "/p/21"} <= shop.paths)
        assert "has restarted" in worker.stderr
        assert site.counts["/"] == 1

        server.kill()
        (tmp_path / "dump.rdb").unlink()
        (shop.folder / "items.jsonl").write_text("")
        server.start()
        site.release()
        worker.wait()
        assert "came back empty" in worker.stderr
        assert shop.paths == PAGES.keys()


def test_a_redis_spider_whose_start_urls_are_gone_does_not_exit_as_finished(redis_shop, redis_url, site):
    server = redis.from_url(redis_url)
    server.lpush("listening:start_urls", site.url())
    worker = redis_shop.spider("listening", MAX_IDLE_TIME_BEFORE_CLOSE=1)
    wait_until(lambda: site.counts[LAST])
    server.flushdb()
    site.release()
    assert "push them again" in worker.wait(1).stderr


def test_an_outage_beyond_the_patience_exits_with_one(open_shop, site, tmp_path):
    with RedisServer(tmp_path) as server, open_shop(REDIS_URL=server.url) as shop:
        worker = shop.spider("crawling", site.url(), OUTAGE_SECONDS=1)
        wait_until(lambda: shop.items)
        server.kill()
        site.release()
        assert "The run is not finished" in worker.wait(1).stderr


def test_a_redis_that_is_not_there_is_one_line_without_the_password(embedded_shop):
    url = f"redis://:s3cret@127.0.0.1:{free_port()}"
    log = embedded_shop.spider("listening", REDIS_URL=url).wait(1).stderr
    assert "Error: cannot use Redis" in log
    assert "s3cret" not in log


def test_a_host_that_asks_for_hours_leaves_its_requests_queued(embedded_shop, serve):
    site = serve({"/": Reply("later", 429, {"Retry-After": 7200})})
    log = embedded_shop.spider("crawling", site.url(), HOST_PATIENCE_SECONDS=0.5).wait(1).stderr
    assert "asks for a wait of 7200 s" in log
    assert site.fetched == {"/": 1}
