import pytest

from crawler.errors import UnavailableError
from crawler.search import Searcher
from tests.support.opensearch import BULK_LIMIT, needs_opensearch

pytestmark = needs_opensearch


@pytest.fixture
def searcher(source, opensearch_url, monkeypatch):
    monkeypatch.setenv("SEARCH_URL", opensearch_url)
    with Searcher(source) as opened:
        yield opened
        opened.drop()


def configure(searcher, path, body):
    searcher._index._client.call("PUT", f"/{searcher._index.name}/{path}", body)


def test_a_page_past_the_bulk_limit_is_found_by_its_beginning_and_named(source, searcher, find):
    source.put("before", "harbour")
    source.put("huge", "harbour " + " ".join(f"w{n}" for n in range(BULK_LIMIT // 8)))
    source.put("after", "harbour")
    assert sorted(find("harbour site:example.org")) == ["after", "before", "huge"]
    with Searcher(source) as other:
        (note,) = other.search("harbour").notes
    assert "1 page " in note and "https://example.org/huge" in note
    source.put("huge", "harbour, in short")
    assert searcher.search("harbour").notes == ()


def test_a_page_that_is_refused_holds_up_no_other(source, searcher, find):
    searcher.update()
    source.put("good", "harbour")
    # Lucene takes no keyword longer than 32,766 bytes.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("crawler.search.entries._LONGEST_LABEL", 100_000)
        source.put("bad", "harbour", category="x" * 40_000)
        assert find("harbour") == ["good"]
    assert "https://example.org/bad" in searcher.search("harbour").notes[0]


def test_an_index_that_takes_no_writes_still_answers_and_loses_nothing(source, searcher, find):
    source.put("old", "harbour")
    searcher.update()
    configure(searcher, "_settings", {"index.blocks.write": True})
    source.put("new", "harbour")
    results = searcher.search("harbour")
    assert [hit.id for hit in results.hits] == ["old"] and "blocked" in results.notes[0]
    with pytest.raises(UnavailableError, match="blocked"):
        searcher.update()
    configure(searcher, "_settings", {"index.blocks.write": False})
    assert sorted(find("harbour")) == ["new", "old"]
