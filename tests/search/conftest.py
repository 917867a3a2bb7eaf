import uuid

import pytest

from crawler.search import Searcher
from tests.search.sources import ListSource
from tests.support.opensearch import needs_opensearch, running_opensearch


@pytest.fixture(scope="session")
def opensearch_url():
    with running_opensearch() as url:
        yield url


@pytest.fixture(params=["tantivy", pytest.param("opensearch", marks=needs_opensearch)])
def back_end(request, monkeypatch):
    """Every test that takes a searcher is part of the contract that both back ends keep."""
    for name in ("SEARCH_URL", "SEARCH_LOG", "SEARCH_ANALYSER", "SEARCH_RERANKER"):
        monkeypatch.delenv(name, raising=False)
    if request.param == "opensearch":
        monkeypatch.setenv("SEARCH_URL", request.getfixturevalue("opensearch_url"))
    return request.param


@pytest.fixture
def source(tmp_path):
    return ListSource(tmp_path, identity=uuid.uuid4().hex)


@pytest.fixture
def folder(source):
    path = source.data_dir / "search" / source.name
    path.mkdir(parents=True, exist_ok=True)
    return path


@pytest.fixture
def searcher(source, back_end):
    with Searcher(source) as opened:
        yield opened
        opened.drop()


@pytest.fixture
def find(searcher):
    return lambda query, **options: [hit.id for hit in searcher.search(query, **options).hits]
