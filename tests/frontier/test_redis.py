import pytest

from crawler.config.settings import Config
from crawler.errors import UnavailableError
from crawler.frontier.redis.frontier import RedisFrontier, _shard_of
from crawler.frontier.values import Offer, Plan
from crawler.model.entries import Entry
from tests.support.servers import RedisServer


def offers(numbers):
    return [Offer(Entry(f"http://a.test/{number}")) for number in numbers]


def test_the_bloom_filter_grows_and_stays_within_its_error(redis_url):
    frontier, plan = (
        RedisFrontier(Config({"REDIS_URL": redis_url}), first_layer_keys=64),
        Plan("r", error_rate=0.02),
    )
    frontier.seal(plan, frontier.begin(plan))
    admitted = frontier.offer(plan, offers(range(3800)))
    assert 3800 * (1 - 0.02) <= admitted <= 3800
    assert frontier.offer(plan, offers(range(3800))) == 0
    progress = frontier.progress(plan)
    assert (progress.seen, progress.filter_capacity) == (admitted, 64 * 63)


def test_a_dropped_run_leaves_no_keys(redis_url):
    frontier, plan = RedisFrontier(Config({"REDIS_URL": redis_url})), Plan("r", depth_limit=3)
    frontier.seal(plan, frontier.begin(plan))
    # More hosts in one shard than one call deletes.
    hosts = [host for number in range(20_000) if _shard_of(host := f"h{number}.test") == 0 or number < 100]
    frontier.offer(plan, [Offer(Entry(f"http://{host}/")) for host in hosts])
    frontier.drop(plan.run)
    assert frontier.client.redis.keys() == [b"siftnet:note:format"]


def test_a_restart_is_noticed_even_with_the_data_intact(tmp_path):
    with RedisServer(tmp_path, "--appendonly", "yes", "--appendfsync", "always") as server:
        frontier, plan = RedisFrontier(Config({"REDIS_URL": server.url})), Plan("r")
        frontier.seal(plan, frontier.begin(plan))
        frontier.offer(plan, offers([1]))
        server.kill()
        with pytest.raises(UnavailableError):
            frontier.progress(plan)
        server.start()
        assert (frontier.progress(plan).pending, frontier.progress(plan).ready) == (1, False)


def test_scrapy_redis_connection_settings_work(tmp_path):
    with RedisServer(tmp_path, "--requirepass", "s3cret") as server:
        settings = {"REDIS_HOST": "127.0.0.1", "REDIS_PORT": server.port, "REDIS_DB": 3}
        params = {"password": "s3cret", "decode_responses": True}
        frontier = RedisFrontier(Config(settings | {"REDIS_PARAMS": params}))
        frontier.board.put("name", "value")
        assert frontier.board.get("name") == "value"
        assert list(frontier.client.redis.info("keyspace")) == ["db3"]
        with pytest.raises(UnavailableError, match="cannot use Redis") as raised:
            RedisFrontier(Config({"REDIS_URL": f"redis://:wr0ng@127.0.0.1:{server.port}"}))
        assert "wr0ng" not in str(raised.value)


def test_connections_to_a_primary_that_became_a_replica_are_given_up(tmp_path, redis_server):
    with RedisServer(tmp_path) as server:
        frontier = RedisFrontier(Config({"REDIS_URL": server.url}))
        before = frontier.client.redis.client_id()
        frontier.client.redis.replicaof("127.0.0.1", redis_server.port)
        with pytest.raises(UnavailableError, match="replica"):
            frontier.identity()
        assert frontier.client.redis.client_id() != before


def test_a_server_that_evicts_is_refused(tmp_path):
    evicting = RedisServer(tmp_path, "--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru")
    with evicting as server, pytest.raises(UnavailableError, match="noeviction"):
        RedisFrontier(Config({"REDIS_URL": server.url}))
