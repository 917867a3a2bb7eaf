"""The promises of crawler.store.base, on every back end."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from crawler.errors import CrawlerError
from crawler.store.base import Above, AnyOf
from crawler.store.schema import CRAWLS, FORMAT, HASHES, META, PAGES, VISITS


def visit(name, **more):
    return {"_id": name, "crawl": "c", "run": 1} | more


def test_values_stay_data_whatever_they_hold(store):
    awkward = {
        "text": "$text '); DROP TABLE visits; -- 中文 \0 😀",
        "fields": {"$set": {"a.b": ["$$NOW", None, 1.5]}},
    }
    row = visit("$a", data=b"\0\xff", big=2**62, **awkward)
    store.put(VISITS, [row])
    store.add(VISITS, [row | {"_id": "b"}])
    store.put(VISITS, [visit("c", data=b"\0\xff", big=2**62)])
    store.update(VISITS, {"c": awkward})
    assert store.get(VISITS, ["$a", "b", "c", "none"]) == {
        name: row | {"_id": name} for name in ("$a", "b", "c")
    }


def test_put_replaces_and_add_does_not(store):
    store.put(VISITS, [visit("a", old=True)])
    store.put(VISITS, [visit("a", run=2)])
    assert store.add(VISITS, [visit("a", run=3), visit("b", run=3)]) == {"a"}
    assert store.find(VISITS, {"crawl": "c"}) == [visit("a", run=2), visit("b", run=3)]


@pytest.mark.parametrize("likely_new", [False, True])
def test_a_stale_write_never_replaces_a_newer_one(store, likely_new):
    for stamp, text in (("2", "new"), ("1", "stale"), ("2", "repeated")):
        store.put(
            VISITS, [visit("a", _stamp=stamp, text=text), visit(f"other {text}")], likely_new=likely_new
        )
        assert store.get(VISITS, ["a"])["a"]["text"] != "stale"
    assert (store.get(VISITS, ["a"])["a"]["text"], store.count(VISITS, {"crawl": "c"})) == ("repeated", 4)
    assert store.update(VISITS, {"a": {"_stamp": "1", "text": "stale"}, "other new": {"_stamp": "1"}}) == 1
    assert store.get(VISITS, ["a"])["a"]["text"] == "repeated"


def test_rows_are_found_by_their_indexed_fields_in_order_of_id(store):
    store.put(
        VISITS,
        [visit(f"{n:03}", run=n % 3, spilled=n == 7) for n in range(100)] + [visit("x", crawl="other")],
    )
    assert [row["_id"] for row in store.scan(VISITS, {"crawl": "c", "run": 1}, 7)] == [
        f"{n:03}" for n in range(1, 100, 3)
    ]
    assert store.count(VISITS, {"crawl": "c", "run": Above(1)}) == 33
    assert store.count(VISITS, {"crawl": "c", "run": AnyOf([0, 2])}) == 67
    assert [row["run"] for row in store.find(VISITS, {"crawl": "c", "spilled": True}, fields=["run"])] == [1]
    assert store.find(VISITS, {"crawl": "other"}, fields=()) == [{"_id": "x"}]
    assert store.get(VISITS, ["x"], ()) == {"x": {"_id": "x"}}
    store.update(VISITS, {"007": {"spilled": False}, "absent": {"spilled": True}})
    assert store.find(VISITS, {"crawl": "c", "spilled": True}, fields=()) == []
    store.delete(VISITS, {"crawl": "c"})
    assert [row["_id"] for row in store.find(VISITS, {})] == ["x"]
    with pytest.raises(ValueError, match="no index"):
        store.find(VISITS, {"text": "a"})


def test_of_many_racing_writers_exactly_one_wins(open_store):
    stores = [open_store() for _ in range(4)]
    stores[0].add(CRAWLS, [{"_id": "c", "revision": 0}])

    def race(number):
        taken = stores[number].add(HASHES, [{"_id": f"h{key}", "by": number} for key in range(50)])
        won = stores[number].update(CRAWLS, {"c": {"revision": 1}}, {"revision": 0})
        view = stores[number].get(HASHES, [f"h{key}" for key in range(50)])
        assert taken == {key for key, row in view.items() if row["by"] != number}
        return won, view

    with ThreadPoolExecutor(4) as threads:
        wins, views = zip(*threads.map(race, range(4)), strict=True)
    assert sum(wins) == 1
    assert len(views[0]) == 50
    assert all(view == views[0] for view in views)


def test_changes_delivers_every_write_and_then_nothing(store):
    def drain(cursor):
        seen, more = {}, True
        while more:
            rows, cursor, more = store.changes(PAGES, "c", cursor, 7)
            seen |= {row["_id"]: row["text"] for row in rows}
        return seen, cursor

    store.put(PAGES, [{"_id": str(n), "crawl": "c" if n else "other", "text": "old"} for n in range(30)])
    seen, cursor = drain(None)
    assert seen == {str(n): "old" for n in range(1, 30)}
    assert drain(cursor)[0] == {}
    store.update(PAGES, {"5": {"text": "new"}})
    assert drain(cursor)[0] == {"5": "new"}


def test_a_store_keeps_its_identity_and_refuses_a_newer_format(open_store):
    store = open_store()
    assert open_store().identity == store.identity
    store.update(META, {"store": {"format": FORMAT + 1}})
    with pytest.raises(CrawlerError, match=f"newer Siftnet, in format {FORMAT + 1}"):
        open_store()
