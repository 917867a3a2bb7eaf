"""`crawler.crawl`, `acrawl` and `crawler map`."""

import asyncio
import re
from datetime import timedelta

import pytest

import crawler
from tests.support.web import Reply, page, text_file, tree


@pytest.fixture
def here(project, monkeypatch):
    """This process, in the project's folder and with its settings."""
    monkeypatch.chdir(project.folder)
    for name, value in project.settings.items():
        monkeypatch.setenv(name, value)
    return project


def test_leaving_the_loop_stops_the_crawl_and_the_next_call_gives_the_whole_run(here, serve):
    site = serve(tree(40))
    options = {
        "crawl": "docs",
        "delay": 0.05,
        "headers": {"X-Key": "hunter2"},
        "deny": [re.compile("/P/39$", re.I)],
    }
    options["revisit_interval"] = timedelta(hours=2)
    for first in crawler.crawl(site.url(), **options):
        assert first.title.startswith("Page")
        break
    status = here.status("docs")
    assert status["state"] != "finished" and not status["workers"] and len(site.fetched) < 39

    async def resume():
        return [record.url async for record in crawler.acrawl(iter([site.url()]), **options)]

    assert sorted(asyncio.run(resume())) == sorted(site.url(path) for path in tree(39))
    assert {hit.headers["X-Key"] for hit in site.log} == {"hunter2"}


@pytest.mark.parametrize("project", ["embedded"], indirect=True)
def test_failures_are_crawler_errors(here):
    with pytest.raises(crawler.CrawlerError, match="did you mean 'depth'"):
        list(crawler.crawl("http://127.0.0.1:1/", dept=1))
    with pytest.raises(crawler.CrawlerError, match="no seed"):
        list(crawler.crawl())
    with pytest.raises(crawler.CrawlerError, match="not object"):
        list(crawler.crawl("http://127.0.0.1:1/", depth=object()))


def test_a_map_lists_sitemaps_and_links_and_stores_nothing(embedded, serve):
    site = serve({"/": page("Home", "/a", "/broken", "/private", "/logo.png", "http://other.test/")})
    site.pages |= {
        "/robots.txt": text_file(f"User-agent: *\nDisallow: /private\nSitemap: {site.url('/map.xml')}"),
        "/map.xml": text_file(f"<urlset><url><loc>{site.url('/orphan')}</loc></url></urlset>", "text/xml"),
        "/a": page("A", "/"),
        "/orphan": page("Orphan", "/behind"),
        "/behind": page("Behind"),
        "/logo.png": Reply(b"\x89PNG", content_type="image/png"),
    }
    listed = embedded.run("map", site.url(), "--delay", 0).stdout.split()
    assert sorted(set(listed) - {site.url("/logo.png")}) == [
        site.url(p) for p in ("/", "/a", "/behind", "/orphan")
    ]
    assert len(listed) == len(set(listed)) and "/private" not in site.counts
    assert not (embedded.folder / "crawl-data").exists()
