from contextlib import closing

import pytest
from pymongo import MongoClient

from crawler.errors import CrawlerError, UnavailableError
from crawler.store.mongo import MongoStore
from crawler.store.schema import META


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ("", {"w": "majority", "j": True, "wtimeout": 20_000}),
        ("?w=0", {"w": "majority", "j": True, "wtimeout": 20_000}),
        ("?w=1&wtimeoutMS=500", {"w": 1, "j": True, "wtimeout": 500}),
    ],
)
def test_writes_wait_for_a_majority_unless_the_uri_says_otherwise(mongo_uri, options, wanted):
    with closing(MongoStore(mongo_uri + options)) as store:
        assert store._database.write_concern.document == wanted


def test_errors_that_waiting_cannot_cure_are_not_outages(mongo_uri):
    with closing(MongoStore(mongo_uri)) as store, MongoClient(mongo_uri) as client:
        client.get_database().command("collMod", META.name, validator={"never": {"$exists": True}})
        for cause, attempt in {
            "validation": lambda: store.put(META, [{"_id": "a"}]),
            "password": lambda: MongoStore(mongo_uri.replace("//", "//nobody:wr0ng@")),
            "different case": lambda: MongoStore(mongo_uri.replace("/test", "/TEST")),
            "write concern": lambda: MongoStore(f"{mongo_uri}?w=3").put(META, [{"_id": "b", "never": 1}]),
        }.items():
            with pytest.raises(CrawlerError, match=cause) as raised:
                attempt()
            assert not isinstance(raised.value, UnavailableError) and "wr0ng" not in str(raised.value)
