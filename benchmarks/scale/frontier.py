"""Offers distinct URLs to a real Redis frontier. Each one that it does not admit is a false positive."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks.scale.measuring import cpu_seconds, print_table
from benchmarks.scale.web import HOSTS
from crawler.config.settings import Config
from crawler.frontier.redis.frontier import RedisFrontier
from crawler.frontier.values import Offer, Plan, Report, Settlement
from crawler.model.entries import Entry
from tests.support.servers import RedisServer

_LINKS_A_PAGE = 20
_BATCH = 1000
_LEASED = 20_000


def _url(number):
    """About 80 characters."""
    host, month = number // _LINKS_A_PAGE % HOSTS, number % 12 + 1
    return (
        f"https://www.site{host}.example/news/2025/{month:02}/{number * 7919:x}-what-the-story-is-about.html"
    )


def _offer(number):
    # Found on an unrelated story of the same host, so that the two URLs have little in common.
    found_on = _url(number - number % _LINKS_A_PAGE + _LINKS_A_PAGE * HOSTS)
    return Offer(Entry(_url(number), 3, "link", found_on), 3)


def _lease_some(frontier, plan):
    done = 0
    while done < _LEASED:
        leases, _ = frontier.lease(plan, 64)
        frontier.report(plan, [Report(lease, "done") for lease in leases])
        frontier.settle(plan, [Settlement(lease, counted=True, tally="stored") for lease in leases])
        done += len(leases)
    return done


def _fill(urls, error_rate):
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(folder) as server,
        closing(RedisFrontier(Config({"REDIS_URL": server.url}))) as frontier,
    ):
        redis, plan = frontier.client.redis, Plan("scale", error_rate=error_rate, high_water=2 * urls)
        frontier.seal(plan, frontier.begin(plan))
        empty = redis.info("memory")["used_memory"]

        def offer_from(start):
            return frontier.offer(plan, [*map(_offer, range(start, min(start + _BATCH, urls)))])

        # Redis works on one batch while the next is made.
        with ThreadPoolExecutor(3) as threads:
            admitted = sum(threads.map(offer_from, range(0, urls, _BATCH)))
        offering = cpu_seconds(server)
        used = redis.info("memory")["used_memory"] - empty
        in_filter = sum(redis.memory_usage(key) for key in redis.scan_iter("*:bloom:*", 10_000))
        leased = _lease_some(frontier, plan)
        leasing = cpu_seconds(server) - offering
    return {
        "URLs": f"{urls:,}",
        "bytes a seen URL": f"{in_filter / urls:.1f}",
        "bytes a queued URL": f"{(used - in_filter) / admitted:.0f}",
        "false positives": urls - admitted,
        "their rate": f"{(urls - admitted) / urls:.1e}",
        "stated rate": f"{error_rate:.0e}",
        "Redis µs an offer": f"{1e6 * offering / urls:.0f}",
        "µs to lease and settle": f"{1e6 * leasing / leased:.0f}",
    }


def run(sizes, error_rate):
    print_table([_fill(urls, error_rate) for urls in sizes])
