"""Dates that a crawl infers, through two runs."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

from crawler.store.schema import PAGES
from tests.support.web import prose

ROWS = {
    "/ago": "",
    "/bare": "2024-03-05",
    "/own": "2024-03-06",
    "/tender": "2099-01-01",
    "/fresh": "4 days ago",
}


def story(name, dateline=""):
    return (
        f"<title>{name}</title><h1>{name}</h1><p>{dateline}</p><p>{prose(name)}</p><p>{prose(name + '2')}</p>"
    )


def days_ago(days, record):
    return (datetime.fromisoformat(record.first_seen).astimezone(UTC) - timedelta(days)).date().isoformat()


def test_an_inferred_date_is_settled_once_and_neither_counters_nor_a_new_reading_are_changes(embedded, serve):
    project = embedded
    rows = "".join(
        f'<li><a href="{path}">What the council decided about {path[1:]}</a> <span>{day}</span>'
        for path, day in ROWS.items()
    )
    pages = {path: story(path[1:]) for path in ROWS} | {
        "/": f"<title>Notices</title><h1>Notices</h1><ul>{rows}</ul>",
        "/ago": story("ago", "3 days ago · 12 views"),
        "/own": story("own", "1 March 2024"),
    }
    site = serve(pages)
    project.crawl(site.url())
    first = project.pages()
    dates = {path: first[path].published for path in ROWS}
    assert dates == {
        "/ago": days_ago(3, first["/ago"]),
        "/bare": "2024-03-05",
        "/own": "2024-03-01",
        "/tender": None,
        "/fresh": days_ago(4, first["/"]),
    }
    # As the first release left a page that it read less well.
    with closing(project.backends()) as backends:
        old = backends.store.get(PAGES, [first["/bare"].id])[first["/bare"].id]
        as_released = {"content_hash": "other", "_reading": f"0.1.0 {old['_reading'].split()[1]}"}
        backends.store.update(PAGES, {old["_id"]: as_released})
    site.pages["/ago"] = story("ago", "1 week ago · 3,456 views")
    site.pages["/"] = pages["/"].replace("4 days ago", "9 days ago")
    project.crawl(site.url())
    assert project.pages(changes=True) == {}
    assert {path: project.pages()[path].published for path in ROWS} == dates
    with closing(project.backends()) as backends:
        backends.store.update(PAGES, {first["/ago"].id: {"published": None}})
    project.run("reprocess")
    assert {path: project.pages()[path].published for path in ROWS} == dates
