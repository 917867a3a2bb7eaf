"""Siftnet's Python API. Names load on first use, so that importing the package costs nothing."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from crawler.errors import CrawlerError

if TYPE_CHECKING:
    from crawler.crawl import Crawl
    from crawler.extraction import extract
    from crawler.fetching import afetch, fetch
    from crawler.forms import find_forms
    from crawler.structure import find_next_page, find_records
    from crawler.templates import Template

__version__ = "0.1.0"
__all__ = [
    "Crawl",
    "CrawlerError",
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
