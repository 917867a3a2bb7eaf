"""Crawls on Redis and MongoDB servers as they are really set up: with limits, rights and replicas."""

import time
from contextlib import ExitStack, suppress
from itertools import pairwise

import pytest
import redis
from pymongo import MongoClient
from pymongo.errors import PyMongoError

from tests.support.cluster import documented_acl
from tests.support.servers import MongoServer, RedisServer, wait_until
from tests.support.web import tree

SIZE = 60


@pytest.fixture
def site(serve):
    return serve(tree(SIZE))


def under_way(project, site, delay=0.05, requests=15):
    worker = project.start_crawl(site.url(), delay=delay)
    wait_until(lambda: len(site.log) > requests or not worker.is_running)
    return worker


def assert_complete(project, site, worker):
    assert f"{SIZE} pages stored" in worker.wait(seconds=90).stderr.splitlines()[-1]
    assert set(project.pages()) == set(site.pages)


def test_a_worker_stops_before_an_evicted_turn_makes_it_impolite(embedded, site, tmp_path):
    with RedisServer(
        tmp_path / "redis", "--maxmemory", "50mb", "--maxmemory-policy", "volatile-lru"
    ) as server:
        embedded.settings["REDIS_URL"] = server.url
        worker = under_way(embedded, site, delay=0.5, requests=2)
        assert worker.is_running and "volatile-lru" in worker.stderr
        redis.Redis.from_url(server.url).config_set("maxmemory", 1)
        last_words = worker.wait(1, seconds=60).stderr.splitlines()[-1]
    assert "has evicted" in last_words and "noeviction" in last_words
    assert min(later.at - earlier.at for earlier, later in pairwise(site.log)) > 0.4


def test_the_documented_acl_is_enough_and_a_right_taken_away_ends_the_worker(embedded, site, serve, tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        admin = redis.Redis.from_url(server.url)
        admin.execute_command("ACL", "SETUSER", *documented_acl("secret"))
        embedded.settings["REDIS_URL"] = f"redis://siftnet:secret@127.0.0.1:{server.port}/2"
        redis.Redis.from_url(f"{server.url}/2").rpush("site:start_urls", site.url("/unlinked"))
        assert_complete(embedded, site, embedded.start_crawl(site.url()))
        assert site.fetched["/unlinked"] and embedded.status()["state"] == "finished"
        assert [entry for entry in admin.acl_log() if "client|" not in entry["object"]] == []

        worker = under_way(embedded, serve(tree(SIZE)), delay=0.3, requests=2)
        admin.execute_command("ACL", "SETUSER", "siftnet", "-@scripting")
        assert "docs/cluster.md" in worker.wait(1, seconds=60).stderr.splitlines()[-1]
    assert "Waiting" not in worker.stderr


def test_a_redis_replica_that_lagged_is_promoted(embedded, site, tmp_path):
    with ExitStack() as stack:
        primary = stack.enter_context(RedisServer(tmp_path / "one", "--repl-diskless-sync-delay", 0))
        replica = stack.enter_context(RedisServer(tmp_path / "two", "--replicaof", "127.0.0.1", primary.port))
        client = redis.Redis.from_url(replica.url)
        wait_until(lambda: client.info("replication")["master_link_status"] == "up")
        embedded.settings |= {"REDIS_URL": primary.url, "LEASE_SECONDS": 3}
        worker = under_way(embedded, site, requests=8)
        client.replicaof("no", "one")
        wait_until(lambda: len(site.log) > 25)
        primary.kill()
        wait_until(lambda: "Waiting: cannot use Redis" in worker.stderr)
        # As with a hosted server, the address now leads to the promoted replica.
        client.config_set("port", primary.port)
        assert_complete(embedded, site, worker)
    assert "rebuilding it from the store" in worker.stderr


def test_a_mongodb_fail_over_takes_back_no_page(embedded, site, tmp_path):
    """With an arbiter the server's default is w=1, so the pages that only the old primary had would be lost."""
    with ExitStack() as stack:
        flags = ("--replSet", "set", "--setParameter", "enableTestCommands=1")
        servers = [stack.enter_context(MongoServer(tmp_path / name, *flags)) for name in "abc"]
        first, second, _ = (stack.enter_context(MongoClient(s.url, directConnection=True)) for s in servers)
        hosts = [f"127.0.0.1:{server.port}" for server in servers]
        members = [{"_id": n, "host": host, "arbiterOnly": n == 2} for n, host in enumerate(hosts)]
        timing = {"electionTimeoutMillis": 3000, "heartbeatIntervalMillis": 300, "catchUpTimeoutMillis": 0}
        first.admin.command("replSetInitiate", {"_id": "set", "members": members, "settings": timing})

        def is_primary(client):
            with suppress(PyMongoError):
                client.admin.command("replSetStepUp")
            return client.admin.command("hello")["isWritablePrimary"]

        wait_until(lambda: second.admin.command("hello")["secondary"] and is_primary(first))
        embedded.settings["MONGO_URI"] = f"mongodb://{hosts[0]},{hosts[1]}/siftnet?replicaSet=set"
        worker = under_way(embedded, site)
        second.admin.command("configureFailPoint", "stopReplProducer", mode="alwaysOn")
        asked = len(site.log)
        wait_until(lambda: len(site.log) > asked + 20 or stalled(site))
        servers[0].kill()
        second.admin.command("configureFailPoint", "stopReplProducer", mode="off")
        wait_until(lambda: is_primary(second))
        # It undoes what only it had, and makes the majority whole again.
        servers[0].start()
        assert_complete(embedded, site, worker)


def stalled(site):
    return time.monotonic() - site.log[-1].at > 1
