"""The contract suites and a whole crawl, on Redis Cluster and through mongos, with TLS and passwords."""

import json
import threading
from contextlib import ExitStack, closing

import pytest
import redis
from pymongo import MongoClient

from crawler.config.settings import Config
from crawler.errors import CrawlerError
from crawler.frontier.redis.frontier import RedisFrontier
from crawler.store.mongo import MongoStore
from crawler.store.schema import TABLES
from tests.addon.conftest import Shop
from tests.frontier.test_contract import *  # noqa: F403
from tests.store.test_contract import *  # noqa: F403
from tests.support.cluster import SPELLINGS
from tests.support.project import Project
from tests.support.servers import wait_until
from tests.support.web import tree

pytestmark = pytest.mark.timeout(600)


@pytest.fixture
def frontier(cluster_settings):
    with closing(RedisFrontier(Config(cluster_settings))) as opened:
        yield opened


@pytest.fixture
def open_store(sharded_uri):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(MongoStore(sharded_uri)))


@pytest.fixture
def store(open_store):
    return open_store()


def has_no_password(text):
    return not any(spelling in text for spelling in SPELLINGS)


def test_workers_finish_a_crawl_though_a_node_is_killed(
    cluster_settings, nodes, sharded_uri, serve, tmp_path
):
    pages, restarted = tree(6), threading.Event()
    held = {"/p/2": lambda hit: restarted.wait(120) and pages["/p/2"]}
    sites = [serve(pages | held) for _ in range(8)]
    settings = cluster_settings | {"MONGO_URI": sharded_uri, "LEASE_SECONDS": 5, "PARSE_PROCESSES": 1}
    with closing(Project(tmp_path, **settings)) as project:
        first = project.start_crawl(*(site.url() for site in sites[1:]), timeout=120)
        wait_until(lambda: sites[1].fetched, 120)
        second = project.start_crawl()
        with redis.RedisCluster.from_url(nodes[0].url) as client:
            client.lpush("site:start_urls", sites[0].url())
        wait_until(lambda: sites[0].fetched and len(project.status()["workers"]) == 2)
        assert all(node.ask("KEYS", "siftnet:{sn*}:run:*") for node in nodes)
        status = project.run("status", "--json").stdout

        # The node in the URL, so that the workers must find the cluster again without it.
        nodes[0].kill()
        wait_until(lambda: "Waiting: cannot use Redis" in first.stderr)
        nodes[0].start()
        restarted.set()
        first.wait(), second.wait()

        urls = sorted(record["url"] for record in project.records())
        assert urls == sorted(site.url(path) for site in sites for path in pages)
        assert has_no_password(status + first.stdout + first.stderr + second.stdout + second.stderr)
    with MongoClient(sharded_uri) as client:
        database = client.get_default_database()
        shards = database.pages.aggregate([{"$collStats": {"count": {}}}])
        assert [shard["count"] > 0 for shard in shards] == [True, True]
        rows = [row for table in TABLES for row in database[table.name].find()]
        assert has_no_password(json.dumps(rows, default=repr))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("w0rd", "w0rd-wrong", "password|Authentication"),
        ("ca.pem", "server.pem", "certificate verify failed"),
    ],
    ids=["wrong password", "unknown authority"],
)
def test_a_refused_connection_names_its_cause_and_no_password(cluster_settings, sharded_uri, old, new, cause):
    config = Config(cluster_settings | {"REDIS_URL": cluster_settings["REDIS_URL"].replace(old, new)})
    uri = sharded_uri.replace(old, new) + "&serverSelectionTimeoutMS=1500"
    for connect in (lambda: RedisFrontier(config), lambda: MongoStore(uri)):
        with pytest.raises(CrawlerError, match=cause) as raised:
            connect()
        assert has_no_password(str(raised.value))


def test_a_password_that_is_not_escaped_is_not_shown(cluster_settings, sharded_uri):
    url, uri = (text.replace("%2F", "/") for text in (cluster_settings["REDIS_URL"], sharded_uri))
    for connect in (
        lambda: RedisFrontier(Config(cluster_settings | {"REDIS_URL": url})),
        lambda: MongoStore(uri),
    ):
        with pytest.raises(CrawlerError, match=r"^bad ") as raised:
            connect()
        assert has_no_password(str(raised.value))


def test_a_cluster_node_without_the_setting_says_so(nodes):
    with pytest.raises(CrawlerError, match="set REDIS_CLUSTER=true"):
        RedisFrontier(Config({"REDIS_URL": nodes[0].url}))


def test_a_redis_spider_runs_on_the_cluster_under_the_add_on(cluster_settings, nodes, serve, tmp_path):
    site = serve(tree(10))
    with redis.RedisCluster.from_url(nodes[0].url) as client:
        client.lpush("site:start_urls", site.url())
    with closing(Shop(tmp_path, **cluster_settings)) as shop:
        worker = shop.spider(
            "listening", REDIS_START_URLS_KEY="site:start_urls", MAX_IDLE_TIME_BEFORE_CLOSE=1
        )
        assert has_no_password(worker.wait().stderr)
        assert shop.paths == site.pages.keys()
