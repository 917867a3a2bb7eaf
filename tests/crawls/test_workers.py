"""Many workers on one run, and the commands that steer them."""

import json
import signal
import time
from itertools import pairwise

import psutil
import redis

from tests.support.project import Project
from tests.support.servers import wait_until
from tests.support.web import Reply, page, text_file, tree


def waiting_workers(project, count):
    workers = [project.start_crawl() for _ in range(count)]
    wait_until(lambda: all("waiting" in worker.stderr for worker in workers))
    return workers


def test_three_workers_are_one_polite_client(project, serve):
    site = serve(tree(16) | {"/robots.txt": text_file("User-agent: *\nDisallow: /private")})
    busy = serve({path: Reply(html, wait=0.1) for path, html in tree(60).items()})
    others = [serve(tree(20)) for _ in range(5)]
    (project.folder / "crawl.toml").write_text(f'delay = 0\n[sites."{site.host}"]\ndelay = 0.4\n')
    workers = waiting_workers(project, 2)
    workers.append(project.start_crawl(*(s.url() for s in (site, busy, *others)), config="crawl.toml"))
    wait_until(lambda: site.log)
    wait_until(lambda: len([w for w in project.status()["workers"] if w["done"]]) == 3, what="work for all")
    assert all("176 pages stored" in worker.wait().stderr for worker in workers)

    assert min(later.at - earlier.at for earlier, later in pairwise(site.log)) >= 0.3
    assert max(sum(other.at <= hit.at < other.ended for other in busy.log) for hit in busy.log) == 2
    assert all(set(s.counts.values()) == {1} for s in (site, busy, *others))


def test_a_joiner_is_told_of_conflicts_and_can_add_seeds(on_servers, serve, tmp_path):
    on_servers.settings["HOST_PATIENCE_SECONDS"] = 600
    held = {"/hold": Reply(status=503)}
    first, second = serve(held | {"/": page("First", "/hold", "/denied")}), serve(tree(9))
    worker = on_servers.start_crawl(first.url(), deny="denied", headers="X-Key: hunter2")
    wait_until(lambda: first.counts["/hold"])

    assert "deny=['denied']" in on_servers.crawl(first.url(), deny="other", expect=2).stderr
    for name, cause in (("REDIS_URL", "set the same MONGO_URI"), ("MONGO_URI", "set the same REDIS_URL")):
        astray = Project(tmp_path / name, **{name: on_servers.settings[name]})
        assert cause in astray.crawl(expect=2).stderr

    joiner = on_servers.start_crawl(second.url())
    wait_until(lambda: len(second.fetched) == 9)
    assert "hunter2" not in json.dumps(on_servers.status())
    worker.send(signal.SIGINT)
    worker.wait(130)
    first.pages["/hold"] = page("Held")
    joiner.wait()
    assert (len(on_servers.records()), on_servers.status()["run"]) == (11, 1)
    assert {hit.headers["X-Key"] for hit in first.log + second.log} == {"hunter2"}
    server = redis.Redis.from_url(on_servers.settings["REDIS_URL"])
    assert not any(b"hunter2" in server.get(key) for key in server.keys("siftnet:note:*"))


def test_pause_resume_and_delete(project, serve):
    site = serve(tree(2000))
    worker = project.start_crawl(site.url(), delay=0.02)
    wait_until(lambda: len(site.log) > 10)
    project.run("pause")

    def is_still():
        before = len(site.log)
        time.sleep(1)
        return len(site.log) == before and project.status()["in_flight"] == 0

    wait_until(is_still)
    watcher = project.start("status", "--watch")
    wait_until(lambda: watcher.stdout.count("paused") >= 2)
    assert all(word in watcher.stdout for word in ("queued", "Worker", site.host))
    assert is_still()
    before = len(site.log)
    project.run("resume")
    wait_until(lambda: len(site.log) > before + 5)

    project.run("delete")
    assert "deleted" in worker.wait().stderr
    assert "no crawl" in project.run("status", expect=2).stderr
    project.crawl(serve({"/": page("Anew")}).url())
    assert ([record.change for record in project.records()], project.status()["run"]) == (["new"], 1)


def test_the_inbox_feeds_a_waiting_spider_and_a_bad_entry_spoils_no_other(on_servers, serve):
    site = serve({"/*": lambda hit: page(f"{hit.method} {hit.path} {hit.body.decode()}")})
    server = redis.Redis.from_url(on_servers.settings["REDIS_URL"])
    elsewhere = json.dumps({"url": site.url("/d"), "crawl": "other"})
    entries = [
        b"\xff\xfe",
        site.url("/a"),
        '{"url": ',
        json.dumps({"url": site.url("/b"), "meta": {"job": 1}, "q": "x"}),
        '{"url": 5}',
        "file:///etc/passwd",
        json.dumps({"url": site.url("/c"), "method": "post", "q": "y"}),
        elsewhere,
    ]
    server.rpush("site:start_urls", *entries)
    assert on_servers.crawl(delay=0).stderr.count("Dropped the entry") == 4
    assert sorted(record.title for record in on_servers.records()) == ["GET /a", "GET /b?q=x", "POST /c q=y"]
    assert server.lrange("site:start_urls", 0, -1) == [elsewhere.encode()]


def test_crawler_worker_serves_every_crawl_replaces_children_and_drains(on_servers, serve):
    on_servers.settings["LEASE_SECONDS"] = 3
    one, other = (
        serve({"/": page("One")}),
        serve({"/": Reply(page("Other", "/next"), wait=2), "/next": page("Next")}),
    )
    server = redis.Redis.from_url(on_servers.settings["REDIS_URL"])
    supervisor = on_servers.start("worker", "--processes", 2)
    wait_until(lambda: supervisor.stderr.count("Serving every crawl") == 2)
    psutil.Process(supervisor.process.pid).children()[0].kill()
    wait_until(lambda: supervisor.stderr.count("Serving every crawl") == 3)

    server.rpush("site:start_urls", one.url())
    wait_until(lambda: "Crawl 'default' finished" in supervisor.stderr)
    server.sadd("site:start_urls", json.dumps({"url": other.url(), "crawl": "other"}))
    wait_until(lambda: other.counts["/"])
    family = psutil.Process(supervisor.process.pid).children(recursive=True)
    supervisor.send(signal.SIGTERM)
    supervisor.wait()
    assert not psutil.wait_procs(family, timeout=10)[1]
    assert [record.title for record in on_servers.records() + on_servers.records("other")] == ["One", "Other"]
    # They are /next and the guess at /sitemap.xml.
    assert (on_servers.status("other")["queued"], on_servers.status("other")["in_flight"]) == (2, 0)
