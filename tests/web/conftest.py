"""One server, with one site crawled twice, serves most of these tests."""

from contextlib import closing

import pytest

from tests.forms.sites import Archive, chinese_articles
from tests.support.browser import open_browser
from tests.support.project import Project
from tests.support.web import Site
from tests.web.gazette import attack, gazette, next_edition
from tests.web.serving import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    project = Project(
        tmp_path_factory.mktemp("console"), SERVER_SECRET="a-secret-of-the-server", PARSE_PROCESSES=1
    )
    with closing(project), closing(Server(project)) as server:
        yield server


@pytest.fixture(scope="session")
def outside():
    """The host that the attacking page wants its reader to reach."""
    with closing(Site()) as site:
        yield site


@pytest.fixture(scope="session")
def site(server, outside):
    """Stored as the crawl `gazette`."""
    with closing(Site(gazette() | {"/attack*": attack(outside.origin)})) as site:
        server.send_json(
            "/api/crawls", crawl="gazette", seeds=[site.url()], delay=0, deny="/private/", render="never"
        )
        server.finished("gazette")
        next_edition(site.pages)
        site.pages["/attack*"] = attack(outside.origin, edition=2)
        server.send_json("/api/crawls/gazette/repeat")
        server.finished("gazette", run=2)
        yield site


@pytest.fixture(scope="session")
def archive(server):
    """A site with a search form, stored as the crawl `archive`."""
    articles = [
        (subject, f"{title}<img src=x onerror=alert(1)>", text)
        for subject, title, text in chinese_articles(60)
    ]
    with closing(Site(Archive(articles).pages)) as site:
        server.send_json("/api/crawls", crawl="archive", seeds=site.url(), delay=0)
        server.finished("archive")
        yield site


@pytest.fixture(scope="module")
def browser():
    """For one module only: while it is open, its thread has an event loop, and `asyncio.run` fails."""
    with open_browser() as browser:
        yield browser


@pytest.fixture(scope="module")
def one_tab(browser, server):
    """A new context for each test would cost more than most of them do."""
    # Imported here, since that module skips whatever imports it where Playwright is absent.
    from tests.web.browsing import open_tab

    with open_tab(browser, server.origin) as opened:
        yield opened


@pytest.fixture
def tab(one_tab):
    """In every test, no script may fail, no dialog open, and nothing be fetched from another host."""
    from tests.web.browsing import DESK

    tab, faults = one_tab
    faults.clear()
    tab.context.clear_cookies()
    tab.set_viewport_size(DESK)
    yield tab
    assert not faults
