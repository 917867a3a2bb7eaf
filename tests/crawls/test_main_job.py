"""From seed to stored text, embedded and on servers."""

import csv
import random
import signal
from collections import deque
from html import unescape
from pathlib import Path
from unicodedata import normalize

import pytest
from pyarrow import parquet
from pymongo import MongoClient

from crawler.export import export
from crawler.model.records import RECORD_FIELDS
from crawler.store.schema import PAGES, SNAPSHOTS
from crawler.util.compression import decompress
from tests.support.servers import wait_until
from tests.support.web import Reply, page, prose, redirect, text_file, tree

HANDBOOK = Path("/usr/share/doc/debian-handbook/html")
CHINESE = (
    "今天上午，市图书馆举办了古籍修复展览，吸引了许多市民前来参观。工作人员现场演示了补纸、压平和装订的全过程。"
    * 2
)


def test_a_site_becomes_records_feeds_and_exports(project, serve):
    site = serve(
        {
            "/": page(
                "Home",
                "news/1",
                "/zh",
                "/copy",
                "/list",
                "/old",
                "/private/a",
                "/denied",
                "http://other.test/",
            ),
            "/robots.txt": text_file("User-agent: *\nDisallow: /private/"),
            "/news/1": page("One", "/copy", "/", text=prose(1)),
            "/copy": page("One again", "/news/behind-copy", text=prose(1).replace(" ", "  ")),
            "/news/behind-copy": page("=1+1"),
            "/zh": Reply(page("古籍修复", text=CHINESE).encode("gbk"), content_type="text/html; charset=gbk"),
            "/list": page("List", "/news/behind-list"),
            "/news/behind-list": page("Behind the list"),
            "/old": redirect("/news/moved", 301),
            "/news/moved": page("Moved"),
        }
    )
    done = project.crawl(site.url(), deny="denied", keep="/$|news|zh|copy", flags=["-o", "feed.jsonl"])

    pages = project.pages()
    stored = {"/", "/news/1", "/copy", "/news/behind-copy", "/zh", "/news/behind-list", "/news/moved"}
    assert set(pages) == stored
    assert site.counts == dict.fromkeys([*stored, "/list", "/old", "/robots.txt"], 1)
    assert (pages["/zh"].text, pages["/zh"].title) == (CHINESE, "古籍修复")
    assert [(pages[p].type, pages[p].depth) for p in ("/", "/zh", "/news/moved")] == [
        ("seed", 0),
        ("link", 1),
        ("link", 1),
    ]
    assert (pages["/news/behind-list"].found_on, pages["/news/moved"].aliases) == (
        site.url("/list"),
        [site.url("/old")],
    )
    twins = {pages[path].url: pages[path].duplicate_of for path in ("/news/1", "/copy")}
    assert {*twins.values()} - {None} < {*twins}
    assert list(twins.values()).count(None) == 1
    assert all(tuple(record) == RECORD_FIELDS for record in pages.values())

    summary = done.stderr.splitlines()[-1]
    assert "7 pages stored" in summary
    assert all(
        part in summary for part in ("robots 1", "deny 1", "scope 1", "keep 1", project.status()["store"])
    )
    # Which twin is the original is settled only when the run ends.
    feed = {record["id"]: record | {"duplicate_of": None} for record in project.read_jsonl("feed.jsonl")}
    assert feed == {record.id: record | {"duplicate_of": None} for record in pages.values()}

    store = project.backends().store
    snapshot = store.get(PAGES, [pages["/zh"].id])[pages["/zh"].id]["_snapshot"]
    assert decompress(store.get(SNAPSHOTS, [snapshot])[snapshot]["data"]) == site.pages["/zh"].body

    project.run("export", "-o", "out.jsonl")
    with project.open() as crawl:
        for name in ("out.csv", "out.parquet", "notes"):
            export(crawl.pages(), str(project.folder / name))
    assert project.read_jsonl("out.jsonl") == list(pages.values())
    with (project.folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {"'=1+1", "古籍修复"} < {row["title"] for row in csv.DictReader(file)}
    assert CHINESE in parquet.read_table(project.folder / "out.parquet")["text"].to_pylist()
    assert sum(CHINESE in path.read_text("utf-8") for path in project.folder.glob("notes/*/*.md")) == 1

    assert "deny='denied'" in project.run("why", site.url("/denied")).stdout
    status = project.run("status").stdout
    assert "finished" in status
    if uri := project.settings.get("MONGO_URI"):
        assert "Bloom filter, 11 URLs, fill" in status
        with MongoClient(uri) as client:
            assert client.get_default_database().pages.find_one({"url": site.url("/zh")})["text"] == CHINESE
        assert not (project.folder / "crawl-data").exists()


@pytest.mark.skipif(not HANDBOOK.is_dir(), reason="Debian's debian-handbook package is not installed")
def test_the_handbook_is_fetched_once_and_stored_once(on_servers, serve):
    def file(hit):
        path = HANDBOOK / hit.path.lstrip("/")
        return Reply(path.read_bytes(), content_type="text/html") if path.is_file() else None

    project, site = on_servers, serve({"/*": file})
    project.run("crawl", site.url("/zh-CN/index.html"), site.url("/en-US/index.html"), "--delay", 0)
    pages = project.pages()
    assert len(pages) == 254
    assert site.fetched == dict.fromkeys(pages, 1)
    assert "软件包" in pages["/zh-CN/sect.apt-get.html"].text
    for path, record in pages.items():
        source = unescape((HANDBOOK / path[1:]).read_text("utf-8"))
        # The text writes <sup>2</sup> as ², which NFKC turns back.
        added = set(record.text) - set(source)
        assert set(normalize("NFKC", "".join(added))) <= set(source) | set("|-^_")


def test_depth_first_with_failures_stores_exactly_the_pages_within_the_limit(project, serve):
    seed = 1 + ("REDIS_URL" in project.settings)
    chance, size, limit = random.Random(seed), 300, 5
    sites = [serve() for _ in range(3)]
    urls = [sites[number % 3].url(f"/n/{number}") for number in range(size)]
    links = {url: chance.sample(urls, 3) for url in urls}
    for number, url in enumerate(urls):
        html, fails = page(f"Node {number}", *links[url]), chance.random() < 0.1
        sites[number % 3].pages[f"/n/{number}"] = lambda hit, html=html, fails=fails: (
            Reply(status=500) if fails and hit.count == 1 else html
        )
    depths, queue = {urls[0]: 0}, deque(urls[:1])
    while queue:
        url = queue.popleft()
        for link in links[url] if depths[url] < limit else ():
            if link not in depths:
                depths[link] = depths[url] + 1
                queue.append(link)

    project.crawl(urls[0], order="dfs", depth=limit, scope="any", allow_private=True)
    assert 100 < len(depths) < size
    assert {record.url: record.depth for record in project.records()} == depths
    assert sum(hit.status == 200 for site in sites for hit in site.log) == len(depths)


@pytest.mark.parametrize(("order", "depths"), [("bfs", [0, 1, 1, 2, 2, 2, 2]), ("dfs", None)])
def test_the_order_is_breadth_first_or_depth_first(embedded, serve, order, depths):
    # Slow pages, so that each one's links are queued before the next but one is leased.
    site = serve(
        {path: Reply(html, wait=0.25) for path, html in tree(15 if order == "dfs" else 7, 2).items()}
    )
    embedded.crawl(site.url(), order=order, host_concurrency=1)
    pages = embedded.pages()
    visited = [pages[hit.path].depth for hit in site.log if hit.path in pages]
    assert visited == depths if depths else visited != sorted(visited)


def test_budgets_are_exact_across_workers(project, serve):
    def with_dead_links():
        pages = tree(200)
        return pages | {"/p/3": Reply(status=404), "/p/6": redirect("/p/150"), "/p/7": Reply(status=403)}

    sites = [serve(with_dead_links()) for _ in range(3)]
    seeds = [site.url() for site in sites]
    options = {"max_pages": 50, "max_pages_per_host": 20, "host_concurrency": 8}
    helper = project.start_crawl()
    wait_until(lambda: "waiting" in helper.stderr)
    assert "Reached max_pages" in project.crawl(*seeds, **options).stderr
    wait_until(lambda: not helper.is_running or "Joining" not in helper.stderr)
    served = [sum(hit.status == 200 for hit in site.log) for site in sites]
    assert len(project.records()) == sum(served) == 50
    assert max(served) <= 20

    project.crawl(*seeds[:2], crawl="hosts", max_pages_per_host=15)
    hosts = [record.url.split("/")[2] for record in project.records("hosts")]
    assert [hosts.count(site.host) for site in sites] == [15, 15, 0]


def test_ctrl_c_stops_cleanly_and_the_same_command_resumes(project, serve):
    site = serve(tree(40) | {"/p/5": lambda hit: Reply(tree(40)["/p/5"], wait=600 if hit.count == 1 else 0)})
    first = project.start_crawl(site.url(), delay=0.05)
    wait_until(lambda: len(site.fetched) > 15)
    first.send(signal.SIGINT)
    assert "resumes" in first.wait(130, seconds=25).stderr
    assert (project.status()["state"], project.status()["in_flight"]) == ("interrupted", 0)

    refused = project.crawl("http://127.0.0.1:9/", expect=2).stderr
    assert all(choice in refused for choice in ("another site", "resume", "--restart", "--crawl"))
    project.crawl(site.url(), delay=0.05)
    assert set(project.pages()) == set(site.pages)
    assert site.fetched == dict.fromkeys(site.pages, 1) | {"/p/5": 2}
    assert project.status()["run"] == 1


def test_a_project_adds_pipelines_beside_ours(embedded, serve):
    embedded.run("init")
    (embedded.folder / "project/pipelines.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "class Before:\n"
        "    def process_item(self, item):\n"
        "        if item['title'] == 'Page 1': raise DropItem('unwanted', log_level='DEBUG')\n"
        "        return dict(item, shout=item['title'].upper())\n"
        "class After:\n"
        "    failed = False\n"
        "    def process_item(self, item):\n"
        "        if item['title'] == 'Page 2' and not self.failed:\n"
        "            self.failed = True\n"
        "            raise RuntimeError('just once')\n"
        "        with open('after.txt', 'a') as file: print(item['title'], item['change'], file=file)\n"
        "        return item\n"
    )
    with (embedded.folder / "project/settings.py").open("a") as settings:
        print(
            'ITEM_PIPELINES = {"project.pipelines.Before": 400, "project.pipelines.After": 600}',
            file=settings,
        )
    site = serve(tree(7, 2))
    embedded.start_crawl(site.url()).wait(tracebacks=True)
    kept = [0, 2, 3, 4, 5, 6]
    assert sorted(record["shout"] for record in embedded.records()) == [f"PAGE {n}" for n in kept]
    assert sorted((embedded.folder / "after.txt").read_text().splitlines()) == [f"Page {n} new" for n in kept]
    assert "dropped by a pipeline" in embedded.why(site.url("/p/1"))["text"]
