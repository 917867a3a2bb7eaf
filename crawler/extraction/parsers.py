"""Parsers, each of which says what pages it takes, and the loading of users' own."""

import re
from collections.abc import Sequence
from functools import cache
from pkgutil import resolve_name

from crawler.errors import BadInputError, CrawlerError, PageError
from crawler.html.page import Page
from crawler.model.document import Document
from crawler.util.turns import uninterrupted


class Parser:
    """The base of a user's parser. One instance serves all the pages of a process."""

    urls: str = ""
    """A regular expression searched in the page's URL. Empty takes every URL."""

    content_types: Sequence[str] = ("text/html", "application/xhtml+xml")
    """Media types, such as "application/json" or "image/*"."""

    def parse(self, page: Page) -> Document | None:
        """The page's Document, or None to leave the page to the next parser."""
        raise NotImplementedError

    def takes(self, url: str | None, media_type: str) -> bool:
        types = [self.content_types] if isinstance(self.content_types, str) else self.content_types
        names = (media_type, f"{media_type.partition('/')[0]}/*", "*/*")
        return any(name.lower() in names for name in types) and re.search(self.urls, url or "") is not None


@cache
def load_parser(path: str) -> Parser:
    """An instance of the class at an import path, such as "myproject.parsers.Recipes"."""
    try:
        found = resolve_name(path.strip())
        if not (isinstance(found, type) and issubclass(found, Parser)):
            raise TypeError("it is not a subclass of crawler.Parser")
        parser = found()
        re.compile(parser.urls)
    except Exception as error:
        raise BadInputError(f"the parser {path!r} cannot be loaded: {error}") from error
    return parser


def parse_with(paths: Sequence[str], page: Page, media_type: str) -> Document | None:
    """The Document from the first of the named parsers that takes the page."""
    for path in paths:
        parser = load_parser(path)
        if not parser.takes(page.url, media_type):
            continue
        try:
            with uninterrupted():
                document = parser.parse(page)
        except CrawlerError:
            raise
        except Exception as error:
            raise PageError(f"the parser {path} failed: {error!r}") from error
        if isinstance(document, Document):
            document.extractor = document.extractor or path
            return document
        if document is not None:
            raise PageError(f"the parser {path} returned {type(document).__name__}, not a Document or None")
    return None
