"""Sources, watches and their feeds, through the HTTP API."""

import feedparser
import pytest

from crawler.config.settings import Config
from crawler.watch.receivers import NotDeliveredError, Receiver
from crawler.web.access import Access
from tests.support.notices import Board
from tests.support.web import Reply
from tests.web.serving import refusal

DAILY = "/api/crawls/daily"


def test_sources_are_previewed_added_watched_and_removed(server, serve):
    board, other = Board(serve, "发改委", 12), Board(serve, "财政局", 4)
    board.title = lambda number: f"第{number}号数据中心&lt;img src=x&gt;招标公告"
    preview = server.send_json("/api/sources/preview", url=board.url)
    assert (len(preview["rows"]), preview["has_more"], preview["rows"][0]["url"]) == (
        10,
        True,
        board.link(12),
    )

    watch = server.send_json(f"{DAILY}/watches", name="机房", query="title:数据中心 source:发改委")
    server.send_json(f"{DAILY}/sources", sources=[{"name": "发改委", "url": board.url}], delay=0)
    server.finished("daily")
    (added,) = server.send_json(f"{DAILY}/sources", sources=f"财政局,{other.url}")["items"]
    server.finished("daily", run=2)
    sources = {one["name"]: one for one in server.ask(f"{DAILY}/sources")["items"]}
    assert sources["财政局"]["newest"]["url"] == other.link(4) and sources["发改委"]["trouble"] is None

    feed = feedparser.parse(server.get(watch["feed"]).content)
    assert not feed.bozo and [entry.link for entry in feed.entries] == [
        board.link(n) for n in range(12, 0, -1)
    ]
    assert feed.entries[0].title_detail.type == "text/plain" and "<img" in feed.entries[0].title
    assert server.send_json(f"{DAILY}/watches/机房/test")["matches"] == 12

    assert server.delete(f"{DAILY}/sources/{added['id']}").status_code == 204
    assert [one["name"] for one in server.ask(f"{DAILY}/sources")["items"]] == ["发改委"]
    assert server.delete(f"{DAILY}/watches/机房").status_code == 204
    assert refusal(server.get(watch["feed"]))[0] == 404
    assert server.delete(DAILY).is_success


def test_a_run_takes_sources_in_place_of_seeds_and_never_a_file(server, serve):
    board = Board(serve, "日报", 3, "feed")
    server.send_json("/api/crawls", crawl="once", sources=[{"name": "日报", "url": board.url}], delay=0)
    assert server.finished("once")["pages"] == 3
    assert "has no http(s) URL" in refusal(server.post("/api/crawls", json={"sources": "sites.csv"}))[1]
    assert server.delete("/api/crawls/once").is_success


def test_a_callers_receiver_reaches_no_private_address_and_no_secret(server, serve):
    inbox = serve({"/": Reply()})
    for receiver in (inbox.url(), f"json://{inbox.host}", "${SERVER_SECRET}", inbox.url("/${NOTIFY_A}")):
        answer = server.post(f"{DAILY}/watches", json={"name": "w", "query": "a", "notify": receiver})
        assert refusal(answer)[0] == 400
    # The name may have had another address when the watch was added.
    with pytest.raises(NotDeliveredError, match="private address"):
        Receiver(inbox.url(), True, Config({})).parts({"id": "1"})[0]()
    assert not inbox.log


def test_a_feeds_key_opens_that_feed_alone():
    access, path = Access("token"), "/api/crawls/a/watches/b/feed.atom"
    assert access.is_feed_key(path, access.feed_key(path))
    assert not access.is_feed_key(path.replace("/b/", "/c/"), access.feed_key(path))
    assert not access.is_feed_key("/api/crawls", access.feed_key("/api/crawls"))
