"""Search over a crawl's pages. `Searcher` is the front door."""

from crawler.search.results import Cluster, Hit, Results
from crawler.search.searcher import Searcher
from crawler.search.source import Source
from crawler.search.syntax import describe

__all__ = ["Cluster", "Hit", "Results", "Searcher", "Source", "describe"]
