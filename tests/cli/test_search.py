import json
import signal
from contextlib import closing

import pytest

from crawler import CrawlerError
from crawler.api.crawl import CrawlSource
from crawler.search import Searcher
from tests.support.commands import printed_by
from tests.support.servers import wait_until
from tests.support.web import page, prose

LOAN = "中國工商銀行今天宣佈，將下調個人住房貸款的利率。新的利率從下個月開始實行，適用於全國各地的分行。" * 3


@pytest.fixture(autouse=True)
def _embedded_index(monkeypatch):
    monkeypatch.delenv("SEARCH_URL", raising=False)


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": page("Home", "/loan", "/copy", "/otters"),
            "/loan": page("房貸利率下調", text=LOAN),
            "/copy": page("房貸利率下調", text=LOAN),
            "/otters": page("Otters", text=f"Otters were &#x9b;\x1b[2J swimming in the bay. {prose(1)}"),
        }
    )


def test_search_works_straight_after_a_crawl_follows_the_next_run_and_ends_with_the_crawl(embedded, site):
    """On MongoDB, the console's tests do the same."""
    embedded.settings["PARSE_PROCESSES"] = 1
    embedded.crawl(site.url())
    answer = json.loads(printed_by(embedded, "search", "工行", "贷款", "--json", "--facets"))
    (hit,) = answer["hits"]
    assert (hit["title"], hit["duplicates"], answer["facets"]["lang"]) == ("房貸利率下調", 1, {"zh": 2})
    assert hit["snippet"][slice(*hit["snippet_spans"][0])] == "中國工商銀行"

    with embedded.open() as crawl:
        (hit,) = crawl.search("otter swims", limit=5)
        assert (hit.url, hit.title) == (site.url("/otters"), "Otters")
        assert hit.score > 0
        assert crawl.search("otter", filters={"lang": ["zh"]}) == crawl.search("otter", offset=1) == []
        for query, more in ((None, {}), ("otter", {"limit": "5"}), ("otter", {"filters": "lang:zh"})):
            with pytest.raises(CrawlerError):
                crawl.search(query, **more)

    shown = printed_by(embedded, "search", "otters swiming")
    assert "Did you mean: otters swimming" in shown
    assert f"1. Otters\n   {site.url('/otters')}" in shown
    assert "\x1b" not in shown

    follower = embedded.start("index", "--follow")
    with closing(embedded.backends()) as backends, Searcher(CrawlSource(backends, "default")) as searcher:
        wait_until(lambda: searcher._index.state().followed)
        site.pages["/otters"] = page("Beavers", text=f"Beavers build dams. {prose(2)}")
        embedded.crawl(site.url())
        wait_until(lambda: searcher.search("beaver").hits)
        assert not searcher.search("otter").hits
    follower.send(signal.SIGTERM)
    assert "has 4 pages" in follower.wait().stdout

    with embedded.open() as crawl:
        crawl.delete()
    assert not (embedded.folder / "crawl-data/search/default/index").exists()
    with pytest.raises(CrawlerError, match="no crawl"):
        printed_by(embedded, "search", "otter")
