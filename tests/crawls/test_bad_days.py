"""Whatever a site answers on a bad day, its records stay as they were. What has really changed is believed."""

import secrets
from types import SimpleNamespace

import pytest

from tests.support.own_spider import write_project
from tests.support.web import Reply, Site, page, prose, redirect

PATHS = [f"/news/{number}" for number in range(8)]
STATUS = page("Status", "/incident", text="Our engineers are looking into a fault. Updates follow here.")


def bare(title, text, head=""):
    return f"<html><head><title>{title}</title>{head}</head><body><h1>{title}</h1><p>{text}</p></body></html>"


def strange(hit):
    """No word list knows it."""
    return bare("Hoppla", f"Gleich geht es weiter bei {hit.path}. Vorgang {secrets.token_hex(8)}")


def elsewhere(path, shown):
    return lambda hit: shown if hit.path.startswith(path) else redirect(f"{path}?from={hit.path}")


BAD_DAYS = {
    "challenge": lambda hit: bare(
        "Just a moment...", f"Verify you are human. Ray ID: {secrets.token_hex(8)}"
    ),
    "maintenance": bare("网站维护中", "系统正在升级维护，请稍后访问。"),
    "database": bare("Error", "Error establishing a database connection"),
    "unknown": strange,
    "long": page("Welcome", "/buy", text=prose("parked", 40)),
    "noindex": bare("Hoppla", "Gleich geht es weiter.", '<meta name="robots" content="noindex">'),
    "lettered": lambda hit: bare(
        "Halt", f"Stopped by the porter, who noted {secrets.token_urlsafe(30)} for you."
    ),
    "default_page": lambda hit: bare("Hello", "This server has no site yet.") if hit.path == "/" else None,
    "home": lambda hit: bare("Pause", "Bald wieder da.") if hit.path == "/" else redirect("/"),
    "json": Reply('{"code": 500}', content_type="application/json"),
    "empty": "",
    "firewall": Reply("<script>challenge()</script>", 202, {"x-amzn-waf-action": "challenge"}),
    "missing": Reply("no", 404),
    "redirect": elsewhere("/pause", page("Pause", text="Back after lunch.")),
    "login": elsewhere("/login", page("Members", text="Members only.")),
    "own_words": lambda hit: page(hit.path, text=f"{prose(hit.path)} Kaputt!"),
}


def good_day():
    return {"/": page("News", *PATHS), **{path: page(path) for path in PATHS}}


def turn_to(site, answer):
    site.pages = {"/robots.txt": Reply("", 404), "/*": answer}


def lasting(records):
    return {one["url"]: (one["text"], one["version"], one["change"], one["fetched_at"]) for one in records}


@pytest.fixture(scope="module")
def days(shared_project):
    project, status = shared_project, Site({"/*": STATUS})
    sites = {name: Site(good_day()) for name in (*BAD_DAYS, "status_host")}
    seeds, options = [site.url() for site in sites.values()], {"blocked_if": "Kaputt!", "sitemaps": "off"}
    project.crawl(*seeds, **options)
    before = lasting(project.records())
    for name, answer in (BAD_DAYS | {"status_host": lambda hit: redirect(status.url(hit.path))}).items():
        turn_to(sites[name], answer)
    # One URL is first met behind the wall.
    said = project.crawl(*seeds, sites["unknown"].url("/new"), expect=1, **options).stderr
    found = SimpleNamespace(sites=sites, before=before, said=said, status_host=status, state=project.status())
    found.during, found.changes = lasting(project.records()), project.records(changes=True)
    found.why = {name: project.why(site.url(PATHS[3])) for name, site in sites.items()}
    found.times = [hit.at for hit in sites["challenge"].log[-9:]]
    for site in sites.values():
        site.pages = good_day()
        site.forget()
    project.crawl(*seeds, revisit="due", **options)
    found.after = project.records()
    yield found
    for site in (status, *sites.values()):
        site.close()


def test_the_records_stay_and_nothing_is_a_change(days):
    assert len(days.before) == 9 * len(days.sites)
    assert days.during == days.before
    assert days.changes == []


def test_the_urls_count_as_blocked_everywhere(days):
    assert {name: why["state"] for name, why in days.why.items()} == dict.fromkeys(days.sites, "blocked")
    reasons = [
        days.why[name]["reason"] for name in ("challenge", "unknown", "missing", "redirect", "own_words")
    ]
    assert reasons == ["wall", "same_text", "all_gone", "same_target", "blocked_if"]
    assert days.state["blocked"] > len(days.before)
    assert f"{days.state['blocked']} blocked (" in days.said and "Blocked at " in days.said


def test_a_status_host_does_not_become_the_site(days):
    assert "/incident" not in days.status_host.counts and "has moved" not in days.said


def test_a_host_that_blocks_is_asked_less_often(days):
    assert days.times[-1] - days.times[0] > 0.5


def test_the_next_run_fetches_them_whatever_revisit_says_and_finds_them_unchanged(days):
    assert all(site.fetched.keys() >= set(PATHS) for site in days.sites.values())
    assert {(record["change"], record["version"]) for record in days.after} == {("unchanged", 1)}


COUNTING = """
class Count:
    def process_item(self, item):
        item["passes"] = item.get("passes", 0) + 1
        return item

class After(Count):
    pass
"""


def test_what_has_really_changed_is_believed_in_the_same_run(project, serve):
    rewritten, pruned, moved, bouncing, new_home, rebuilt = (serve(good_day()) for _ in range(6))
    pipelines = 'ITEM_PIPELINES = {"mine.pipelines.Count": 200, "mine.pipelines.After": 600}'
    write_project(project, "", COUNTING, pipelines)
    seeds = [site.url() for site in (rewritten, pruned, moved, bouncing, rebuilt)]
    project.crawl(*seeds, sitemaps="off")

    def needs_cookie(hit):
        return good_day()[hit.path] if hit.headers["Cookie"] else redirect(f"/gate?to={hit.path}")

    rewritten.pages = {path: page(path, text=prose(f"again {path}")) for path in (*PATHS, "/fresh")}
    rewritten.pages["/"] = page("News", *PATHS, "/fresh", text=prose("front"))
    pruned.pages = {"/": page("News", PATHS[0]), PATHS[0]: page(PATHS[0])}
    rebuilt.pages = {"/": page("A new look", "/about"), "/about": page("About")}
    turn_to(moved, lambda hit: redirect(new_home.url(hit.path), 301))
    turn_to(bouncing, needs_cookie)
    bouncing.pages["/gate*"] = lambda hit: redirect(hit.path.partition("=")[2], Set_Cookie="ok=1")
    rewritten.forget()
    said = project.crawl(*seeds, sitemaps="off", flags=["-o", "feed.jsonl"]).stderr

    def changes(site):
        return sorted(record["change"] for record in project.records(changes=True, site=site.host))

    assert changes(rewritten) == ["changed"] * 9 + ["new"] and set(rewritten.fetched.values()) == {1}
    assert changes(pruned) == ["gone"] * 7
    assert changes(rebuilt) == ["changed", *["gone"] * 8, "new"]
    assert (changes(moved), changes(new_home), changes(bouncing)) == (["gone"] * 9, ["new"] * 9, [])
    assert "blocked" not in said and "has moved" in said
    fed = [item for item in project.read_jsonl("feed.jsonl") if item["change"] == "changed"]
    assert [item["passes"] for item in fed] == [2] * 10


def test_a_site_that_has_gone_is_believed_once_it_stays_so_or_the_user_says_so(embedded, serve):
    for crawl, patience in (("stays", "1s"), ("told", "now")):
        site = serve(good_day())
        embedded.crawl(site.url(), crawl=crawl)
        turn_to(site, Reply("no", 404))
        if crawl == "stays":
            assert (
                "believe_after=now"
                in embedded.crawl(site.url(), crawl=crawl, believe_after="1s", expect=1).stderr
            )
            assert len(embedded.records(crawl)) == 9
        embedded.crawl(site.url(), crawl=crawl, believe_after=patience, expect=1)
        assert [record["change"] for record in embedded.records(crawl, changes=True)] == ["gone"] * 9


def test_files_and_pictures_that_have_no_text_outlast_a_wall_too(embedded, serve):
    def gallery():
        files = {f"/{n}.zip": Reply(b"PK\x03\x04%d" % n, content_type="application/zip") for n in range(3)}
        pictures = {
            f"/{n}": f'<article><img src="/{n}.jpg" width=800 height=600></article>' for n in range(3)
        }
        links = "".join(f'<p><a href="{path}">Plans</a></p>' for path in files)
        return {"/": page("Home", *pictures, body=links), **files, **pictures}

    walled, faulty, renewed = sites = [serve(gallery()) for _ in range(3)]
    embedded.crawl(*(site.url() for site in sites), sitemaps="off")
    assert len(embedded.records()) == 21
    turn_to(walled, strange)
    turn_to(faulty, BAD_DAYS["json"])
    for number in range(3):
        renewed.pages[f"/{number}.zip"].body += b"more"
    embedded.crawl(*(site.url() for site in sites), sitemaps="off")
    changed = {record["url"] for record in embedded.records(changes=True)}
    assert changed == {renewed.url(f"/{number}.zip") for number in range(3)}
