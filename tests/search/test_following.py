import json
import random
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from crawler.errors import BadInputError, UnavailableError
from crawler.search import Searcher, indexer
from tests.search.sources import ListSource
from tests.support.servers import wait_until


@contextmanager
def following(source):
    stop = threading.Event()
    with Searcher(source) as follower, ThreadPoolExecutor(1) as pool:
        running = pool.submit(follower.follow, stop)
        try:
            wait_until(lambda: (state := follower._index.state()) and state.followed)
            yield
        finally:
            stop.set()
            running.result()


def test_the_index_mirrors_any_sequence_of_changes(source, find, monkeypatch):
    monkeypatch.setattr(indexer, "_BATCH", 3)
    rng = random.Random(4)
    for _ in range(12):
        for _ in range(rng.randrange(12)):
            id, word = str(rng.randrange(4)), rng.choice(["alpha", "beta"])
            if rng.random() < 0.2:
                source.remove(id)
            else:
                source.put(id, word, change=rng.choice(["new", "changed", "unchanged", "gone"]))
        for word in ("alpha", "beta"):
            expected = {id for id, r in source.current.items() if r["text"] == word and r["change"] != "gone"}
            assert set(find(word)) == expected


def test_a_page_delivered_again_is_not_analysed_again(source, searcher, monkeypatch):
    source.put("a", "alpha", fetched_at=1)
    searcher.update()
    monkeypatch.setattr(indexer, "make_entry", None)
    source.put("a", "alpha", fetched_at=2)
    assert searcher.update() == 1


def test_odd_records_do_not_stop_the_index(source, find):
    source.put("empty", None, title=None, keywords=None, fields=None, published="soon", page_type=None)
    source.put(
        "odd",
        "x" * 70_000 + " \ud800 \x00 needle",
        category="\ud800" + "c" * 70_000,
        fields={"a b": [1, None]},
    )
    assert find("needle") == find("a_b:1") == ["odd"]


KILLED = """
import os, signal, sys
from pathlib import Path
from crawler.search import Searcher, indexer
from tests.search.sources import ListSource

indexer._BATCH, indexer._COMMIT_SECONDS = 10, 0
source = ListSource(Path(sys.argv[1]), identity=sys.argv[2])
for n in range(50):
    source.put(str(n), "alpha")
Searcher(source, progress=lambda read: read == 30 and os.kill(os.getpid(), signal.SIGKILL)).update()
"""


def test_a_killed_writer_is_resumed_where_it_committed(source, back_end):
    killed = subprocess.run([sys.executable, "-c", KILLED, source.data_dir, source.identity])
    assert killed.returncode == -signal.SIGKILL
    for n in range(50):
        source.put(str(n), "alpha")
    read = []
    with Searcher(source, progress=read.append) as searcher:
        assert searcher.search("alpha").total == 50
    assert read == [30]


def test_another_crawl_of_the_same_name_gets_a_new_index(source, find):
    source.put("old", "alpha")
    assert find("alpha") == ["old"]
    again = ListSource(source.data_dir, identity="another")
    again.put("new", "alpha")
    with Searcher(again) as searcher:
        assert [hit.id for hit in searcher.search("alpha").hits] == ["new"]
        searcher.drop()


@pytest.mark.parametrize("damaged", ["state.json", "*/meta.json", "*/*.idx"])
def test_a_damaged_index_is_built_again(source, folder, damaged, monkeypatch):
    monkeypatch.delenv("SEARCH_URL", raising=False)
    source.put("a", "alpha")
    with Searcher(source) as first:
        first.update()
    for path in (folder / "index").glob(damaged):
        path.write_bytes(b"rubbish")
    with Searcher(source) as second:
        assert second.search("alpha").total == 1


def test_searchers_that_take_turns_to_write_leave_no_file_behind(source, folder, monkeypatch):
    monkeypatch.delenv("SEARCH_URL", raising=False)
    with Searcher(source) as one, Searcher(source) as other:
        for n in range(8):
            source.put(str(n % 3), f"edition{n}")
            (one, other)[n % 2].update()
    (meta,) = folder.glob("index/*/meta.json")
    assert len(list(meta.parent.glob("*.idx"))) == len(json.loads(meta.read_text())["segments"])


def test_many_may_search_at_once_straight_after_a_crawl(source, searcher):
    for n in range(500):
        source.put(str(n), "alpha")

    def total(shared):
        with Searcher(source) as own:
            return (searcher if shared else own).search("alpha", facets=True).facets["type"]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(total, [True, False] * 3)) == [{"article": 500}] * 6


def test_a_searcher_in_a_hurry_answers_from_what_is_indexed(source, back_end):
    for n in range(300):
        source.put(str(n), "alpha")
    with Searcher(source, wait=0) as searcher:
        first, second = searcher.search("alpha"), searcher.search("alpha")
    assert (first.total, second.total, second.notes) == (200, 300, ())
    assert "catching up" in first.notes[0]


def test_a_follower_feeds_other_searchers_and_steps_aside_for_a_rebuild(source, searcher, find):
    with following(source):
        source.put("a", "alpha")
        wait_until(lambda: find("alpha") == ["a"])
        assert searcher.rebuild(compact=True) == 1
        wait_until(lambda: searcher._index.state().followed)
        source.remove("a")
        wait_until(lambda: searcher.search("alpha").total == 0)
    source.put("b", "alpha")
    assert find("alpha") == ["b"]


def test_a_follower_outlasts_an_outage_of_the_store(source, searcher, monkeypatch, caplog):
    def down(cursor, limit):
        raise UnavailableError("the store is down")

    monkeypatch.setattr(indexer, "_RETRY_SECONDS", 0.01)
    with following(source):
        source.changes = down
        wait_until(lambda: "the store is down" in caplog.text)
        source.put("a", "alpha")
        del source.changes
        wait_until(lambda: searcher._index.state().cursor == "1")


def test_dropping_keeps_only_the_users_files(source, folder, searcher):
    (folder / "dictionary.txt").write_text("蓝清", encoding="utf-8")
    source.put("a", "alpha")
    searcher.search("alpha")
    searcher.drop()
    assert searcher._index.state() is None
    assert [path.name for path in folder.iterdir() if path.suffix != ".lock"] == ["dictionary.txt"]


def test_machines_that_share_opensearch_share_one_index_and_one_writer(source, back_end, searcher, tmp_path):
    if back_end != "opensearch":
        pytest.skip("an embedded index belongs to one machine")
    source.put("a", "alpha")
    searcher.update()
    elsewhere = ListSource(tmp_path / "elsewhere", identity=source.identity)
    elsewhere.writes, elsewhere.current, read = source.writes, source.current, []
    with following(source), Searcher(elsewhere, progress=read.append) as other:
        source.put("b", "alpha")
        wait_until(lambda: other.search("alpha").total == 2)
    assert read == []


def test_an_unreachable_server_is_an_error_without_the_password(source, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SEARCH_URL", f"http://ada:hunter2@127.0.0.1:{deaf.getsockname()[1]}")
        with Searcher(source) as searcher, pytest.raises(UnavailableError, match="cannot reach") as raised:
            searcher.search("alpha")
    assert "hunter2" not in str(raised.value)
    monkeypatch.setenv("SEARCH_URL", "localhost:9200")
    with pytest.raises(BadInputError, match="SEARCH_URL"):
        Searcher(source)
