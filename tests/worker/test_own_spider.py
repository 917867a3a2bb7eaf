"""A subclass of the `site` spider keeps every guarantee."""

import signal

from tests.support.own_spider import expected_in_ledger, with_stock, write_project
from tests.support.servers import wait_until
from tests.support.web import Reply, page, redirect, text_file, tree

CALLBACKS = """
import crawler
from scrapy import FormRequest, Request


class Shop(crawler.SiteSpider):
    name = "shop"

    async def start(self):
        yield Request(self.home)
        yield Request(self.home + "echo?from=start", self.echo)

    def parse(self, response):
        if "skip" not in response.url:
            yield from super().parse(response)
        if response.url.endswith("/lambda"):
            yield response.follow("/echo?from=lambda", lambda response: None)
        if response.url == self.home:
            yield FormRequest(response.urljoin("/echo"), self.echo, formdata={"q": "茶"}, cookies={"own": "1"})
            for path in ("/twice", "/twice", "/moved", "/secret", "/denied", "/deep", self.elsewhere):
                yield response.follow(path, self.echo, meta={"note": (1, 2)})
            yield response.follow("/missing", self.echo, errback=self.failed)
            yield response.follow("/teapot", self.echo, meta={"handle_httpstatus_list": [418]})

    def echo(self, response):
        yield {"url": response.url, "text": response.text, "note": response.meta.get("note")}
        if response.url.endswith("/deep"):
            yield response.follow("/too-deep", self.echo)

    def failed(self, failure):
        yield {"url": failure.request.url, "text": failure.value.response.status}
"""


def test_callbacks_get_any_answer_and_go_through_scope_robots_dedup_and_depth(embedded, serve):
    def echo(hit):
        return Reply(f"{hit.method} {hit.body.decode()} {hit.headers['Cookie']}", content_type="text/x-odd")

    site = serve(dict.fromkeys(("/echo*", "/twice", "/there", "/secret", "/denied", "/deep"), echo))
    site.pages |= {
        "/": page("Home", "/skip", "/lambda"),
        "/skip": page("Skipped"),
        "/lambda": page("Lambda"),
        "/moved": redirect("/there"),
        "/teapot": Reply("short and stout", 418),
        "/robots.txt": text_file("User-agent: *\nDisallow: /secret"),
    }
    other = serve({"/": "outside"})
    write_project(embedded, CALLBACKS, settings="")
    options = {"home": site.url(), "elsewhere": other.url(), "deny": "denied", "depth": 1, "delay": 0}
    done = embedded.crawl(spider="shop", flags=["-o", "items.jsonl"], **options)
    items = {item["url"].removeprefix(site.origin): item for item in embedded.read_jsonl("items.jsonl")}
    own = {"/echo", "/echo?from=start", "/twice", "/there", "/deep", "/missing", "/teapot"}
    assert items.keys() == own | {"/", "/lambda"}
    assert items["/echo"]["text"] == "POST q=%E8%8C%B6 own=1"
    assert (items["/there"]["note"], items["/missing"]["text"]) == ([1, 2], 404)
    assert items["/teapot"]["text"] == "short and stout"
    assert set(site.fetched.values()) == {1} and not other.log
    reasons = [
        embedded.why(site.url(path))["reason"] for path in ("/secret", "/denied", "/too-deep", "/skip")
    ]
    assert reasons == ["robots", "deny", "depth", "dropped"]
    assert "not a method of the spider" in embedded.why(site.url("/lambda"))["text"]
    assert "6 responses for callbacks" in done.stderr


def test_its_requests_are_made_again_on_a_revisit_and_its_keys_are_stored(embedded, serve):
    def validated(body):
        return lambda hit: (
            Reply(status=304) if hit.headers["If-None-Match"] else Reply(body, headers={"ETag": '"1"'})
        )

    site = serve(with_stock({path: validated(body) for path, body in tree(12).items()}))
    write_project(embedded)
    for run, shelf in enumerate(("top", "bottom"), 1):
        embedded.crawl(site.url(), spider="shop", shelf=shelf)
        assert site.fetched["/api/10"] == run
        assert {(record["shelf"], record["version"]) for record in embedded.records()} == {(shelf, 1)}
    assert {"url": site.url("/api/10"), "sku": 10, "shelf": "bottom", "left": 7} in embedded.read_jsonl(
        "ledger.jsonl"
    )


def test_a_worker_with_the_spider_finishes_a_killed_run_and_one_without_leaves_it_alone(
    on_servers, serve, tmp_path
):
    site, project = serve(with_stock(tree(60))), on_servers
    project.settings["LEASE_SECONDS"] = 1
    write_project(project)
    first = project.start_crawl(site.url(), spider="shop", shelf="top", api_token="hunter2", delay=0.05)
    wait_until(lambda: len(site.log) > 15)
    first.kill()
    assert "belongs to the spider 'shop'" in project.crawl(site.url(), expect=2).stderr
    before = len(site.log)
    stranger = project.start("worker", SCRAPY_SETTINGS_MODULE="crawler.settings")
    wait_until(lambda: "has no spider 'shop'" in stranger.stderr)
    assert len(site.log) == before
    worker = project.start("worker")
    wait_until(lambda: "60 pages stored" in worker.stderr)
    ledger = project.read_jsonl("ledger.jsonl")
    assert {(item["url"], item["shelf"]) for item in ledger} == {
        (url, "top") for url in expected_in_ledger(site)
    }
    with project.open() as crawl:
        assert "hunter2" not in repr(crawl._run)
    for process in (stranger, worker):
        process.send(signal.SIGTERM)
        process.wait()
