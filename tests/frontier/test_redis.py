import pytest

from crawler.config.settings import Config
from crawler.errors import CrawlerError, UnavailableError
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
    with evicting as server, pytest.raises(CrawlerError, match="noeviction"):
        RedisFrontier(Config({"REDIS_URL": server.url}))


def test_errors_that_waiting_cannot_cure_are_not_outages(tmp_path):
    limited = ("--user", "reader", "on", ">pw", "~*", "+@all", "-set")
    with RedisServer(tmp_path, "--requirepass", "s3cret", *limited) as server:
        at = f"127.0.0.1:{server.port}"
        RedisFrontier(Config({"REDIS_URL": f"redis://:s3cret@{at}/1"})).client.redis.lpush(
            "siftnet:note:identity", "x"
        )
        for url, cluster, remedy in (
            (f"redis://:wr0ng@{at}", False, "password in REDIS_URL"),
            (f"redis://:wr0ng@{at}", True, "password in REDIS_URL"),
            (f"redis://{at}", False, "password in REDIS_URL"),
            (f"redis://reader:pw@{at}", False, "rights"),
            (f"redis://:s3cret@{at}/5000", False, "database number"),
            (f"redis://:s3cret@{at}/1", False, "another program"),
            (f"redis://:s3cret@{at}", True, "unset REDIS_CLUSTER"),
        ):
            with pytest.raises(CrawlerError, match=remedy) as raised:
                RedisFrontier(Config({"REDIS_URL": url, "REDIS_CLUSTER": cluster})).identity()
            assert not isinstance(raised.value, UnavailableError) and "wr0ng" not in str(raised.value)


@pytest.mark.parametrize(
    "denial",
    [("--rename-command", "INFO", ""), ("--user", "default", "on", "nopass", "~*", "+@all", "-info")],
)
def test_without_info_it_works_and_says_what_is_unchecked(tmp_path, caplog, denial):
    with RedisServer(tmp_path, *denial) as server:
        frontier, plan = RedisFrontier(Config({"REDIS_URL": server.url})), Plan("r")
        frontier.seal(plan, frontier.begin(plan))
        frontier.offer(plan, offers([1]))
        assert len(frontier.lease(plan, 64)[0]) == 1
    assert "eviction policy are unchecked" in caplog.text


def test_only_a_new_eviction_stops_leases_and_only_until_the_policy_is_put_right(tmp_path):
    with RedisServer(tmp_path, "--maxmemory-policy", "volatile-ttl") as server:
        frontier, plan = RedisFrontier(Config({"REDIS_URL": server.url})), Plan("r")

        def evict():
            frontier.client.redis.set("cached", "page", ex=100)
            for limit in (1, "50mb"):
                frontier.client.redis.config_set("maxmemory", limit)

        def lease(number):
            frontier.offer(plan, offers([number]))
            return frontier.lease(plan, 64)[0]

        evict()
        frontier.seal(plan, frontier.begin(plan))
        assert lease(1)
        evict()
        for number in (2, 3):
            with pytest.raises(CrawlerError, match="has evicted"):
                lease(number)
        frontier.client.redis.config_set("maxmemory-policy", "noeviction")
        assert lease(4)
