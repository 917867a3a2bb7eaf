"""Siftnet's Python API: the names in `__all__`. Every module below this one is internal.

Names load on first use, so that importing the package costs nothing.
"""

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crawler.api.crawl import Crawl
    from crawler.api.fetching import afetch, fetch
    from crawler.api.pages import Template, find_forms, find_next_page, find_records
    from crawler.api.stream import acrawl, crawl
    from crawler.errors import CrawlerError
    from crawler.extraction import Parser, extract
    from crawler.model.document import Document
    from crawler.text import Analyser
    from crawler.worker.spider import SiteSpider

__version__ = "0.1.0"
__all__ = [
    "Analyser",
    "Crawl",
    "CrawlerError",
    "Document",
    "Parser",
    "SiteSpider",
    "Template",
    "acrawl",
    "afetch",
    "crawl",
    "extract",
    "fetch",
    "find_forms",
    "find_next_page",
    "find_records",
]


class _ProjectFolders:
    """A wheel holds `settings`, `spiders` and `pipelines` inside this package. A checkout has them beside it."""

    @staticmethod
    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        is_one = name in ("crawler.settings", "crawler.spiders", "crawler.pipelines")
        return PathFinder.find_spec(name, [os.path.dirname(__path__[0])]) if is_one else None


if not os.path.isdir(os.path.join(__path__[0], "settings")):
    sys.meta_path.append(_ProjectFolders)

_HOMES = {
    "Analyser": "text",
    "Crawl": "api.crawl",
    "CrawlerError": "errors",
    "Document": "model.document",
    "Parser": "extraction",
    "SiteSpider": "worker.spider",
    "Template": "api.pages",
    "acrawl": "api.stream",
    "afetch": "api.fetching",
    "crawl": "api.stream",
    "extract": "extraction",
    "fetch": "api.fetching",
    "find_forms": "api.pages",
    "find_next_page": "api.pages",
    "find_records": "api.pages",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crawler' has no attribute {name!r}")
    return getattr(import_module(f"crawler.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
