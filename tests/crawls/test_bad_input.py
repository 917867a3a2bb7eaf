"""Bad input gets one line that names the cause, and the interface's exit status."""

import pytest
from crawler.spiders.site import SiteSpider
from scrapy.crawler import Crawler

from crawler.errors import CrawlerError
from tests.support.servers import free_port
from tests.support.web import Reply


@pytest.mark.parametrize(
    ("options", "settings", "status", "cause"),
    [
        ({"follow": "(news"}, {}, 2, "'(news' is not a regular expression"),
        ({"dpeth": 2}, {}, 2, "did you mean 'depth'?"),
        ({"seeds": "ftp://a.test/"}, {}, 2, "no valid seed"),
        ({}, {"CRAWLER_DATA": "kept.jsonl/below"}, 2, "cannot write to the data folder"),
        ({}, {"LEASE_SECONDS": "soon"}, 2, "bad LEASE_SECONDS"),
        ({}, {"HOST_PATIENCE_SECONDS": "0"}, 2, "bad HOST_PATIENCE_SECONDS"),
        ({}, {"DOWNLOAD_TIMEOUT": "0"}, 2, "bad DOWNLOAD_TIMEOUT"),
        ({}, {"RETRY_TIMES": "1.5"}, 2, "bad RETRY_TIMES"),
        ({}, {"REDIS_URL": "redis://:hunter2@127.0.0.1:{port}"}, 1, "cannot use Redis"),
        (
            {},
            {"MONGO_URI": "mongodb://me:hunter2@127.0.0.1:{port}/?serverSelectionTimeoutMS=200"},
            1,
            "cannot use MongoDB",
        ),
    ],
)
def test_the_spider_refuses_it(embedded, monkeypatch, options, settings, status, cause):
    monkeypatch.chdir(embedded.folder)
    (embedded.folder / "kept.jsonl").write_text("earlier work")
    given = {name: value.format(port=free_port()) for name, value in settings.items()}
    servers = dict.fromkeys(("REDIS_URL", "MONGO_URI"))
    crawler = Crawler(SiteSpider, servers | embedded.settings | given)
    with pytest.raises(CrawlerError) as raised:
        SiteSpider.from_crawler(crawler, **{"seeds": "http://127.0.0.1:9/"} | options)
    (line,) = str(raised.value).splitlines()
    assert (cause in line, "hunter2" in line, raised.value.exit_status) == (True, False, status)


@pytest.mark.parametrize(
    ("setting", "status"), [("LEASE_SECONDS=soon", 2), ("REDIS_URL=redis://127.0.0.1:{port}", 1)]
)
def test_scrapy_crawl_says_so_in_one_line_and_touches_nothing(embedded, setting, status):
    feed = embedded.folder / "kept.jsonl"
    feed.write_text("earlier work")
    flags = ["-O", feed.name, "-s", setting.format(port=free_port())]
    (line,) = embedded.crawl("http://127.0.0.1:9/", expect=status, flags=flags).stderr.splitlines()
    assert (line.startswith("Error: "), feed.read_text()) == (True, "earlier work")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["crawl", "--dpeth", "2"], "--depth"),
        (["crawl", "a.test", "-L", "loud"], "LOG_LEVEL"),
        (["crawl", "a.test", "-o", "feed.xyz"], "xyz"),
        (["status", "--crawl", "../x"], "bad crawl name"),
        (["export", "-o", "x.jsonl"], "there is no crawl 'default'"),
    ],
)
def test_the_crawler_command_refuses_it(embedded, arguments, cause):
    (line,) = embedded.run(*arguments, expect=2).stderr.splitlines()
    assert cause in line
    assert not (embedded.folder / "crawl-data").exists()


def test_a_run_that_fetches_nothing_says_why(embedded, serve):
    embedded.settings["HOST_PATIENCE_SECONDS"] = 1
    assert "answered 403" in embedded.crawl(serve({"/": Reply(status=403)}).url(), expect=1).stderr
    assert "cannot connect" in embedded.crawl(f"127.0.0.1:{free_port()}", crawl="refused", expect=1).stderr
