"""The guarantees hold with a user's own download handler, middlewares, pipelines and cache."""

import gzip
from itertools import pairwise

import pytest

from crawler.engine.compat import PRIVATE_NAMES
from tests.support.own_spider import write_project
from tests.support.servers import wait_until
from tests.support.web import Reply, page, text_file, tree

SCRAPYS_HANDLER = """
DOWNLOAD_HANDLERS = dict.fromkeys(("http", "https"), "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler")
"""
COMPONENTS = """
from scrapy import Request


class Hasty:
    '''Retries at once, and fetches a token of its own before one page.'''

    def __init__(self, crawler):
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    async def process_request(self, request):
        if request.url.endswith("/a"):
            await self.crawler.engine.download_async(Request(request.url[:-1] + "token"))
        if request.url.endswith("/sneaky"):
            return request.replace(url=request.url.replace("sneaky", "secret"))

    def process_response(self, request, response):
        return request.copy() if response.status == 403 else response


class Forgetful:
    def process_item(self, item):
        item["seen"] = True
"""


@pytest.mark.parametrize("handler", ["", SCRAPYS_HANDLER], ids=["own handler", "Scrapy's handler"])
def test_turns_robots_cookies_and_guards_hold_with_any_handler_and_middleware(embedded, serve, handler):
    inside = serve({"/": page("Inside")}, address="127.0.0.2")

    def needs_cookie(hit):
        return page("B") if hit.headers["Cookie"] == "pass=1" else Reply("no", 403, {"Set-Cookie": "pass=1"})

    site = serve(
        {
            "/": page("Home", "/a", "/b", "/sneaky", "/film", inside.url()),
            "/a": Reply(gzip.compress(page("A").encode()), headers={"Content-Encoding": "gzip"}),
            "/b": needs_cookie,
            "/token": "token",
            "/film": Reply(iter(lambda: b"x" * 65536, None), content_type="video/mp4"),
            "/robots.txt": text_file("User-agent: *\nDisallow: /secret"),
        }
    )
    write_project(
        embedded, "", COMPONENTS, handler + 'DOWNLOADER_MIDDLEWARES = {"mine.pipelines.Hasty": 540}'
    )
    embedded.crawl(site.url(), delay=0.4, scope="any")
    assert {path: record["title"] for path, record in embedded.pages().items()} == {
        "/": "Home",
        "/a": "A",
        "/b": "B",
    }
    assert (site.log[0].headers["Accept-Encoding"] is None) == bool(handler)
    assert site.fetched == {"/": 1, "/a": 1, "/token": 1, "/b": 2, "/film": 1}
    assert min(after.at - before.at for before, after in pairwise(site.log)) > 0.33
    assert not inside.log and embedded.why(inside.url())["reason"] == "private_address"
    assert embedded.why(site.url("/film"))["state"] == "file"
    assert embedded.why(site.url("/sneaky"))["reason"] == "robots"


@pytest.mark.parametrize(
    ("settings", "options", "words"),
    [
        (SCRAPYS_HANDLER, {"verify_certificates": "false"}, "cannot hold with another download handler"),
        ("", {"flags": ["-s", "SCHEDULER=scrapy.core.scheduler.Scheduler"]}, "SCHEDULER cannot be replaced"),
    ],
)
def test_a_setting_under_which_a_guarantee_cannot_hold_is_refused(embedded, serve, settings, options, words):
    site = serve(tree(1))
    write_project(embedded, "", settings=settings)
    assert words in embedded.crawl(site.url(), expect=2, **options).stderr and not site.log


def test_a_pipeline_that_forgets_to_return_the_item_is_a_failure(embedded, serve):
    site = serve(tree(6))
    write_project(embedded, "", COMPONENTS, 'ITEM_PIPELINES = {"mine.pipelines.Forgetful": 200}')
    said = embedded.crawl(site.url(), expect=1).stderr
    assert "a pipeline before fingerprint (300) did not return the item" in said
    assert "0 pages stored, 6 failed (pipeline 6)" in said


def test_a_replay_from_the_cache_gives_the_same_records(embedded, serve):
    files = {
        "/a.png": Reply(b"\x89PNG\r\n" * 9000, content_type="image/png"),
        "/a.bin": Reply(b"\0\1", content_type=None),
    }
    site = serve({"/": page("Home", "/b", *files), "/b": page("B")} | files)
    write_project(embedded, "", settings="HTTPCACHE_ENABLED = True")
    for crawl in ("first", "replay"):
        embedded.crawl(site.url(), crawl=crawl)
        assert embedded.pages(crawl).keys() == {"/", "/b"}
    assert site.fetched["/"] == site.fetched["/b"] == 1


def test_a_cookie_that_one_worker_is_given_reaches_the_others(project, serve):
    paths = [f"/berth/{number}" for number in range(20)]

    def home(hit):
        wait_until(lambda: "Joining" in second.stderr)
        return Reply(page("Home", *paths), headers={"Set-Cookie": "sess=1"})

    def berth(hit):
        return (
            Reply(page(hit.path), wait=0.2) if hit.headers["Cookie"] == "sess=1" else Reply("no session", 403)
        )

    site = serve({"/": home, "/berth/*": berth})
    flags = ["-s", "CONCURRENT_REQUESTS=1", "-o"]
    second = project.start_crawl(flags=[*flags, "second.jsonl"])
    first = project.start_crawl(site.url(), flags=[*flags, "first.jsonl"])
    first.wait(), second.wait()
    assert len(project.records()) == 21
    assert project.read_jsonl("first.jsonl") and project.read_jsonl("second.jsonl")


def test_scrapy_still_has_every_private_name_that_is_used(embedded):
    check = f"""
import operator, scrapy, types
from scrapy.commands.crawl import Command
from scrapy.downloadermiddlewares import cookies

class Probe(scrapy.Spider):
    name = "probe"

    async def start(self):
        roots = types.SimpleNamespace(crawler=self.crawler, command=Command, cookies=cookies)
        for name in {PRIVATE_NAMES!r}:
            try:
                operator.attrgetter(name)(roots)
            except AttributeError:
                yield {{"moved": name}}
        yield {{"moved": None}}
"""
    write_project(embedded, check, settings="")
    embedded.crawl(spider="probe", flags=["-o", "moved.jsonl"])
    assert embedded.read_jsonl("moved.jsonl") == [{"moved": None}]
