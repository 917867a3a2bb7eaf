"""Each fault ends with no page lost, none stored twice, and exit status 0."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
import redis

from benchmarks.chaos import run_chaos
from tests.support.own_spider import expected_in_ledger, with_stock, write_project
from tests.support.servers import MongoServer, RedisServer, wait_until
from tests.support.web import page, tree

SIZE = 90

# Kills the worker just before one of the writes that make up a commit, once the crawl is well under way.
DYING = """
import os, signal
from crawler.frontier.redis.frontier import RedisFrontier
from crawler.frontier.sqlite.frontier import SqliteFrontier
from crawler.store.mongo import MongoStore
from crawler.store.sqlite import SqliteStore

method, _, table = os.environ["DIE_AT"].partition(":")
calls = []

def mortal(original):
    def call(self, first, rows, *more, **named):
        if rows and table in ("", getattr(first, "name", "")):
            calls.append(1)
            if len(calls) == 3:
                os.kill(os.getpid(), signal.SIGKILL)
        return original(self, first, rows, *more, **named)
    return call

for backend in (RedisFrontier, SqliteFrontier, MongoStore, SqliteStore):
    if method in vars(backend):
        setattr(backend, method, mortal(vars(backend)[method]))

from crawler.cli import main
from scrapy.cmdline import execute
execute() if "SCRAPY" in os.environ else main()
"""


@pytest.fixture
def site(serve):
    return serve(tree(SIZE))


def assert_complete(project, site, *workers):
    for worker in workers:
        assert f"{len(site.pages)} pages stored" in worker.wait().stderr.splitlines()[-1]
    pages = project.pages()
    assert set(pages) == set(site.pages)
    assert {(record.change, record.version, record.duplicate_of) for record in pages.values()} == {
        ("new", 1, None)
    }


def under_way(project, site, **options):
    worker = project.start_crawl(site.url(), **{"delay": 0.04} | options)
    wait_until(lambda: len(site.log) > 25)
    return worker


def parsers_of(worker):
    with suppress(psutil.NoSuchProcess):
        children = psutil.Process(worker.process.pid).children()
        return [child for child in children if "crawler.parser.process" in child.cmdline()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_kill_9_at_every_step_of_a_commit(project, serve):
    site = serve(with_stock(tree(150)))
    write_project(project)
    project.settings["LEASE_SECONDS"] = 1
    (project.folder / "dying.py").write_text(DYING)
    arguments = ("-a", f"seeds={site.url()}", "-a", "delay=0.04", "-a", "shelf=top")
    for step in ("offer", "add:snapshots", "put:pages", "put:visits", "settle"):
        worker = project.start("crawl", "shop", *arguments, module="dying", DIE_AT=step, SCRAPY="1")
        parsers = wait_until(lambda worker=worker: parsers_of(worker)) if step == "add:snapshots" else []
        worker.wait(-signal.SIGKILL)
        wait_until(lambda parsers=parsers: all(map(has_ended, parsers)), what="the end of its parsers")
    last = project.start_crawl(spider="shop").wait()
    assert {item["url"] for item in project.read_jsonl("ledger.jsonl")} == expected_in_ledger(site)
    del site.pages["/api/*"]
    assert_complete(project, site, last)


def test_a_budget_stays_exact_through_kill_9(embedded, site):
    embedded.settings["LEASE_SECONDS"] = 1
    (embedded.folder / "dying.py").write_text(DYING)
    for step in ("put:visits", "settle"):
        arguments = ("crawl", site.url(), "--delay", 0.04, "--max-pages", 60)
        embedded.start(*arguments, module="dying", DIE_AT=step).wait(-signal.SIGKILL)
    embedded.crawl()
    assert len(embedded.records()) == 60


def test_a_worker_frozen_past_its_lease_does_no_harm_when_it_wakes(project, site):
    project.settings["LEASE_SECONDS"] = 1
    frozen = under_way(project, site)
    frozen.send(signal.SIGSTOP)
    other = project.start_crawl()
    # Frozen inside a SQLite transaction, it blocks the other one, which then waits and says so.
    wait_until(lambda: not other.is_running or "database is locked" in other.stderr)
    requests = len(site.log)
    frozen.send(signal.SIGCONT)
    assert_complete(project, site, frozen, other)
    assert "database is locked" in other.stderr or len(site.log) <= requests + 1


@pytest.mark.parametrize("fault", ["back empty", "from an old snapshot", "flushed"])
def test_redis_losing_its_data(embedded, site, tmp_path, fault):
    with RedisServer(tmp_path / "redis") as server:
        embedded.settings |= {"REDIS_URL": server.url, "LEASE_SECONDS": 5}
        worker = under_way(embedded, site)
        if fault == "from an old snapshot":
            redis.Redis.from_url(server.url).save()
            wait_until(lambda: len(site.log) > 45)
        if fault == "flushed":
            redis.Redis.from_url(server.url).flushall()
        else:
            server.kill()
            wait_until(lambda: "Waiting: cannot use Redis" in worker.stderr)
            server.start()
        assert_complete(embedded, site, worker)
    assert "rebuilding it from the store" in worker.stderr
    assert site.fetched.total() < SIZE + 50


def test_mongodb_killed(embedded, site, tmp_path):
    with MongoServer(tmp_path / "mongo") as server:
        embedded.settings |= {"MONGO_URI": f"{server.url}/?serverSelectionTimeoutMS=1000", "LEASE_SECONDS": 5}
        worker = under_way(embedded, site)
        server.kill()
        wait_until(lambda: "Waiting: cannot use MongoDB" in worker.stderr)
        server.start()
        assert_complete(embedded, site, worker)


def test_a_server_that_stays_away_ends_the_worker_with_status_1(embedded, site, tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        embedded.settings |= {"REDIS_URL": server.url, "OUTAGE_SECONDS": 1}
        worker = under_way(embedded, site)
    assert "Error: cannot use Redis" in worker.wait(1).stderr.splitlines()[-1]


def test_redis_at_maxmemory(embedded, site, tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        embedded.settings["REDIS_URL"] = server.url
        worker = under_way(embedded, site)
        client = redis.Redis.from_url(server.url)
        client.config_set("maxmemory", 1)
        wait_until(lambda: "maxmemory" in worker.stderr)
        client.config_set("maxmemory", 0)
        assert_complete(embedded, site, worker)
    assert set(site.fetched.values()) == {1}


def test_links_past_the_high_water_mark_wait_in_the_store(project, site):
    project.settings["FRONTIER_HIGH_WATER"] = 16
    assert_complete(project, site, project.start_crawl(site.url()))
    assert set(site.fetched.values()) == {1}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a tmpfs")
def test_a_full_disk(embedded, site, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        embedded.settings["CRAWLER_DATA"] = str(disk)
        worker = under_way(embedded, site)
        with (disk / "filler").open("wb", buffering=0) as filler, pytest.raises(OSError, match="No space"):  # noqa: PT012
            while True:
                filler.write(bytes(4096))
        wait_until(lambda: "disk is full" in worker.stderr)
        (disk / "filler").unlink()
        assert_complete(embedded, site, worker)
        with closing(sqlite3.connect(disk / "store.sqlite")) as database:
            assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_page_that_hangs_or_crashes_its_parser_fails_alone(embedded, serve):
    (embedded.folder / "poison.py").write_text(
        "import os, re\n"
        "from crawler.extraction import Parser\n"
        "class Poison(Parser):\n"
        "    def parse(self, page):\n"
        "        print('noise')\n"
        "        if 'hang' in page.url: re.match('(a+)+$', 'a' * 99 + 'b')\n"
        "        if 'crash' in page.url: os.abort()\n"
        "        if 'raise' in page.url: raise ValueError('no')\n"
    )
    site = serve(tree(20) | {"/p/19": page("Last", "/hang", "/crash", "/raise"), "/behind": page("Behind")})
    site.pages |= {"/hang": page("Hang"), "/crash": page("Crash"), "/raise": page("Raise", "/behind")}
    embedded.settings["PARSE_SECONDS"] = 3
    embedded.crawl(site.url(), flags=["-s", "PARSERS=poison.Poison", "-s", "RETRY_TIMES=1"])
    assert len(embedded.records()) == 21
    reasons = [embedded.why(site.url(path))["reason"] for path in ("/hang", "/crash", "/raise")]
    assert reasons == ["parser_timeout", "parser_crash", "unreadable"]
    assert [site.counts[path] for path in ("/hang", "/crash", "/raise")] == [1, 2, 1]


def test_a_short_chaos_run(tmp_path):
    result = run_chaos(tmp_path, pages=400, faults=6, seed=3, workers=2)
    assert (
        result["faults"],
        result["lost"] + result["items_lost"],
        result["stored_twice"],
        result["exit_statuses"],
    ) == (
        6,
        0,
        0,
        [0, 0],
    )
