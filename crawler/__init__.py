"""Siftnet's Python API. Names load on first use, so that importing the package costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from crawler.errors import CrawlerError

if TYPE_CHECKING:
    pass

__version__ = "0.1.0"
__all__ = ["CrawlerError"]

_HOMES = {
    "Crawl": "crawler.crawl",
    "Template": "crawler.templates",
    "afetch": "crawler.fetching",
    "extract": "crawler.extraction",
    "fetch": "crawler.fetching",
    "find_forms": "crawler.forms",
    "find_next_page": "crawler.structure",
    "find_records": "crawler.structure",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crawler' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
