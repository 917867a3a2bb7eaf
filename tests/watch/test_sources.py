"""Sources, `revisit=new` and `newer_than`, in whole crawls."""

import json
from datetime import date

import pytest

from crawler.config.ages import cutoff_of
from crawler.config.options import Options
from crawler.policy.news import stop_after
from crawler.policy.scope import Scope
from crawler.policy.source_health import silence
from tests.support.commands import printed_by
from tests.support.notices import Board, day
from tests.support.web import Reply, page


def test_sources_give_their_rows_then_only_their_news_and_leave_no_gap(embedded, serve):
    boards = linked, posted, feed = (
        Board(serve, "发改委", 60, pinned=True),
        Board(serve, "财政局", 60, "form"),
        Board(serve, "日报", 60, "feed"),
    )
    elsewhere = serve({"/far": page("Far away", "/farther")})
    lone = serve(
        {
            "/": f"<a href='/x'>首页</a><p><a href='{elsewhere.url('/far')}'>上级机关的一份重要文件</a> {day(1)}</p>"
        }
    )
    rows = [("名称", "网址"), *((board.name, board.url) for board in boards), ("转载", lone.url())]
    (embedded.folder / "sites.csv").write_bytes("\r\n".join(map(",".join, rows)).encode("gbk"))

    def run(**more):
        for board in boards:
            board.site.forget()
        options = {"revisit": "new", "newer_than": "30d", "delay": 0, "allow_private": True} | more
        options["render"] = "never"
        return embedded.crawl(sources="sites.csv", **options)

    def health():
        return {row["name"]: row for row in json.loads(printed_by(embedded, "status", "--sources", "--json"))}

    assert "newer_than" in run().stderr
    assert [board.notices_read for board in boards] == [list(range(46, 61))] * 3
    assert [board.pages_read for board in boards] == [3, 2, 1]
    assert (set(lone.fetched), set(elsewhere.fetched)) == ({"/"}, {"/far"})
    assert "/about" not in linked.site.fetched
    sources = {record["url"]: record["source"] for record in embedded.records()}
    assert (sources[posted.link(46)], sources[elsewhere.url("/far")]) == ("财政局", "转载")
    assert "only to its rows" in embedded.why(linked.site.url("/about"))["text"]
    assert "newer_than=30d" in embedded.why(linked.link(45))["text"]

    # One list breaks on its second page, and another shuts its door.
    new, *_ = [board.publish(23) for board in boards]
    posted.broken, lone.pages["/"] = {2}, Reply("no", 403)
    run()
    assert (linked.notices_read, feed.notices_read, linked.pages_read) == (new, new, 4)
    assert posted.notices_read == new[-10:]
    assert health()["发改委"]["newest"] == {"url": linked.link(83), "title": linked.title(83), "date": day(0)}
    assert health()["转载"]["trouble"] == "blocked" and health()["转载"]["last_success"]

    # A budget ends the next run early.
    posted.broken, later = set(), linked.publish(12)
    run(max_pages=5)
    read = linked.notices_read, posted.notices_read
    lone.pages["/"] = "<p>栏目已迁移，请访问新的门户网站查看。</p>"
    run(believe_after="now")
    assert sorted(read[0] + linked.notices_read) == later
    assert sorted(read[1] + posted.notices_read) == new[:-10]
    assert "转载: EMPTY" in printed_by(embedded, "status", "--sources")

    run()
    assert [(board.pages_read, board.notices_read) for board in boards] == [(1, [])] * 3


def test_a_list_deep_in_a_site_is_read_for_its_news_after_an_ordinary_crawl(embedded, serve):
    board = Board(serve, "水务局", 40)
    board.site.pages |= {"/": page("Home", "/list", "/old"), "/old": page("Old")}
    embedded.crawl(board.site.url())
    new = board.publish(12)
    board.site.forget()
    embedded.crawl(board.site.url(), revisit="new")
    assert board.notices_read == new and board.pages_read <= 4
    assert "/old" not in board.site.fetched


def test_a_site_or_a_source_has_rules_of_its_own():
    scope = Scope(
        Options.parse(
            {
                "depth": 1,
                "deny": "print",
                "sites": {"deep.example": {"depth": 3, "follow": "/news/", "deny": "old"}},
                "sources": [{"name": "s", "url": "http://list.example/", "follow": "/bid/"}],
            }
        )
    )
    scope.add_seed("http://deep.example/")
    scope.add_seed("http://flat.example/")
    scope.add_seed("http://list.example/", widens=False)
    asked = {
        ("http://deep.example/news/1", 3, None): None,
        ("http://deep.example/news/1", 4, None): "depth",
        ("http://deep.example/shop", 1, None): "follow",
        ("http://deep.example/news/print", 1, None): "deny",
        ("http://flat.example/old", 1, None): None,
        ("http://flat.example/old", 2, None): "depth",
        ("http://list.example/bid/1", 1, None): "scope",
        ("http://any.example/bid/1", 1, "s"): None,
        ("http://any.example/bid/1", 2, "s"): "depth",
        ("http://any.example/ad/1", 1, "s"): "follow",
    }
    assert {key: scope.refusal(key[0], key[1], source=key[2]) for key in asked} == asked


@pytest.mark.parametrize(
    ("dates", "has_news", "stop"),
    [
        (["2019-01-01", "2025-03-09", "2025-03-08", "2025-03-07"], True, None),
        (["2025-03-09", "2025-02-03", "2025-02-02", "2025-02-01"], True, "newer_than"),
        (["2025-03-09", "2025-03-08"], False, "nothing_new"),
        ([None, None], True, None),
        (["2025-03", "2025"], True, None),
        # It runs oldest first, so its news is further on.
        (["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-04"], False, None),
    ],
)
def test_paging_stops_only_where_nothing_wanted_can_follow(dates, has_news, stop):
    assert stop_after(dates, has_news, cutoff_of("2025年3月5日")) == stop


def test_a_source_is_quiet_only_by_its_own_standard():
    daily = ["2020-01-01", *(f"2025-03-{n:02}" for n in range(1, 9))]
    monthly = [f"2024-{n:02}-01" for n in range(6, 13)]
    assert silence(daily, date(2025, 3, 20)) == (12, 1)
    assert silence(daily, date(2025, 3, 14)) is None
    assert silence(monthly, date(2025, 2, 20)) is None
    assert silence(daily[:3], date(2026, 1, 1)) is None
