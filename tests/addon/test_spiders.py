"""What a spider can do in Scrapy, it can do under the add-on. One crawl serves all of these."""

from types import SimpleNamespace

import pytest

from tests.support.web import Reply, Site, redirect, text_file


@pytest.fixture(scope="module")
def crawl(open_shop):
    site = Site(
        {
            "/": Reply("home", headers={"Set-Cookie": "session=abc"}),
            "/robots.txt": text_file("User-agent: *\nDisallow: /private"),
            "/flaky": lambda hit: Reply("busy", 503, {"Retry-After": 1}) if hit.count == 1 else "fine",
            "/moved": redirect("/target"),
            "/missing": Reply("no", 404),
            "/broken": Reply("no", 500),
            "/*": "fine",
        }
    )
    with open_shop() as shop:
        worker = shop.spider("everything", site.url()).wait(tracebacks=True)
        items = {item["path"]: item for item in shop.items}
        yield SimpleNamespace(site=site, items=items, log=worker.stderr, folder=shop.folder)
    site.close()


def hits(crawl, path):
    return [hit for hit in crawl.site.log if hit.path == path]


def test_meta_and_cb_kwargs_arrive_intact(crawl):
    assert crawl.items["/cargo"]["intact"]


def test_posts_are_told_apart_by_their_bodies(crawl):
    assert sorted(hit.body for hit in hits(crawl, "/form")) == [b"word=a", b"word=b"]
    assert [(hit.method, hit.body) for hit in hits(crawl, "/json")] == [("POST", b'{"n": 1}')]


def test_only_dont_filter_repeats_a_request(crawl):
    assert [crawl.site.counts[path] for path in ("/twice", "/once", "/lambda")] == [2, 1, 1]


def test_requests_that_cannot_be_queued_are_crawled_here(crawl):
    assert {"/lambda", "/object", ",inline", "from start"} <= crawl.items.keys()
    assert crawl.log.count("stays in this worker") == 1


def test_scrapys_middlewares_retry_redirect_and_limit(crawl):
    assert {"/flaky", "/target"} <= crawl.items.keys()
    counts = [crawl.site.counts[path] for path in ("/broken", "/private", "/deep/2", "/deep/3")]
    assert counts == [3, 0, 1, 0]


def test_errbacks_run_and_their_requests_are_followed(crawl):
    errors = [crawl.items[path]["error"] for path in ("/missing", "/broken", "/private")]
    assert errors == ["HttpError", "HttpError", "IgnoreRequest"]
    assert "/after-errback" in crawl.items


def test_retry_after_holds_back_every_kind_of_request(crawl):
    refusal = hits(crawl, "/flaky")[0]
    assert min(hit.at for hit in crawl.site.log if hit.at > refusal.at) - refusal.ended >= 1


def test_the_highest_priority_goes_first(crawl):
    order = [hit.path for hit in crawl.site.log if hit.path.startswith("/rank/")]
    assert order == [f"/rank/{number}" for number in range(1, 6)]


def test_each_cookie_jar_keeps_its_own(crawl):
    assert [hits(crawl, path)[0].headers["Cookie"] for path in ("/once", "/own-cookie")] == [
        "session=abc",
        "own=1",
    ]


def test_a_media_pipeline_stores_its_file(crawl):
    assert (crawl.folder / "files" / crawl.items["/"]["files"][0]["path"]).read_text() == "fine"


def test_a_request_whose_item_failed_is_fetched_again(crawl):
    assert "/store-fails" in crawl.items
    assert crawl.site.counts["/store-fails"] == 2
    assert crawl.log.count("Traceback") == 1


def test_the_projects_own_store_is_left_alone(crawl):
    assert {path.name.partition(".")[0] for path in (crawl.folder / "crawl-data").iterdir()} == {"frontier"}
