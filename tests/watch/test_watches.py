"""What a watch announces, and how its messages read."""

import json
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.errors import BadInputError
from crawler.watch.digests import texts_of
from crawler.watch.receivers import apprise_url
from crawler.watch.watches import add_watch
from tests.support.commands import printed_by
from tests.support.notices import Board
from tests.support.web import Reply, text_file


def test_a_watch_tells_of_news_changes_runs_and_trouble_but_not_of_lists_or_copies(embedded, serve):
    board, other = Board(serve, "发改委", 4), Board(serve, "林业局", 3)
    inbox = serve({"/*": Reply()})
    (embedded.folder / "s.txt").write_text(f"发改委 {board.url}\n林业局 {other.url}", "utf-8")
    printed_by(embedded, "watch", "add", "机房", "数据中心", "--notify", inbox.url("/new"))
    printed_by(
        embedded, "watch", "add", "Edits", "数据中心", "--changes", "--notify", f"json://{inbox.host}/chat"
    )
    printed_by(embedded, "watch", "add", "Health", "--runs", "--sources", "--notify", inbox.url("/health"))

    def run():
        inbox.forget()
        embedded.crawl(sources="s.txt", delay=0)
        return {
            path: [json.loads(hit.body) for hit in inbox.log if hit.path == path] for path in inbox.fetched
        }

    told = run()
    assert [page["url"] for page in told["/new"][0]["pages"]] == [board.link(4)]
    assert told["/chat"][0]["title"] == "Edits: 1 new page"
    lines = told["/chat"][0]["message"].split("\n")
    assert (lines[0], lines[1], lines[3]) == (board.title(4), f"{board.dates[4]} · 发改委", board.link(4))
    assert told["/health"][0]["runs"][0]["changes"]["new"] == 9

    # The notice gains a sentence, is reprinted under a new address, and the other source shuts its door.
    text = board._notice(type("Hit", (), {"path": "/n/4"})).replace(
        "</article>", "<p>截止时间延后。</p></article>"
    )
    board.publish(1)
    board.site.pages |= {"/n/4": text, "/n/5": text}
    other.site.pages["/list*"] = Reply("no", 403)
    told = run()
    assert "/new" not in told and [one["title"] for one in told["/chat"]] == ["Edits: 1 changed page"]
    (source,) = next(message["sources"] for message in told["/health"] if message["event"] == "sources")
    assert (source["name"], source["trouble"]) == ("林业局", "blocked")

    def found(query):
        hits = json.loads(printed_by(embedded, "search", "--json", "--", query))["hits"]
        return {hit["url"] for hit in hits if "/n/" in hit["url"]}

    assert found("change:changed") == {board.link(4)}
    assert found("source:林业局 date:2d") == {other.link(3)}
    assert found("category:edits change:changed") == {board.link(4)} and not found(
        "category:edits source:林业局"
    )
    printed_by(
        embedded, "export", "--query=数据中心 change:changed", "--columns=url,watches", "-o", "day.jsonl"
    )
    assert {"url": board.link(4), "watches": ["Edits", "机房"]} in embedded.read_jsonl("day.jsonl")
    assert f"{inbox.url('/new')}: sent" in printed_by(embedded, "watch", "test", "机房")
    printed_by(embedded, "watch", "remove", "机房")
    assert "机房" not in printed_by(embedded, "watch", "list")


@pytest.mark.parametrize(
    ("query", "receiver", "cause"),
    [
        ("(a OR b", "https://example.org/", "bracket is not closed"),
        ("a date:soon", "https://example.org/", "not a date"),
        ("", "https://example.org/", "no word"),
        ("a", "", "single quotes"),
        ("a", "example.org/hook", "neither an http"),
        ("a", "https://example.org/?token=abc", "cannot hold a secret"),
        ("a", "wecombot://abc", "cannot hold a secret"),
        ("a", "https://oapi.dingtalk.com/robot/send?access_token=abc123", "cannot hold a secret"),
    ],
)
def test_a_bad_watch_is_refused_with_its_cause(embedded, query, receiver, cause):
    with closing(embedded.backends()) as backends, pytest.raises(BadInputError, match=cause):
        add_watch(backends, "default", "w", query, [receiver])


def test_a_chats_own_webhook_is_spoken_to_in_its_own_way():
    assert apprise_url("https://open.feishu.cn/open-apis/bot/v2/hook/a-b") == "feishu://a-b"
    assert apprise_url(wecom := "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=k") == wecom
    assert apprise_url("https://example.org/hook") is None


@given(st.lists(st.text("字a<>[]@`*\n(", max_size=300), min_size=1, max_size=14), st.integers(200, 3000))
def test_a_digest_fits_its_service_keeps_every_link_and_holds_no_markup(titles, most):
    pages = [
        {
            "url": f"http://a.test/{n}/",
            "title": title,
            "passage": title,
            "source": None,
            "published": None,
            "change": "new",
        }
        for n, title in enumerate(titles)
    ]
    parts = texts_of({"pages": pages}, most)
    assert all(len(part.encode()) <= most and not set(part) & set("<>[]@`*") for part in parts)
    assert [line for part in parts for line in part.split("\n") if "://" in line] == [
        one["url"] for one in pages
    ]


def test_a_rows_attachment_comes_whatever_follow_says_and_speaks_for_its_page(embedded, serve):
    board, inbox = Board(serve, "发改委", 3), serve({"/": Reply()})
    notice = board._notice(type("Hit", (), {"path": "/n/2"}))
    board.site.pages["/n/2"] = notice.replace(
        "</article>", "<p>附件：<a href='/f/a.txt'>需求.txt</a></p></article>"
    )
    board.site.pages["/f/a.txt"] = text_file("本次采购液冷机柜四十个。".encode(), "text/plain; charset=utf-8")
    (embedded.folder / "s.csv").write_text(f"name,url,follow\n发改委,{board.url},/n/[12]\n", "utf-8")
    printed_by(embedded, "watch", "add", "w", "液冷", "--notify", inbox.url())
    embedded.crawl(sources="s.csv", delay=0)
    assert board.notices_read == [1, 2] and embedded.pages()["/f/a.txt"]["source"] == "发改委"
    (page,) = json.loads(inbox.log[0].body)["pages"]
    assert (page["url"], page["found_in"]) == (board.link(2), board.site.url("/f/a.txt"))
    assert "液冷机柜" in page["passage"]


def test_the_same_commands_can_be_run_again(embedded):
    (embedded.folder / "s.txt").write_text("发改委 http://a.test/list", "utf-8")
    commands = {
        "watch": ["机房", "数据中心", "--notify", "${HOOK}"],
        "schedule": ["--sources", "s.txt", "--newer-than", "30d", "--every", "1h"],
    }
    for command, arguments in commands.items():
        printed_by(embedded, command, "add", *arguments)
        before = printed_by(embedded, command, "list", "--json")
        printed_by(embedded, command, "add", *arguments)
        with pytest.raises(BadInputError, match="already has"):
            printed_by(embedded, command, "add", *arguments, "--every", "2h")
        assert printed_by(embedded, command, "list", "--json") == before
