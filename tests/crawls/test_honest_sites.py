"""Honest sites that look like session ids, traps, soft 404s or walls lose no page, and the real ones are caught."""

import calendar
import secrets
from types import SimpleNamespace

import pytest

from tests.support.web import Reply, Site, page, prose

IDS = {
    "talks": [f"/talk?sessionId=BRK21{number:02}" for number in range(8)],
    "objects": [f"/item?sid={number:04}ab{'c0' * 9}" for number in range(8)],
    "reports": [f"/report?sid=annual-report-{1970 + number}" for number in range(8)],
    "forums": [f"/forum?cfid={number}" for number in range(8)],
    "paths": [f"/story;sid={number}" for number in range(8)],
}
LOOKALIKES = {
    "/errors/missing": (
        "File not found",
        "The loader reports this when its search path is empty. Set it first.",
    ),
    "/errors/404": (
        "Error 404",
        "Error 404. The pump shows this code if its filter is not found. Refit the filter.",
    ),
    "/notice": (
        "系统维护通知",
        "为提升服务质量，本系统将于周六晚间进行维护，届时暂停办理业务，请提前做好安排。",
    ),
    "/essay": ("Why sites ask you to verify you are human", prose("essay", 3)),
    "/poem": ("Just a moment", prose("poem", 3)),
}


def with_ids(paths):
    def answer(hit):
        # Without its parameter, the script shows the first one.
        return page(hit.path if hit.path in paths else paths[0])

    return {"/": page("Home", *paths), "/robots.txt": Reply("", 404), "/*": answer}


def announced_late():
    paths, blank = IDS["forums"], page("Talk", text="To be announced.")
    return {"/": page("Home", *paths), "/forum*": blank, **{path: page(path) for path in paths[6:]}}


def with_sessions(name):
    def answer(hit):
        path, token = hit.path.partition("?")[0], secrets.token_hex(16)
        return page(path, *(f"/p/{number}?{name}={token}" for number in range(6)))

    return {"/robots.txt": Reply("", 404), "/*": answer}


def chain(size, is_blank, blank):
    def link(number):
        return [f"/day/{number + 1}"] if number + 1 < size else []

    return {f"/day/{n}": page(f"Day {n}", *link(n), text=blank if is_blank(n) else None) for n in range(size)}


def departments():
    pages = {"/": page("Shop", *(f"/shop/{number}" for number in range(20)))}
    for number in range(20):
        products = [f"/shop/{number}/{item}" for item in range(3)]
        pages[f"/shop/{number}"] = page("Department", *products, text=prose("blurb"))
        pages |= {path: page(path) for path in products}
    return pages


def month(hit):
    year, number = divmod(int(hit.path.rpartition("=")[2]), 12)
    days = " ".join(map(str, range(1, calendar.monthrange(year, number + 1)[1] + 1)))
    text = f"Events in {calendar.month_name[number + 1]} {year}: none are planned. {days}"
    return page("Calendar", f"/?m={year * 12 + number + 1}", text=text)


def with_soft_404s():
    pages = {path: page(title, text=text) for path, (title, text) in LOOKALIKES.items()}
    lost = page(
        "Page not found", text=f"Try the search box, or start again from the front page. {prose('lost', 2)}"
    )
    return {"/": page("Home", *pages, "/errors/removed"), "/robots.txt": Reply("", 404), "/*": lost, **pages}


@pytest.fixture(scope="module")
def web(shared_project):
    sites = {name: Site(with_ids(paths)) for name, paths in IDS.items()} | {
        "seeds": Site(with_ids(IDS["talks"])),
        "late": Site(announced_late()),
        "sessions": Site(with_sessions("sid")),
        "told": Site(with_sessions("visit")),
        "kept": Site(with_ids(["/?utm_source=a", "/?utm_source=b"])),
        "archive": Site(chain(70, lambda day: 5 <= day < 50, "No sittings.")),
        "shop": Site(departments()),
        "calendar": Site({"/robots.txt": Reply("", 404), "/*": month}),
        "errors": Site(with_soft_404s()),
    }
    starts = {"archive": ["/day/0"], "calendar": ["/?m=24300"], "seeds": IDS["talks"]}
    seeds = [site.url(path) for name, site in sites.items() for path in starts.get(name, ["/"])]
    (shared_project.folder / "crawl.toml").write_text(
        f'[sites."{sites["told"].host}"]\ndrop_params = "Visit"\n'
        f'[sites."{sites["kept"].host}"]\nkeep_params = ["utm_source"]'
    )
    runs = []
    for _ in range(2):
        said = shared_project.crawl(*seeds, config="crawl.toml", sitemaps="off").stderr
        runs.append({name: shared_project.pages(site=site.host) for name, site in sites.items()})
    yield SimpleNamespace(sites=sites, first=runs[0], second=runs[1], said=said, project=shared_project)
    for site in sites.values():
        site.close()


@pytest.mark.parametrize("name", [*IDS, "seeds"])
def test_a_parameter_that_only_looks_like_a_session_id_tells_pages_apart(web, name):
    paths = IDS.get(name, IDS["talks"])
    assert {path: page["title"] for path, page in web.first[name].items() if path != "/"} == {
        p: p for p in paths
    }
    assert web.project.why(web.sites[name].url(paths[5]))["id"] == web.first[name][paths[5]]["id"]


def test_a_few_values_that_show_the_same_cost_the_others_nothing(web):
    assert web.first["late"].keys() >= set(IDS["forums"][6:])


def test_a_real_session_id_is_dropped_on_the_sites_evidence_or_the_users_word(web):
    assert [len(web.first[name]) for name in ("sessions", "told", "kept")] == [7, 7, 3]
    assert f"Took 'sid' for a session id on {web.sites['sessions'].host}" in web.said
    assert "keep_params" in web.project.why(web.sites["sessions"].url(f"/p/1?sid={'a1' * 16}"))["text"]


def test_a_second_run_finds_the_same_records(web):
    for name in web.sites.keys() - {"calendar"}:
        assert {one["id"] for one in web.second[name].values()} == {
            one["id"] for one in web.first[name].values()
        }, name
        assert {record["change"] for record in web.second[name].values()} == {"unchanged"}, name


def test_long_stretches_without_new_text_are_crossed(web):
    assert (len(web.first["archive"]), len(web.first["shop"])) == (70, 81)


def test_a_calendar_that_names_its_month_is_cut_and_reported_and_does_not_grow(web):
    assert 50 < len(web.first["calendar"]) <= len(web.second["calendar"]) < 120
    assert "cut a chain" in web.said
    assert {web.second["calendar"][path]["change"] for path in web.first["calendar"]} == {"unchanged"}


def test_pages_about_errors_and_walls_are_stored_and_the_sites_own_error_page_is_not(web):
    assert web.first["errors"].keys() == {"/", *LOOKALIKES}
    assert web.project.why(web.sites["errors"].url("/errors/removed"))["reason"] == "soft_404"


def test_each_guess_can_be_switched_off(embedded, serve):
    wall = "<title>Just a moment...</title><p>Verify you are human.</p>"
    site = serve(
        {
            "/": page("Home", "/gone", "/wall"),
            "/gone": page("Not found", text="Page not found."),
            "/wall": wall,
        }
    )
    embedded.run("crawl", site.url(), "--delay", 0, "--no-detect-walls", "--no-detect-soft-404")
    assert embedded.pages().keys() == {"/", "/gone", "/wall"}
