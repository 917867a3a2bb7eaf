"""A focused crawl, and finding sources."""

import json

import pytest

from crawler.errors import BadInputError, PageError
from crawler.inputs.order import read_order
from tests.support.commands import printed_by
from tests.support.notices import Board, day
from tests.support.web import page, prose, text_file


def test_a_budget_goes_to_the_pages_on_the_topic(embedded, serve):
    others = [f"/other/{n}" for n in range(30)]
    pages = {path: page(path) for path in others}
    pages |= {
        f"/deep/{n}": page(f"Deep {n}", f"/deep/{n + 1}", text=f"Glaciers. {prose(n)}") for n in range(6)
    }
    # The way in is told by a link's words. The last page is first met among the others.
    pages["/"] = page("Home", *others, "/late", body="<nav><a href='/deep/0'>Our glacier</a></nav>")
    pages["/deep/6"] = page("Bridge", "/late", text=f"A glacier. {prose(6)}")
    pages["/late"] = page("Late", text=f"The glacier again. {prose(7)}")
    site = serve(pages)
    options = {"topic": "glacier -title:home", "max_pages": 22, "delay": 0.15, "host_concurrency": 1}
    assert "topic" in embedded.crawl(site.url(), **options).stderr
    assert set(embedded.pages()) == {*(f"/deep/{n}" for n in range(7)), "/late"}
    assert max(site.fetched.values()) == 1
    assert "left out by topic" in embedded.why(site.url())["text"]
    with pytest.raises(BadInputError, match="bracket"):
        printed_by(embedded, "schedule", "add", site.url(), "--every=1h", "--topic=(a OR b")


def test_discover_prints_a_sources_file_with_the_best_list_first(embedded, serve):
    board, feed = Board(serve, "发改委", 25), Board(serve, "日报", 5, "feed")
    form = "<form action=/find role=search><input type=search name=q><button>搜索</button></form>"
    board.site.pages["/"] = (
        f"<title>=江城</title>{form}<a href='/about'>关于</a> <a href='/list'>通知公告</a>"
    )
    rows = "".join(f"<li><a href='/r/{n}'>第{n}道家常菜的详细做法</a> {day(n)}</li>" for n in range(9))
    head = f"<title>菜谱</title><link rel=alternate type=application/atom+xml href={feed.url}>"
    recipes = serve({"/": f"{head}<ul>{rows}</ul>"})
    urls = [recipes.url(), board.link(2)]
    results = "".join(f"<li><a href='/out?to={url}'>A result with a long title</a></li>" for url in urls)
    engine = serve(
        {
            "/search?*": text_file(
                json.dumps({"results": [{"url": url} for url in urls]}), "application/json"
            ),
            "/html?*": f"<a href='/help'>Help</a><ol>{results}</ol>",
        }
    )

    def discover(address):
        flags = ("--engine", engine.url(address), "--delay=0", "--allow-private")
        return printed_by(embedded, "discover", "招标", "算力", *flags)

    printed = discover("/")
    assert printed == discover("/html?w={query}")
    assert engine.log[0].path == "/search?q=%E6%8B%9B%E6%A0%87+%E7%AE%97%E5%8A%9B&format=json"
    assert f"{board.site.url()},form" in printed and f"{feed.url},feed" in printed
    (path := embedded.folder / "found.csv").write_text(printed, "utf-8")
    order = read_order({"sources": str(path)})
    assert [(one.name, one.url) for one in order.options.sources] == [("江城 通知公告", board.url)]
    assert not order.problems and board.notices_read == [2, 2]
    engine.pages.clear()
    with pytest.raises(PageError, match="cannot be asked: it answered HTTP 404"):
        discover("/")
