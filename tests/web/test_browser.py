"""The console in headless Chromium."""

import json
import threading
from pathlib import Path
from urllib.parse import quote

from tests.support.browser import needs_browser
from tests.support.web import Reply, tree
from tests.support.web import page as web_page
from tests.web.browsing import expect

pytestmark = needs_browser

CRAWL = "/crawls/gazette"
PAGE_PARTS = ("", "/data", "/duplicates", "/versions", "/snapshot", "/template")


def page_view(server, url):
    return f"{CRAWL}/pages/{server.page_id('gazette', url)}"


def tab_to(tab, text):
    focused = "document.activeElement.innerText || document.activeElement.name"
    for _ in range(60):
        if tab.evaluate(focused) == text:
            return
        tab.keyboard.press("Tab")
    raise AssertionError(f"the Tab key never reaches {text!r}")


def test_a_crawl_is_started_paused_finished_exported_and_deleted_by_keyboard(tab, server, serve):
    release = threading.Event()
    site = serve(tree(6) | {"/p/5": lambda hit: release.wait(100) and web_page("Last", "/lost")})
    tab.goto("/new")
    tab_to(tab, "seeds")
    tab.keyboard.type("no seed")
    tab_to(tab, "crawl")
    tab.keyboard.type("walk\n")
    expect(tab.locator("form .problem")).to_contain_text("is not an http(s) URL")
    tab.fill("[name=seeds]", site.url())
    tab_to(tab, "delay")
    tab.keyboard.type("0\n")

    state = tab.locator("#heading .badge")
    expect(tab.locator("[data-figure=pages] dd")).to_have_text("5")
    expect(tab.locator("#progress")).to_contain_text(site.host)
    tab_to(tab, "Pause")
    tab.keyboard.press("Enter")
    expect(state).to_have_text("Paused")
    expect(tab.get_by_role("button", name="Resume")).to_be_focused()
    tab.keyboard.press("Enter")
    expect(state).to_have_text("Running")
    release.set()
    expect(state).to_have_text("Finished")
    expect(tab.locator("[data-figure=pages] dd")).to_have_text("6")
    expect(tab.locator(".bars.bad")).to_contain_text("HTTP 404")
    expect(tab.locator(".chart")).to_be_visible()

    tab.goto("/crawls/walk/export")
    tab.check("[value=jsonl]")
    tab_to(tab, "Download")
    with tab.expect_download() as download:
        tab.keyboard.press("Enter")
    assert [
        json.loads(line) for line in Path(download.value.path()).read_bytes().splitlines()
    ] == server.project.records("walk")

    tab.goto("/crawls/walk")
    tab_to(tab, "Delete")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("button", name="Cancel")).to_be_focused()
    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("Enter")
    tab.wait_for_url("/")
    assert server.get("/api/crawls/walk").status_code == 404


def test_a_chinese_search_leads_to_a_page_and_its_diff(tab, site):
    tab.goto(f"{CRAWL}/search")
    tab.get_by_role("link", name="中文").click()
    tab.fill("#q", '"渡轮" AND 票价')
    tab.keyboard.press("Enter")
    expect(tab.locator(".hits > li")).to_have_count(1)
    expect(tab.locator(".hits .title mark")).to_have_text("渡轮")
    expect(tab.locator(".query [data-kind=operator]")).to_have_text("AND")
    expect(tab.locator(".cluster")).not_to_have_count(0)
    tab.locator(".hits .title").click()
    expect(tab.locator("article")).to_contain_text("票价为五元")
    tab.get_by_role("link", name="历史版本").click()
    expect(tab.locator(".diff del")).to_have_text("三")
    expect(tab.locator(".diff ins")).to_have_text("五")


def test_search_completes_corrects_and_narrows(tab, site):
    tab.goto(f"{CRAWL}/search?q=harbuor")
    tab.locator(".suggestion a").click()
    tab.locator(".facets").get_by_role("link", name="2025-04").click()
    expect(tab.locator(".chip.chosen")).to_contain_text("2025-04")
    assert all("2025-04" in source for source in tab.locator(".source").all_inner_texts())
    tab.wait_for_load_state()
    tab.keyboard.press("/")
    tab.keyboard.type("fest")
    expect(tab.locator("#completions option")).to_have_text(["festival"])


def test_a_template_is_made_by_clicking(tab, server, site):
    tab.goto(page_view(server, site.url("/lamps/1")) + "/template")
    tab.wait_for_selector("[data-ready]")
    snapshot = tab.frame_locator("iframe")
    snapshot.get_by_text("£48.00").click()
    snapshot.get_by_text("1.2 kg").click()
    tab.keyboard.type("weight")
    sibling = tab.locator("#preview tr", has_text="Keeper's lantern")
    expect(sibling.locator("td[dir]")).to_have_text(["£125.00", "3.4 kg"])

    sibling.get_by_role("button").click()
    tab.wait_for_selector(f"[data-ready='{server.page_id('gazette', site.url('/lamps/2'))}']")
    for key in ["ArrowDown"] * 4 + ["Enter"]:
        tab.keyboard.press(key)
    expect(tab.locator("#picks li").last.get_by_label("Value")).to_have_value("£125.00")
    expect(tab.locator("#preview").get_by_text("Example")).to_have_count(2)

    tab.get_by_role("button", name="Save template").click()
    expect(tab.locator(".notice.good")).to_be_visible()
    (saved,) = server.ask(f"/api{CRAWL}/templates")["items"]
    (result,) = server.send_json(
        f"/api{CRAWL}/templates/try", toml=saved["toml"], pages=[site.url("/lamps/4")]
    )["items"]
    assert result["fields"] == {"price": "£76.00", "weight": "2 kg"}
    server.delete(f"/api{CRAWL}/templates/{saved['name']}")


def test_a_schedule_is_added_and_removed(tab, site):
    tab.goto(f"{CRAWL}/schedules")
    tab.fill("[name=cron]", "0 0 29 2 *")
    tab.keyboard.press("Enter")
    expect(tab.locator(".rows")).to_contain_text("Feb 29")
    tab.get_by_role("button", name="Remove").click()
    expect(tab.get_by_text("No schedules yet")).to_be_visible()


def test_a_live_query_shows_what_the_site_answers_as_text(tab, archive):
    tab.goto("/crawls/archive/ask")
    tab.fill("[name=query]", "银行")
    tab.keyboard.press("Enter")
    expect(tab.locator("#replies .title").first).to_contain_text("<img src=x")
    assert not tab.locator("#replies img").count()


def test_a_page_with_script_everywhere_runs_nothing_and_requests_nothing(tab, server, site, outside):
    url = next(record["url"] for record in server.project.records("gazette") if "/attack" in record["url"])
    view, tags = page_view(server, url), quote("\"'><script>alert(1)</script><img src=x>")
    tried = []
    tab.on("request", lambda request: request.url.startswith(server.origin) or tried.append(request.url))
    addresses = [view + part for part in PAGE_PARTS] + [
        f"{CRAWL}/pages",
        f"{CRAWL}/news",
        f"{CRAWL}/urls?url={quote(url, safe='')}",
    ]
    addresses += [
        f"{CRAWL}/search?q=trojan+script",
        f"{CRAWL}/search?q={tags}&site={tags}",
        f"/crawls/{tags.replace('/', '')}",
    ]
    for address in addresses:
        tab.goto(address)
        expect(tab.locator(".skeleton")).to_have_count(0)
        assert "script" in tab.locator("main").inner_text()
        assert (
            tab.locator(
                "main :is(script, [src]:not([src^='/']), [onerror], [href^=javascript], [href^=data])"
            ).count()
            == 0
        )
        assert tab.evaluate("window.attacked") is None

    for address in (f"{view}/snapshot", f"{view}/template", f"{view}/frame"):
        tab.goto(address)
        snapshot = tab if address.endswith("frame") else tab.frame_locator("iframe")
        for text in ("A script link", "a data link", "a plain link", "Send"):
            snapshot.get_by_text(text).click()
        if address.endswith("template"):
            snapshot.locator("h1").click()
            expect(tab.locator("#preview td[dir]", has_text="<script>")).to_be_visible()
        assert tab.url.endswith(address) and tab.evaluate("window.attacked") is None
    assert not tried and not outside.log


def test_the_snapshot_policy_holds_even_if_the_cleaning_does_not(browser, server, site, outside, serve):
    policy = server.get(page_view(server, site.url("/news/1")) + "/frame?pointing=true").headers
    raw = site.pages["/attack*"].replace('rel="preconnect"', "")
    host = serve({"/": Reply(raw, headers={"Content-Security-Policy": policy["content-security-policy"]})})
    tab = browser.new_page()
    tab.goto(host.url())
    assert tab.evaluate("window.attacked") is None and not outside.log
    tab.close()


def test_a_page_of_another_site_cannot_drive_the_console(browser, server, site, serve):
    target = f"{server.origin}/api{CRAWL}/repeat"
    other = serve({"/": f'<form method="post" action="{target}"><button>Win a prize</button></form>'})
    tab = browser.new_page()
    tab.goto(other.url())
    tab.evaluate("target => fetch(target, {method: 'POST', mode: 'no-cors'}).catch(() => {})", target)
    with tab.expect_response(target) as answer:
        tab.click("button")
    assert answer.value.status == 403 and server.ask(f"/api{CRAWL}")["run"] == 2
    tab.close()


def test_every_view_fits_a_phone_and_names_its_controls(tab, server, site, archive):
    tab.set_viewport_size({"width": 360, "height": 700})
    addresses = [
        "/",
        "/new",
        "/follow",
        "/docs",
        "/nowhere",
        CRAWL,
        "/crawls/archive/ask",
        f"{CRAWL}/search?q=ferry+trojan",
    ]
    addresses += [
        f"{CRAWL}/{name}" for name in ("search", "pages", "urls", "templates", "ask", "schedules", "export")
    ]
    addresses += [f"{CRAWL}/{name}" for name in ("news", "sources", "watches", "runs", "edit")]
    addresses += [page_view(server, site.url("/news/1")) + part for part in PAGE_PARTS]
    unnamed = """[...document.querySelectorAll('input:not([type=hidden]), select, textarea, button')]
        .filter(control => !control.labels.length && !control.ariaLabel)
        .filter(control => control.localName != 'button' || !control.textContent.trim())
        .map(control => control.outerHTML)"""
    for address in addresses:
        assert tab.goto(address).status == (404 if address == "/nowhere" else 200)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, address
        assert tab.evaluate(unnamed) == [] and tab.locator("h1:visible").count() == 1, address


def test_a_lost_connection_is_said_and_unsaid(tab, server, serve):
    server.send_json("/api/crawls", crawl="slow", seeds=serve(tree(500)).url(), delay=5)
    tab.goto("/crawls/slow")
    tab.context.set_offline(True)
    expect(tab.locator("#trouble")).to_contain_text("does not answer")
    tab.context.set_offline(False)
    expect(tab.locator("#trouble")).to_be_hidden()
    server.delete("/api/crawls/slow")
    expect(tab.locator("#trouble")).to_contain_text("no crawl 'slow'")
