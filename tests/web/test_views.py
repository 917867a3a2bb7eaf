"""What the views say is true, and their forms lose nothing."""

import re
import threading
from contextlib import closing

import pytest

from tests.forms.apps import datasette
from tests.support.browser import needs_browser
from tests.support.web import Reply, Site, page, prose, tree
from tests.web.browsing import PHONE, Reader, expect
from tests.web.serving import poll, untrusted_tls

pytestmark = needs_browser

CRAWL = "/crawls/library"
LOOKS = {
    "/dark": "<style>html{background:#111;color:#eee}</style><body>",
    "/old": '<body bgcolor="#000000" text="#ffffff">',
    "/pictured": "<style>body{background:url(night.jpg);color:#fff}</style><body>",
    "/faded": "<style>body{opacity:0}</style><body>",
    "/waiting": '<style>#app{display:none}</style><body><div id="app">',
}
# Whether the first paragraph is shown, and the brightness of its text and of what lies behind it.
SEEN = """text => {
    const light = colour => Number(colour.match(/\\d+/)[0]), chain = [];
    for (let above = text; above; above = above.parentElement) chain.push(getComputedStyle(above));
    const paper = chain.find(style => !style.backgroundColor.startsWith("rgba"))?.backgroundColor ?? "255";
    return text.checkVisibility({checkOpacity: true}) && Math.abs(light(chain[0].color) - light(paper)) > 200;
}"""


@pytest.fixture(scope="module")
def library(server):
    """Two sites on one address, in three runs: a page changes in the second, and another goes in the third."""

    def dated(number):
        meta = f'<meta property="article:published_time" content="2025-03-{number:02}">'
        return page(f"Volume {number}", head=meta)

    pages = {f"/v/{number}": dated(number) for number in range(1, 23)}
    pages |= {path: f"<title>{path}</title>{head}<p>{prose(path)}</p>" for path, head in LOOKS.items()}
    with closing(Site(pages)) as site, closing(Site()) as annex:
        chapters = "".join(f'<h2 id="c{n}">Part {n}</h2><p>{prose(n, 40)}</p>' for n in range(3))
        opening = f'{prose("manual")} Skip to <a href="{site.url("/manual")}#c2">the end</a>. 防火墙 nftables'
        pages |= {"/manual": page("Manual", text=opening, body=chapters), "/copy": pages["/v/3"]}
        pages["/"] = page("Library", *pages)
        annex.pages["/"] = page("Annex", text=f"{prose('annex')} 防火墙 iptables")
        server.send_json("/api/crawls", crawl="library", seeds=[site.url(), annex.url()], delay=0)
        server.finished("library")
        for run, change in (
            (2, {"/v/1": pages["/v/1"].replace("Volume 1<", "Volume 1, revised<")}),
            (3, {"/v/2": Reply("gone", 410)}),
        ):
            pages |= change
            server.send_json(f"/api{CRAWL}/repeat")
            server.finished("library", run)
        yield site, annex


@pytest.fixture
def view(server, library):
    return lambda path: f"{CRAWL}/pages/{server.page_id('library', library[0].url(path))}"


def test_pages_are_counted_sorted_filtered_and_paged_both_ways(tab, library):
    tab.goto(f"{CRAWL}/pages")
    expect(tab.get_by_role("status")).to_have_text("30 pages")
    tab.get_by_role("link", name="Next").click()
    expect(tab.locator("tbody td:nth-child(2)")).to_have_text([f"2025-03-0{day}" for day in (5, 4, 3, 3, 1)])
    tab.get_by_role("link", name="Previous").click()
    tab.fill("[name=q]", "ＶＯＬＵＭＥ /v/2")
    tab.select_option("[name=sort]", "title")
    expect(tab.locator("tbody .title")).to_have_text(["Volume 20", "Volume 21", "Volume 22"])
    tab.goto(f"{CRAWL}/pages?run=2")
    expect(tab.locator("tbody .title")).to_have_text(["Volume 1, revised"])


def test_an_earlier_version_a_gone_page_and_a_duplicate_can_be_read(tab, view):
    tab.goto(view("/v/1") + "/versions?new=1")
    expect(tab.locator("article")).to_contain_text("This is Volume 1. ")
    tab.locator("li[aria-current]").get_by_role("link", name="Read").click()
    expect(tab.locator("h1")).to_have_text("Volume 1")
    tab.locator(".notice").get_by_role("link", name="Snapshot").click()
    expect(tab.frame_locator("iframe").locator("h1")).to_have_text("Volume 1")
    expect(tab.locator(".frame-bar b")).to_have_text(re.compile(r"Version 1 · .*20\d\d"))

    tab.goto(view("/v/2"))
    expect(tab.locator("article")).to_contain_text("This is Volume 2")
    expect(tab.locator(".notice:visible")).to_have_text(re.compile("^The site no longer has this page"))
    assert not tab.locator("[data-load]").count()

    tab.goto(f"{CRAWL}/pages?q=volume+3")
    tab.get_by_role("link", name="Duplicate").click()
    expect(tab.locator(".rows .badge")).to_have_text("Original")


def test_a_link_to_a_place_in_the_page_stays_in_the_console(tab, view):
    tab.goto(view("/manual"))
    tab.get_by_role("link", name="the end").click()
    expect(tab.get_by_role("heading", name="Part 2")).to_be_in_viewport()
    assert len(tab.context.pages) == 1


def test_a_snapshot_can_be_read_without_what_it_would_load(tab, view):
    for path in LOOKS:
        tab.goto(view(path) + "/snapshot")
        assert tab.frame_locator("iframe").locator("p").evaluate(SEEN), path


def test_a_search_keeps_its_order_and_takes_a_wide_minus_and_a_port(tab, server, library):
    site, annex = library
    server.ask("/api/search", crawl="library", q="volume")
    tab.set_viewport_size(PHONE)
    tab.goto(f"{CRAWL}/search?q=volume&sort=date")
    assert tab.locator(".narrowing").bounding_box()["y"] < tab.locator(".hits").bounding_box()["y"] < 500
    tab.locator(".narrowing > summary").click()
    expect(tab.locator(".facets")).to_be_visible()
    for query, titles in (("防火墙 －nftables", ["Annex"]), (f"防火墙 site:{site.host}", ["Manual"])):
        tab.fill("#q", query)
        tab.keyboard.press("Enter")
        expect(tab.locator(".hits .title")).to_have_text(titles)
    expect(tab.get_by_role("link", name="Newest first")).to_have_attribute("aria-current", "page")
    totals = [
        server.ask("/api/search", crawl="library", q=f"防火墙 site:{host}")["total"]
        for host in (annex.host, "127.0.0.1")
    ]
    assert totals == [1, 2]


def test_an_export_that_would_be_empty_or_cannot_be_says_why(tab, server, library):
    tab.goto(f"{CRAWL}/export")
    tab.select_option("[name=table]", "fields")
    tab.get_by_role("button", name="Download").click()
    expect(tab.get_by_role("alert")).to_have_text("None of these pages has fields: make a template first")
    tab.check("[value='md.zip']")
    assert Reader(tab, "en").download("Download")[0] == "library.md.zip"
    assert "nothing to download" in server.get(f"{CRAWL}/export?format=jsonl&site=elsewhere.example").text
    assert "hold whole pages. For rows" in server.get(f"{CRAWL}/export?format=md.zip&table=fields").text


def test_no_template_is_lost_to_another_and_a_new_name_replaces_the_old(tab, server, library):
    def names():
        return [template["name"] for template in server.ask(f"/api{CRAWL}/templates")["items"]]

    toml = "url = '/nowhere/'\n[fields]\nheading = 'h1'"
    for _ in range(2):
        assert server.post(f"{CRAWL}/templates", json={"toml": toml}).is_success
    assert names() == ["template-1", "template-2"]
    tab.goto(f"{CRAWL}/templates")
    tab.get_by_text("Edit").first.click()
    tab.locator("[name=toml]").first.fill(f"name = 'template-2'\n{toml}")
    tab.get_by_role("button", name="Save template").click()
    expect(tab.get_by_role("alert")).to_contain_text("already a template 'template-2'")
    tab.locator("[name=toml]").first.fill(f"name = 'headings'\n{toml}")
    tab.get_by_role("button", name="Save template").click()
    expect(tab.locator("section h2")).to_have_text(["headings", "template-2"])


def test_a_double_click_starts_one_run_and_does_not_pause_it(tab, server, serve):
    release = threading.Event()
    site = serve({"/": lambda hit: (hit.count == 1 or release.wait(100)) and page("Home")})
    name = server.send_json("/new", seeds=site.url(), delay=0)["crawl"]
    server.finished(name)
    tab.goto(f"/crawls/{name}")
    # As a hand does it: the second click comes when the button has changed.
    box = tab.get_by_role("button", name="Run again").bounding_box()
    tab.mouse.move(box["x"] + box["width"] - 8, box["y"] + 8)
    for count in (1, 2):
        tab.mouse.down(click_count=count)
        tab.mouse.up(click_count=count)
        tab.wait_for_selector("#cancel")
    expect(tab.locator("form[aria-busy]")).to_have_count(0)
    assert server.ask(f"/api/crawls/{name}")["state"] != "paused"
    release.set()
    assert server.finished(name, run=2)["notes"] == []


def test_a_run_that_fetched_nothing_says_so_and_why_in_chinese(tab, server, serve):
    # No resolver is asked for a name that starts with a hyphen.
    seeds = {
        "http://-nowhere.invalid/": "找不到该域名",
        serve(tree(1), tls=untrusted_tls()).url(): "证书不受信任",
    }
    names = [server.send_json("/new", seeds=seed)["crawl"] for seed in seeds]
    assert names[0] == "nowhere.invalid" and names[1].startswith("127.0.0.1-")
    for name, reason in zip(names, seeds.values(), strict=True):
        server.finished(name)
        tab.goto(f"/crawls/{name}?locale=zh")
        expect(tab.locator("#heading .badge")).to_have_text("未抓到内容")
        expect(tab.locator("#progress .notice.bad")).to_contain_text(reason)
        server.delete(f"/api/crawls/{name}")


def test_a_list_that_was_not_read_to_its_end_shows_at_a_glance(tab, server, serve):
    rows = "".join(
        f"<li><a href='/n/{n}'>Notice number {n} of the harbour board</a> 2025-03-1{n}</li>"
        for n in range(10)
    )
    site = serve(
        {
            "/": f"<ul>{rows}</ul><div class=pager>1 <a onclick='turn(2)'>下一页</a></div><script src=/a.js></script>"
        }
    )
    server.send_json("/new", crawl="board", seeds=site.url(), render="never", delay=0)
    server.finished("board")
    tab.goto("/crawls/board")
    tab.get_by_role("link", name="1 list was not read to its end").click()
    expect(tab.locator("#sources")).to_contain_text(site.url())
    server.delete("/api/crawls/board")


def test_messages_name_no_flag_and_a_change_of_language_keeps_the_form(tab, server, library):
    server.send_json(f"/api{CRAWL}/schedules", name="leap", cron="0 0 29 2 *")
    tab.goto(f"{CRAWL}/schedules")
    tab.locator("[name=name]").last.fill("leap")
    tab.fill("[name=cron]", "0 1 29 2 *")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_have_text(
        "There is already a schedule 'leap': remove it, or give this one another name"
    )
    tab.get_by_role("link", name="中文").click()
    expect(tab.locator("html")).to_have_attribute("lang", "zh-Hans")
    expect(tab.locator("[name=cron]")).to_have_value("0 1 29 2 *")
    tab.locator("[name=cron]").press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("已有名为“leap”的定时计划")
    tab.goto(f"{CRAWL}/urls?url=iphone+case&locale=en")
    assert tab.get_by_role("alert").inner_text().startswith("'iphone case' is not")


def test_a_live_query_of_a_real_application_goes_on_and_outlasts_a_reload(tab, server, tmp_path):
    rows = [(f"Tides {n}", f"A fine book called Tides {n}, held on shelf {n}.") for n in range(40)]
    with datasette(tmp_path, rows, page_size=10) as table:
        server.send_json("/api/crawls", crawl="shelves", seeds=table, depth=0, max_paging=0, delay=0)
        server.finished("shelves")
        tab.goto("/crawls/shelves/ask")
        tab.fill("[name=query]", "book")
        tab.keyboard.press("Enter")
        expect(tab.locator("#replies aside")).to_contain_text("The first 10 records")
        tab.get_by_role("button", name="More results").click()
        expect(tab.locator("#replies .hits p")).to_have_text([body for _, body in rows])
    tab.reload()
    expect(tab.locator("[name=query]")).to_have_value("book")
    expect(tab.locator("#replies aside")).to_contain_text("40 records")
    expect(tab.get_by_role("button", name="More results")).to_have_count(0)


def test_deleting_a_searched_crawl_leaves_no_file(server, library):
    folder = server.project.folder / "crawl-data" / "search" / "library"
    server.ask("/api/search", crawl="library", q="volume")
    assert list(folder.glob("*.lock")) and server.delete(f"/api{CRAWL}").is_success
    poll(lambda: not folder.exists())
