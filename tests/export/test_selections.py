"""One site on two days, exported in every way after each."""

import csv
import json
import shutil
from contextlib import closing
from datetime import date, datetime

import openpyxl
import pytest
import sqlalchemy
from pyarrow import parquet

from crawler.api.export import Export
from crawler.archive.selection import Selection
from crawler.errors import BadInputError, CrawlerError
from crawler.store.sqlite import SqliteStore
from tests.support.project import Project
from tests.support.servers import PostgresServer, S3Server
from tests.support.web import Reply, Site, page, prose

GONE_PIPELINE = """
import json

class Index:
    async def process_gone(self, item):
        with open("gone.jsonl", "a") as file:
            print(json.dumps(item["url"]), file=file)
"""
CONFIG = """
[[templates]]
name = "lamp"
url = "/lamp/"
fields = { price = { css = ".price", type = "number" }, "Maker's %s" = ".maker" }
"""


def dated(name, day, **keywords):
    return page(name, head=f'<meta property="article:published_time" content="{day}">', **keywords)


def lamp(number, price):
    return page(f"Lamp {number}", body=f'<p class="price">{price}</p><p class="maker">Acme {number}</p>')


def linking(target):
    return page(
        "Links", body=f'<p>Read more about all of this in <a href="{target}">the report</a> today.</p>'
    )


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    """The project as it was after each day, and the site."""
    story = prose("story", 20)
    pages = {
        "/quay": dated("=Quay works", "2026-03-02", text=f"The new quay opens. {prose(1)}"),
        "/pier": dated("Pier", "2026-03-05", text=f"The pier is beside the quay. {prose(2)}"),
        "/story": dated("Story", "2026-01-01", text=story),
        "/copy": dated("Story", "2026-01-02", text=story),
        "/lamp/1": lamp(1, 10),
        "/lamp/2": lamp(2, 20),
        "/links": linking("/quay"),
    }
    with closing(Site(pages | {"/": page("Home", *pages)})) as site:
        first, second = (Project(tmp_path_factory.mktemp("day")) for _ in range(2))
        (first.folder / "crawl.toml").write_text(CONFIG)
        first.crawl(site.url(), config="crawl.toml")
        shutil.copytree(first.folder, second.folder, dirs_exist_ok=True)
        gone = dict.fromkeys(("/story", "/lamp/2"), Reply(status=410))
        site.pages |= gone | {"/lamp/1": lamp(1, 12.5), "/links": linking("/pier")}
        (second.folder / "own.py").write_text(GONE_PIPELINE)
        flags = ["-s", 'ITEM_PIPELINES={"own.Index": 600}']
        second.crawl(site.url(), config="crawl.toml", changes="content", flags=flags)
        yield first, second, site


def write(project, target, *, table=None, chunks=None, columns=None, **selection):
    with project.open() as crawl:
        return Export(crawl, Selection(**selection), table, chunks, columns).write(str(target))


def changes(project, **selection):
    return {path: record["change"] for path, record in project.pages(**selection).items()}


def test_a_pipeline_can_ask_to_hear_of_gone_pages(days):
    _, second, site = days
    assert sorted(second.read_jsonl("gone.jsonl")) == [site.url("/lamp/2"), site.url("/story")]


def test_the_copy_that_takes_over_is_a_change_among_originals(days):
    first, second, _ = days
    assert first.pages()["/copy"].duplicate_of and "/copy" not in changes(second, changes=True)
    usual = {"/story": "gone", "/lamp/2": "gone", "/lamp/1": "changed", "/links": "changed"}
    assert changes(second, changes=True, unique=True) == usual | {"/copy": "new"}
    assert changes(second, since=1, unique=True) == usual | {"/copy": "new"}
    assert changes(second, since=2, unique=True) == {}


def test_a_changed_link_is_a_change_of_content_with_its_snapshot_and_a_diff(days):
    _, second, site = days
    record = second.pages(snapshots=True)["/links"]
    assert "/pier" in record.markdown and b"/pier" in record.snapshot and record.version == 2
    with second.open() as crawl:
        assert "pier" in json.dumps(crawl.diff(site.url("/links"))["differences"])


def test_a_query_and_a_pattern_select_and_columns_are_picked_as_typed(days, tmp_path):
    first, _, site = days
    assert list(first.pages(query="quay")) == ["/pier", "/quay"]
    assert list(first.pages(query="quay", match=r"/q\w+$")) == ["/quay"]
    write(first, tmp_path / "a.jsonl", match="lamp/1", columns=" Title，URL, price,")
    expected = {"title": "Lamp 1", "url": site.url("/lamp/1"), "price": 10}
    assert json.loads((tmp_path / "a.jsonl").read_text()) == expected
    write(first, tmp_path / "a.parquet", match="lamp/1", columns="title url, price")
    assert parquet.read_table(tmp_path / "a.parquet").to_pylist() == [expected]
    assert write(first, tmp_path / "none.csv", query="zeppelin", columns="url,price") == 0


@pytest.mark.parametrize(
    ("target", "keywords", "words"),
    [
        ("a.csv", {"columns": "titel"}, "did you mean 'title'"),
        ("a.csv", {"columns": "_stamp"}, "no column is called"),
        ("a.csv", {"match": "("}, "bad match"),
        ("a.csv", {"chunks": 3}, "from 50 up"),
        ("folder/", {"table": "fields"}, "a table is written to a file"),
        ("a.warc", {"columns": "url"}, "no columns"),
        ("s3:/bucket/a.jsonl", {}, "write s3://"),
        ("postgresql://me:p@ss/word@127.0.0.1:1/db", {}, "as %40"),
        ("gopher://user:secret@host/a.jsonl", {}, "cannot export to gopher://"),
    ],
)
def test_a_bad_export_is_refused_and_writes_nothing(days, tmp_path, monkeypatch, target, keywords, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInputError, match=words):
        write(days[0], target, **keywords)
    assert list(tmp_path.iterdir()) == []


def test_excel_has_dates_links_and_a_frozen_header_and_text_is_no_formula(days):
    first, _, site = days
    first.run("export", "--query", "quay", "--columns", "title,published,url,first_seen", "-o", "日报.xlsx")
    sheet = openpyxl.load_workbook(first.folder / "日报.xlsx").active
    title, published, url, seen = sheet[3]
    assert (title.value, title.data_type, published.value) == ("=Quay works", "s", datetime(2026, 3, 2))
    assert url.hyperlink.target == site.url("/quay") and seen.is_date
    assert sheet.freeze_panes == "A2" and sheet.column_dimensions["C"].width > len(url.value)


def test_a_table_of_changes_says_which_and_carries_its_page(days, tmp_path):
    write(days[1], tmp_path / "t.csv", table="fields", changes=True)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["page_title"]: (row["price"], row["change"]) for row in csv.DictReader(file)}
    assert rows == {"Lamp 1": ("12.5", "changed"), "Lamp 2": ("20", "gone")}


@pytest.mark.parametrize("selection", [{}, {"changes": True}])
def test_a_second_export_to_a_folder_removes_gone_pages_and_nothing_else(days, tmp_path, selection):
    (tmp_path / "mine.md").write_text("My notes.")
    write(days[0], tmp_path)
    write(days[1], tmp_path, **selection)
    names = {path.name.rpartition("-")[0] or path.name for path in tmp_path.rglob("*.md")}
    assert names == {"mine.md", "index", "quay", "pier", "copy", "lamp-1", "links"}


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    """The export's target, and the address to read it by."""
    if request.param == "sqlite":
        yield tmp_path / "pages.sqlite", f"sqlite:///{tmp_path}/pages.sqlite"
    else:
        with PostgresServer() as server:
            yield server.url, server.url.replace("://", "+psycopg://")


def test_a_database_is_typed_and_kept_in_step(days, database):
    (first, second, site), (target, address) = days, database
    engine = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool)

    def rows(name):
        table = sqlalchemy.Table(name, sqlalchemy.MetaData(), autoload_with=engine)
        with engine.connect() as connection:
            return [row._asdict() for row in connection.execute(table.select())]

    for shape in ({}, {"table": "fields"}, {"chunks": 500}):
        write(first, target, **shape)
        write(second, target, changes=True, **shape)
        write(second, target, **shape)
    pages = {row["url"].removeprefix(site.origin): row for row in rows("pages")}
    assert pages.keys() == second.pages().keys() and len(rows("pages")) == len(pages)
    assert (pages["/lamp/1"]["price"], pages["/lamp/1"]["Maker_s_s"]) == (12.5, "Acme 1")
    assert pages["/quay"]["published"] == date(2026, 3, 2) and pages["/quay"]["aliases"] == []
    assert [(row["page_title"], row["price"]) for row in rows("fields")] == [("Lamp 1", 12.5)]
    with second.open() as crawl:
        assert sorted(row["id"] for row in rows("chunks")) == sorted(one.id for one in crawl.chunks(500))


def test_an_export_does_not_write_into_a_crawls_own_store(days, tmp_path):
    SqliteStore(tmp_path).close()
    with pytest.raises(BadInputError, match="own store"):
        write(days[0], tmp_path / SqliteStore.FILE)


def test_a_database_that_is_down_is_named_without_its_password(days):
    with pytest.raises(CrawlerError, match=r"cannot write postgresql://\*\*\*@127") as raised:
        write(days[0], "postgresql://me:hunter2@127.0.0.1:1/pages")
    assert "hunter2" not in str(raised.value)


def test_an_object_store_takes_files_and_folders(days, tmp_path, monkeypatch):
    import fsspec

    with S3Server(tmp_path / "s3") as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        store = fsspec.filesystem("s3")
        store.mkdir("bucket")
        assert write(days[0], "s3://bucket/x.jsonl") == len(store.cat("bucket/x.jsonl").splitlines()) == 8
        for day in days[:2]:
            write(day, "s3://bucket/manual/")
        assert len(store.find("bucket/manual")) == 6
        with pytest.raises(CrawlerError, match=r"cannot write s3://absent/x\.jsonl"):
            write(days[0], "s3://absent/x.jsonl")
