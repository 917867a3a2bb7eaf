"""What happens when the schema of a release and that of a store differ, and what MongoDB cannot hold."""

import math
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import reduce

import pytest

from crawler.errors import CrawlerError
from crawler.store.mongo import MongoStore
from crawler.store.schema import FORMAT, META, PAGES, TABLES, VISITS
from crawler.store.sqlite import SqliteStore

LATER_VISITS = replace(VISITS, indexes=(*VISITS.indexes, ("crawl", "status")))


@pytest.fixture
def upgrade(monkeypatch):
    """Stores opened after the call have the schema of a later release."""

    def install():
        tables = tuple(LATER_VISITS if table is VISITS else table for table in TABLES)
        for module in ("sqlite", "mongo"):
            monkeypatch.setattr(f"crawler.store.{module}.TABLES", tables)

    return install


def test_a_new_index_holds_the_old_rows_and_an_earlier_release_keeps_it_whole(
    open_store, upgrade, monkeypatch
):
    open_store().put(VISITS, [{"_id": "old", "crawl": "c", "status": 404, "odd": math.nan}])
    upgrade()
    later = open_store()
    later.put(LATER_VISITS, [{"_id": "later", "crawl": "c", "status": 404}, {"_id": "other", "crawl": "c"}])
    monkeypatch.undo()
    open_store().put(VISITS, [{"_id": "rolled back", "crawl": "c", "status": 404}])
    found = later.find(LATER_VISITS, {"crawl": "c", "status": 404})
    assert [row["_id"] for row in found] == ["later", "old", "rolled back"]


def test_a_store_of_a_newer_format_is_left_as_it_is(tmp_path):
    with closing(SqliteStore(tmp_path)) as store:
        store.update(META, {"store": {"format": FORMAT + 1}})
    with closing(sqlite3.connect(tmp_path / SqliteStore.FILE)) as sql:
        sql.execute("ALTER TABLE visits RENAME TO outcomes")
    before = (tmp_path / SqliteStore.FILE).read_bytes()
    with pytest.raises(CrawlerError, match="newer Siftnet"):
        SqliteStore(tmp_path)
    assert (tmp_path / SqliteStore.FILE).read_bytes() == before


def test_a_row_that_mongodb_cannot_hold_is_no_outage(mongo_uri):
    """A worker would wait for an outage to end, and one page would stop the crawl."""
    nested = reduce(lambda inner, _: {"a": inner}, range(190), {})
    with closing(MongoStore(mongo_uri)) as store:
        store.put(PAGES, [{"_id": "large", "text": "x" * 9_000_000}])
        for write in (
            lambda: store.put(PAGES, [{"_id": "deep", "fields": nested}]),
            lambda: store.add(VISITS, [{"_id": "deep", "request": nested}]),
            lambda: store.update(PAGES, {"large": {"more": "x" * 9_000_000}}),
        ):
            with pytest.raises(ValueError, match="cannot hold"):
                write()
