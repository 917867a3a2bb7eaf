"""Bad input gets one line that names the cause, and the interface's exit status."""

import pytest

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
        ({}, {"REDIS_URL": "redis://:hunter2@127.0.0.1:{port}"}, 1, "cannot use Redis"),
        (
            {},
            {"MONGO_URI": "mongodb://me:hunter2@127.0.0.1:{port}/?serverSelectionTimeoutMS=200"},
            1,
            "cannot use MongoDB",
        ),
    ],
)
def test_scrapy_crawl_refuses_it_and_touches_nothing(embedded, options, settings, status, cause):
    feed = embedded.folder / "kept.jsonl"
    feed.write_text("earlier work")
    embedded.settings |= {name: value.format(port=free_port()) for name, value in settings.items()}
    done = embedded.crawl("http://127.0.0.1:9/", expect=status, flags=["-O", feed.name], **options)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert "hunter2" not in line
    assert feed.read_text() == "earlier work"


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
