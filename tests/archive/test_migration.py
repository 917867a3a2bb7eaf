"""One crawl with a history goes from the embedded store to MongoDB, and back to another folder."""

import gzip
import io
from contextlib import closing

import pytest
from warcio import ArchiveIterator

from crawler.archive.migration import migrate
from crawler.errors import BadInputError
from crawler.inputs.order import read_order
from crawler.runs.submit import submit
from crawler.store.schema import CRAWLS, HASHES, META, PAGES, TABLES, WORKERS
from tests.support.commands import printed_by
from tests.support.project import Project
from tests.support.web import Reply, page, prose, tree


def contents(project):
    with closing(project.backends()) as backends:
        return {
            table.name: [
                {name: value for name, value in row.items() if name not in ("_seq", *table.local)}
                for row in backends.store.scan(table, {})
            ]
            for table in TABLES
            if table not in (META, CRAWLS, WORKERS)
        }


def test_every_table_says_whose_its_rows_are():
    assert {table for table in TABLES if "crawl" not in table.columns} == {META, CRAWLS, HASHES}


def test_a_crawl_moves_both_ways_and_its_parts_can_be_deleted(embedded, on_servers, serve, tmp_path):
    site, other = serve(tree(12)), serve({"/": page("Original", text=prose("shared", 20))})
    sent = {
        "Set-Cookie": "id=hunter2",
        "X-Auth-Token": "hunter2",
        "Link": ["<a>", "<b>"],
        "Content-Encoding": "gzip",
    }
    site.pages["/p/1"] = Reply(gzip.compress(site.pages["/p/1"].encode()), headers=sent)
    printed_by(embedded, "watch", "add", "zebras", "zebra")
    embedded.crawl(site.url(), other.url())
    site.pages["/p/5"] = page("Page 5", body="<p>A zebra came by, and the harbour closed for the day.</p>")
    site.pages["/p/6"] = page("Original", text=prose("shared", 20))
    embedded.crawl(site.url(), other.url(), believe_after="now")
    printed_by(embedded, "schedule", "add", site.url(), "--cron", "0 0 1 1 *")
    before, folder = contents(embedded), embedded.settings["CRAWLER_DATA"]
    assert before["versions"] and before["watches"] and before["schedules"] and before["hashes"]

    def interrupt(table, rows):
        if table == "snapshots":
            raise KeyboardInterrupt

    with closing(on_servers.backends()) as backends:
        with pytest.raises(KeyboardInterrupt):
            migrate(backends, folder, "default", interrupt)
        with pytest.raises(BadInputError, match="half copied"):
            submit(backends, read_order({"seeds": site.url()}))
        resumed = set()
        assert migrate(backends, folder, "default", lambda table, _: resumed.add(table)) == 13
        assert PAGES.name not in resumed
    assert contents(on_servers) == before
    on_servers.crawl(site.url(), other.url())
    assert on_servers.status()["changes"] == {"new": 0, "changed": 0, "unchanged": 13, "gone": 0}
    with pytest.raises(BadInputError, match="already"):
        printed_by(on_servers, "migrate", "--from", folder)

    back = Project(tmp_path / "back")
    printed_by(back, "migrate", "--from", on_servers.settings["MONGO_URI"])
    assert contents(back) == contents(on_servers)
    assert site.url("/p/5") in printed_by(back, "search", "zebra")

    printed_by(back, "export", "-o", "all.warc", "--match", "/p/1$")
    archive = (back.folder / "all.warc").read_bytes()
    (headers,) = (
        one.http_headers for one in ArchiveIterator(io.BytesIO(archive)) if one.rec_type == "response"
    )
    assert [value for name, value in headers.headers if name == "Link"] == ["<a>", "<b>"]
    assert headers["Server"] and not headers["Content-Encoding"] and b"hunter2" not in archive

    assert back.pages(site=site.host)["/p/6"]["duplicate_of"] == other.url()
    printed_by(back, "delete", "--site", other.host)
    assert back.pages()["/p/6"]["duplicate_of"] is None
    printed_by(back, "delete", "--match", "/p/5$")
    left = contents(back)
    assert len(left["pages"]) == 11 and len(left["versions"]) == 1
    assert len(left["snapshots"]) == 12 and "zebra came" not in str(left)
    assert "No page matches" in printed_by(back, "search", "zebra")
    with pytest.raises(BadInputError, match="every page"):
        printed_by(back, "delete", "--match", "")
