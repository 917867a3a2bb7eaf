"""Whole crawls of lists that scripts page."""

from contextlib import closing

from crawler.model.visits import Visit
from crawler.store.schema import VISITS
from tests.recipes import sites
from tests.recipes.sites import COUNT, asked, data, notices
from tests.support.browser import needs_browser
from tests.support.project import Project
from tests.support.web import Site

NO_BROWSER = {"CHROMIUM_PATH": "/nonexistent"}


def rows_stored(project, name):
    return sum(f"/{name}/n/" in r["url"] or f"/{name}/#/notice/" in r["url"] for r in project.records())


def dates_offered(project, name):
    with closing(project.backends()) as backends:
        visits = [Visit.from_stored(row) for row in backends.store.scan(VISITS, {"crawl": "default"})]
    return {link.date for visit in visits for link in visit.links if f"/{name}/" in link.url and link.date}


CONFIG = """
[[generators]]
url = '{origin}/made/rows'
json = {{ kind = '{{kind}}', page = '{{page}}', since = '{{since}}' }}
headers = {{ X-Kind = '{{kind}}' }}
params = {{ kind = ['tender'], since = {{ date = 'today-7d' }} }}
rows = {{ json = 'rows' }}
link = '/made/n/{{id}}'
next = {{ page = {{ from = 1 }} }}

[[templates]]
url = '/api/rows'
next_page = {{ json = 'next' }}
records = {{ json = 'rows', link = '/api/n/{{id}}' }}
"""


def test_what_the_markup_or_the_user_spells_out_needs_no_browser_and_the_rest_is_named(project):
    def api(hit):
        number = int(asked(hit).get("p", 1))
        return data({"rows": notices(number), "next": f"?p={number + 1}" if number < 3 else None})

    pages = sites.by_markup() | sites.Scripted().pages() | sites.details("made", "api")
    pages |= {"/made/rows": lambda hit: data({"rows": notices(asked(hit)["page"])}), "/api/rows*": api}
    names = ["postback", "field", "written", "island", "made", "api"]
    with closing(Site(pages)) as site:
        (project.folder / "c.toml").write_text(CONFIG.format(origin=site.origin))
        seeds = [site.url(path) for path in (*(f"/{name}/" for name in names[:4]), "/more/", "/api/rows")]
        done = project.run("crawl", *seeds, "--config", "c.toml", "--delay", 0, **NO_BROWSER)
        assert {name: rows_stored(project, name) for name in names} == dict.fromkeys(names, COUNT)
        assert {name: len(dates_offered(project, name)) for name in names} == dict.fromkeys(names, COUNT)
        assert next(hit for hit in site.log if hit.path == "/made/rows").headers["X-Kind"] == "tender"
        said = f"list at {site.url('/more/')} seems to go on"
        assert said in done.stderr
        assert done.stderr.count("seems to go on") == 1
        assert said in project.why(site.url("/more/"))["text"]
        assert any(said in note for note in project.status()["notes"])


@needs_browser
def test_a_list_is_learnt_once_replayed_without_a_browser_and_learnt_again_when_it_stops_fitting(tmp_path):
    scripted, names = sites.Scripted(), ["offset", "app", "more", "signed"]
    with closing(Site(scripted.pages())) as site, closing(Project(tmp_path)) as project:
        seeds = [site.url(f"/{name}/") for name in names]
        done = project.run("crawl", *seeds, "--delay", 0)
        assert {name: rows_stored(project, name) for name in names} == dict.fromkeys(names, COUNT), (
            done.stderr
        )
        assert {name: len(dates_offered(project, name)) for name in names} == dict.fromkeys(names, COUNT)
        assert (done.stderr.count("Learnt how"), done.stderr.count("seems to go on")) == (3, 0)
        assert "/change" not in site.fetched
        recipes = project.run("template", "export").stdout
        assert "skip = { from = 0, step = 5 }" in recipes
        assert "a1b2c3d4e5f" not in recipes

        # Only the list with a signature needs the browser again.
        done = project.run("crawl", *seeds, "--delay", 0, **NO_BROWSER)
        unread = [
            line for line in done.stderr.splitlines() if "seems to go on" in line or "not render" in line
        ]
        assert unread and all("/signed/" in line for line in unread)
        assert project.status()["changes"]["unchanged"] >= 3 * COUNT

        scripted.version = 2
        site.forget()
        done = project.run("crawl", seeds[0], "--delay", 0)
        assert sum("/offset/n/" in path for path in site.fetched) == COUNT
        assert "0 failed" in done.stderr
        assert "/offset/v2" in project.run("template", "export").stdout
