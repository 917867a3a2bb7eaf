"""Siftnet's Python API: the names in `__all__`. Every module below this one is internal.

Names load on first use, so that importing the package costs nothing.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crawler.crawl import Crawl
    from crawler.document import Document
    from crawler.errors import CrawlerError
    from crawler.extraction import Parser, extract
    from crawler.fetching import afetch, fetch
    from crawler.public import Template, find_forms, find_next_page, find_records
    from crawler.text import Analyser

__version__ = "0.1.0"
__all__ = [
    "Analyser",
    "Crawl",
    "CrawlerError",
    "Document",
    "Parser",
    "Template",
    "afetch",
    "extract",
    "fetch",
    "find_forms",
    "find_next_page",
    "find_records",
]

# A wheel holds `settings`, `spiders` and `pipelines` inside this package; a checkout has them beside it.
if not os.path.isdir(os.path.join(__path__[0], "settings")):
    __path__.append(os.path.dirname(__path__[0]))

_HOMES = {
    "Analyser": "text",
    "Crawl": "crawl",
    "CrawlerError": "errors",
    "Document": "document",
    "Parser": "extraction",
    "Template": "public",
    "afetch": "fetching",
    "extract": "extraction",
    "fetch": "fetching",
    "find_forms": "public",
    "find_next_page": "public",
    "find_records": "public",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crawler' has no attribute {name!r}")
    return getattr(import_module(f"crawler.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
