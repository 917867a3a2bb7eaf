import pytest

from crawler.store.mongo import MongoStore
from crawler.store.sqlite import SqliteStore


@pytest.fixture(params=["sqlite", "mongo"])
def open_store(request, tmp_path):
    """Each call is another connection to the same store."""
    uri = request.getfixturevalue("mongo_uri") if request.param == "mongo" else None
    opened = []

    def connect():
        opened.append(MongoStore(uri) if uri else SqliteStore(tmp_path))
        return opened[-1]

    yield connect
    for store in opened:
        store.close()


@pytest.fixture
def store(open_store):
    return open_store()
