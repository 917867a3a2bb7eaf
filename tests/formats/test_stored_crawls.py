"""Every release opens the crawls that every earlier one stored. docs/formats.md has the rules."""

import signal
import sqlite3
from contextlib import closing

import pytest
from warcio import ArchiveIterator

from crawler.api.templates import list_templates
from crawler.config.options import Options
from crawler.export import export
from crawler.forms.catalog import list_forms
from crawler.frontier.sqlite.schema import boot_id
from crawler.runs.run import list_runs
from crawler.store.schema import FORMAT
from tests.formats import archives, pages
from tests.formats.pages import CANAL, EXHIBITION, ORIGIN, SLOW
from tests.support.servers import wait_until


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, project):
    """The records as they read when they were stored. On servers, Redis starts empty."""
    return archives.restore(project, archives.FOLDER / str(request.param))


def check_records(project, stored):
    records = project.records()
    assert [
        {name: record[name] for name in old} for old, record in zip(stored, records, strict=True)
    ] == stored
    found = project.pages()
    assert found.keys() == {"/", "/ferry", "/copy", "/zh", "/new", "/lamps/1", "/tides", "/canal"}
    assert found["/copy"].duplicate_of == f"{ORIGIN}/ferry"
    assert found["/new"].aliases == [f"{ORIGIN}/old"]
    assert found["/lamps/1"].fields == {"price": 49.5}
    assert all(part in found["/canal"].text for part in CANAL)
    changes = {path: record.change for path, record in project.pages(changes=True).items()}
    assert changes == {"/copy": "new", "/zh": "changed", "/closing": "gone"}


def check_history_and_why(crawl):
    versions = crawl.history(f"{ORIGIN}/zh", text=True)
    assert [version["text"] for version in versions] == [EXHIBITION.format(30), EXHIBITION.format(45)]
    assert [event["change"] for event in crawl.history(f"{ORIGIN}/closing")] == ["new", "gone"]
    assert crawl.why(f"{ORIGIN}/old")["then"]["state"] == "stored"
    assert crawl.why(f"{ORIGIN}/private")["reason"] == "robots"
    assert crawl.why("https://elsewhere.example/")["reason"] == "scope"
    assert crawl.why(f"{ORIGIN}/ferry")["listed_date"].startswith("2025-03-01")
    assert crawl.why(f"{ORIGIN}/canal?page=2")["part_of"] == f"{ORIGIN}/canal"
    assert (crawl.status()["run"], crawl.status()["changes"]["gone"]) == (2, 1)


def check_snapshots(crawl, path):
    export(crawl.pages(snapshots=True), str(path))
    with path.open("rb") as file:
        bodies = {r.rec_headers["WARC-Target-URI"]: r.content_stream().read() for r in ArchiveIterator(file)}
    site = pages.pages_of(2)
    assert bodies[f"{ORIGIN}/zh"] == site["/zh"].body
    assert bodies[f"{ORIGIN}/canal?page=2"] == site["/canal?page=2"].encode()


def serve_until_done(project):
    """A worker carries out the stored schedule, and resumes the interrupted run."""
    frontier = project.folder / "crawl-data" / "frontier.sqlite"
    if frontier.exists():
        # As if the machine had not been restarted since, so that the stored queue itself is read.
        with closing(sqlite3.connect(frontier)) as sql, sql:
            sql.execute("UPDATE runs SET boot = ?", (boot_id(),))
    with closing(pages.serve(3)) as site, closing(project.backends()) as backends:
        worker = project.start("worker", PARSE_PROCESSES=1)
        wait_until(lambda: worker.stderr.count("finished in") == 2 or not worker.is_running, 180)
        assert [(run.number, run.state) for run in list_runs(backends.store)] == [
            (3, "finished"),
            (1, "finished"),
        ]
        worker.send(signal.SIGTERM)
        assert ("rebuilding" in worker.wait().stderr) != frontier.exists()
    return site


def test_a_stored_crawl_opens_whole_and_goes_on(project, stored, tmp_path):
    check_records(project, stored)
    with project.open() as crawl:
        check_history_and_why(crawl)
        check_snapshots(crawl, tmp_path / "pages.warc")
        assert [hit.url for hit in crawl.search("图书馆")] == [f"{ORIGIN}/zh"]
    with closing(project.backends()) as backends:
        assert [template["toml"] for template in list_templates(backends, "default")] == [pages.LAMPS]
        assert [form["query_field"] for form in list_forms(backends.store, "default", Options())] == ["q"]

    site = serve_until_done(project)

    assert 304 in {hit.status for hit in site.log}
    changes = project.pages(changes=True)
    assert {path: (page.change, page.duplicate_of) for path, page in changes.items()} == {
        "/reprint": ("new", f"{ORIGIN}/ferry")
    }
    with project.open() as crawl:
        assert crawl.status()["changes"]["unchanged"] == len(stored)
        assert crawl.search("permission")[0].url == f"{ORIGIN}/reprint"
    assert [site.fetched[path] for path in SLOW] == [0, 1, 1, 1]
    assert project.pages("interrupted").keys() == set(SLOW)
