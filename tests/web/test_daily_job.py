"""A person with no terminal, from an empty folder: in Chinese on a phone, and in English on Redis with MongoDB."""

import io
import json
import threading
import time
from contextlib import closing

import httpx
import openpyxl
import pytest

from crawler.web.access import SESSION_SECONDS, Access
from tests.support.browser import needs_browser
from tests.support.notices import Board
from tests.support.project import Project
from tests.support.web import Reply, Site, page, text_file, tree
from tests.web.browsing import DESK, PHONE, Reader, expect, open_tab
from tests.web.serving import Server, tls_proxy
from tests.web.shop import OUR_PRICES, PRODUCTS, shop

pytestmark = needs_browser

TOKEN = "a-token-for-the-daily-job"
BUDGET = "项目,金额\n机柜,120\n"


@pytest.fixture(scope="module")
def inbox():
    with closing(Site({"/": Reply()})) as site:
        yield site


@pytest.fixture(scope="module", params=["zh-embedded", "en-servers"])
def desk(request, browser, inbox, tmp_path_factory):
    locale, _, mode = request.param.partition("-")
    settings = {"CRAWLER_TOKEN": TOKEN, "NOTIFY_TEAM": inbox.url(), "PARSE_PROCESSES": 1}
    if mode == "servers":
        redis, mongo = map(request.getfixturevalue, ("redis_server", "mongo_server"))
        settings |= {"REDIS_URL": f"{redis.url}/0", "MONGO_URI": f"{mongo.url}/daily_job"}
    with (
        closing(Project(tmp_path_factory.mktemp("daily"), **settings)) as project,
        closing(Server(project, "--workers=1")) as server,
        open_tab(browser, server.origin, locale, viewport=PHONE if locale == "zh" else DESK) as (tab, faults),
    ):
        server.headers["Authorization"] = f"Bearer {TOKEN}"
        tab.goto("/")
        (reader := Reader(tab, locale)).sign_in(TOKEN)
        yield reader, server, faults


@pytest.fixture
def me(desk):
    reader, _, faults = desk
    faults.clear()
    yield reader
    assert not faults


@pytest.fixture
def server(desk):
    return desk[1]


def rows_in(workbook):
    return list(openpyxl.load_workbook(io.BytesIO(workbook)).active.values)


def test_sources_are_pasted_watched_read_and_downloaded(me, server, serve, inbox):
    tab, city, treasury, closed = me.tab, Board(serve, "发改委", 4), Board(serve, "财政局", 4), serve({})
    notice = city.site.pages["/n/*"]
    city.site.pages["/n/8"] = lambda hit: notice(hit).replace(
        "</article>", "<p><a href='/b.csv'>预算表.csv</a></article>"
    )
    city.site.pages["/b.csv"] = text_file(BUDGET, "text/csv")
    tab.goto("/")
    me.check_fit()
    me.follow("Follow lists")
    tab.fill(
        "[name=text]",
        f"发改委\t{city.url}\n{treasury.url}\n水务局 {closed.url('/list')}\n不要了 {closed.url()}\n待定",
    )
    me.button("Preview").click()
    cards = tab.locator(".candidate")
    expect(cards.nth(0).locator(".dated li")).to_contain_text([city.title(n) for n in (4, 3, 2, 1)])
    expect(cards.nth(1).get_by_label(me.words("Name"))).to_have_value("通知公告")
    expect(cards.nth(2).locator(".notice.bad")).to_contain_text("404")
    expect(tab.locator("#pasted .notice.warn")).to_contain_text("待定")
    cards.nth(1).get_by_label(me.words("Name")).fill("财政局")
    cards.nth(3).get_by_role("checkbox").uncheck()
    tab.fill("[name=crawl]", "招标")
    me.check_fit()
    if me.locale == "en":
        for language in ("中文", "English"):
            tab.get_by_role("link", name=language).click()
            expect(tab.get_by_role("link", name=language)).to_have_count(0)
            expect(cards.nth(1).locator("[data-title]")).to_be_visible()
    me.button("Add the ticked sources").click()

    sources = tab.locator("#sources li")
    expect(sources.locator(".badge")).to_have_text(
        [me.term(code) for code in ("failing", "working", "working")]
    )
    expect(sources.first).to_contain_text("水务局")
    expect(sources.first.locator(".error")).to_contain_text(
        "服务器返回 404" if me.locale == "zh" else "answered 404"
    )
    me.check_fit()

    me.follow("Watches")
    tab.fill("[name=name]", "机房")
    tab.fill("[name=query]", "数据中心 －财政局")
    tab.fill("[name=notify]", tab.locator("#receivers option").get_attribute("value"))
    me.button("Add watch").click()
    inbox.forget()
    me.button("Send a test message").click()
    expect(tab.locator(".trial .notice.good")).to_contain_text("NOTIFY_TEAM")
    me.check_fit()
    (message,) = (json.loads(hit.body) for hit in inbox.log)
    assert (message["event"], [one["url"] for one in message["pages"]]) == ("test", [city.link(4)])

    city.publish(4)
    me.follow("Sources")
    me.button("Check now").click()
    server.finished("招标", run=2)
    tab.goto("/")
    expect(tab.locator("tbody .badge").last).to_have_text(me.words("{n} in trouble", n=1))
    me.check_fit()
    me.follow("What is new")
    titles = tab.locator(".hits .title")
    expect(titles).to_have_count(12)
    days = tab.locator(".hits .source > span:first-child").all_inner_texts()
    assert days == sorted(days, reverse=True) and len(set(days)) == 5
    expect(tab.locator("#news > .notice.warn")).to_contain_text("水务局")
    tab.select_option("[name=source]", "财政局")
    expect(titles).to_have_text([treasury.title(n) for n in (4, 3, 2, 1)])
    tab.select_option("[name=source]", "")
    expect(titles).to_have_count(12)
    tab.get_by_role("link", name="机房 2").click()
    expect(titles).to_have_text([city.title(8), city.title(4)])
    me.check_fit()
    with tab.expect_download() as file:
        tab.get_by_role("link", name="预算表.csv").click()
    assert (file.value.suggested_filename, file.value.path().read_text("utf-8")) == ("预算表.csv", BUDGET)

    name, workbook = me.download("Download as Excel")
    head, newest, older = rows_in(workbook)
    assert name.startswith("招标-机房-") and head[:3] == tuple(
        map(me.words, ("Title", "Published", "Source"))
    )
    assert (newest[0], *newest[2:5], older[0]) == (
        city.title(8),
        "发改委",
        "机房",
        city.link(8),
        city.title(4),
    )
    assert "预算表.csv" in newest[5] and newest[1] > older[1]

    me.follow("Sources")
    sources.first.get_by_role("button").click()
    expect(sources).to_have_count(2)
    server.send_json("/crawls/招标/edit", revisit="new", delay=0, schedules=["sources"])
    (schedule,) = server.ask("/api/crawls/招标/schedules")["items"]
    assert (schedule["seeds"], schedule["options"]["delay"]) == ([city.url, treasury.url], 0)
    server.delete("/api/crawls/招标")


def test_a_run_is_cancelled_changed_and_retried_and_each_keeps_its_changes(me, server, serve):
    tab, release = me.tab, threading.Event()
    site = serve(tree(4) | {"/p/3": Reply("no", 403), "/p/2": lambda hit: release.wait(100) and page("Two")})
    state, stored = tab.locator("#heading .badge"), tab.locator("[data-figure=pages] dd")
    tab.goto("/new")
    tab.fill("[name=seeds]", site.url())
    tab.fill("[name=delay]", "0")
    me.button("Start crawl").click()
    expect(stored).to_have_text("2")
    crawl = tab.locator(".crawl-name").inner_text()
    assert crawl == f"127.0.0.1-{site.port}"
    expect(tab.locator("#order")).to_contain_text(site.url())
    me.check_fit()

    tab.locator("[data-figure=pages] dt").select_text()
    me.button("Cancel run").dispatch_event("click")
    expect(state).to_have_text(me.term("cancelling"))
    release.set()
    expect(state).to_have_text(me.term("cancelled"))
    expect(stored).to_have_text("3")
    assert tab.evaluate("String(getSelection())") == me.words("Pages stored")

    site.pages |= {"/p/1": page("One, revised"), "/p/3": page("Three")}
    me.button("Retry the failures").click()
    server.finished(crawl, run=2)
    assert (site.fetched["/p/3"], site.fetched["/p/1"]) == (2, 1)

    server.send_json(f"/api/crawls/{crawl}/schedules", cron="0 0 29 2 *", timezone="Asia/Shanghai")
    site.pages["/p/2"] = Reply("gone", 410)
    tab.goto(f"/crawls/{crawl}/edit")
    expect(tab.locator("[name=seeds]")).to_have_value(site.url())
    tab.get_by_text(me.words("URL rules")).click()
    tab.fill("[name=deny]", "/print/")
    tab.fill("[name=others]", "timeout=9")
    me.check_fit()
    me.button("Run again").click()
    options = server.finished(crawl, run=3)["options"]
    assert options == {"delay": 0, "deny": ["/print/"], "timeout": 9}
    tab.goto(f"/crawls/{crawl}")
    expect(stored).to_have_text(str(len(server.get(f"/api/crawls/{crawl}/export").text.splitlines())))
    expect(tab.locator("[data-figure=pages] a")).to_have_text(me.words("and {n} gone", n=1))
    me.check_fit()
    me.follow("Schedules")
    expect(tab.locator(".rows")).to_contain_text("deny = /print/")
    expect(tab.locator(".rows time")).to_contain_text("00:00 (Asia/Shanghai)")
    me.check_fit()

    me.follow("Runs")
    me.check_fit()
    tab.locator("#run-1 .chip").click()
    expect(tab.locator("tbody .badge")).to_have_text([me.term("new")] * 3)
    me.follow("Runs")
    tab.locator("#run-3 .title").click()
    expect(tab.locator("tbody tr")).to_have_count(2)
    me.check_fit()
    tab.locator("tbody .badge", has_text=me.term("changed")).click()
    expect(tab.locator(".diff ins").first).to_contain_text("One")
    server.delete(f"/api/crawls/{crawl}")


def test_a_template_is_for_every_page_of_its_layout_and_fills_them_at_once(me, server, serve):
    tab, site = me.tab, serve(shop())
    server.send_json("/api/crawls", crawl="shop", seeds=site.url(), delay=0)
    server.finished("shop")
    view = f"/crawls/shop/pages/{server.page_id('shop', site.url('/desk/anglepoise'))}"
    tab.goto(f"{view}/template")
    tab.wait_for_selector("[data-ready]")
    tab.frame_locator("iframe").locator("h1").click()
    tab.frame_locator("iframe").get_by_text("$30").last.click()
    tab.fill("#template-url", "/desk/")
    expect(tab.locator("#reach.warn")).to_contain_text(["4"])
    expect(tab.locator("#reach.warn")).to_contain_text(["8"])
    me.check_fit()
    tab.fill("#template-url", "")
    expect(tab.locator("#reach.good")).to_contain_text("12")
    me.button("Save template").click()
    expect(tab.locator("#refill .good")).to_contain_text("12")
    me.check_fit()
    _, *rows = rows_in(me.download("Download as Excel")[1])
    assert {row[:3] for row in rows} == {(site.url(p), name, OUR_PRICES[p]) for p, name in PRODUCTS.items()}
    tab.goto(f"{view}/data")
    expect(tab.locator(".facts").first).to_contain_text("$30")


def test_after_signing_out_neither_back_nor_the_old_cookie_shows_anything(me, server):
    tab = me.tab
    tab.goto("/new")
    me.follow("Crawls")
    (cookie,) = (one for one in tab.context.cookies() if one["name"] == "siftnet_session")
    with httpx.Client(
        base_url=server.origin, cookies={cookie["name"]: cookie["value"]}, trust_env=False
    ) as replay:
        assert replay.get("/api/crawls").status_code == 200
        me.button("Sign out").click()
        expect(tab.locator("[name=token]")).to_be_visible()
        assert replay.get("/api/crawls").status_code == 401
    tab.go_back()
    tab.wait_for_url("/new")
    expect(tab.locator("[name=token]")).to_be_visible()
    me.sign_in(TOKEN)


def test_behind_tls_an_expired_session_asks_for_the_token_and_keeps_the_form(
    me, browser, server, monkeypatch
):
    long_ago = time.time() - SESSION_SECONDS - 1
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: long_ago)
        expired = Access(TOKEN).new_session()
    with (
        tls_proxy(server.base_url.port) as origin,
        open_tab(browser, origin, me.locale, ignore_https_errors=True) as (tab, faults),
    ):
        tab.goto("/new")
        (reader := Reader(tab, me.locale)).sign_in(TOKEN)
        (cookie,) = tab.context.cookies()
        assert cookie["secure"]
        tab.fill("[name=seeds]", "nowhere!")
        tab.context.add_cookies([cookie | {"value": expired}])
        reader.button("Start crawl").click()
        expect(tab.locator(".notice.warn:visible")).to_have_text(
            reader.words("Your session has ended. Sign in again to go on.")
        )
        reader.sign_in(TOKEN)
        reader.button("Start crawl").click()
        expect(tab.locator(".problem")).to_contain_text("nowhere!")
        assert not faults
