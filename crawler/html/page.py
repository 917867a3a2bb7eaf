"""A downloaded page, decoded and parsed at most once however many readers it has."""

import codecs
import re
from functools import cached_property, lru_cache

from lxml import etree
from w3lib.encoding import html_to_unicode

from crawler import limits
from crawler.errors import PageError, check_type
from crawler.html import trees
from crawler.html.index import Index
from crawler.html.sniff import HEAD_BYTES, declared_type, size_limit
from crawler.html.strings import holds_any
from crawler.model.urls import resolve

Element = etree._Element

# Browsers carry on in <body> after these tags; libxml2 drops what follows them.
_EARLY_END = re.compile(rb"</[BbHh](?i:(?<=b)ody|(?<=h)tml)\s*>")
# A link that leads to the same place from every page of a folder. Most of a page's links were on the page before.
_FROM_FOLDER = re.compile(r"(?:https?://|[./]|[\w-]++(?![\w+.\t\n\r-]*+:)).*")
_IN_FOLDER = re.compile(r"(https?://[\w.:-]+/(?:[\w.%-]*/)*)\w[\w.%-]*")
_REMEMBERED_LENGTH = 300
_resolve_again = lru_cache(maxsize=8192)(resolve)
_INDEXED_TAGS = """
    a area base button embed form frame h1 h2 h3 h4 h5 iframe link meta object param script template time title
"""
_INDEXED = frozenset(_INDEXED_TAGS.split())


class Page:
    """Bytes (or text) with their URL and Content-Type header.

    `tree` is shared by every reader of the page: none may change it.
    `encoding` overrides what the page declares.
    """

    def __init__(
        self,
        body: bytes | str,
        url: str | None = None,
        content_type: str | None = None,
        encoding: str | None = None,
    ) -> None:
        self.body = body
        self.url = url
        self.content_type = content_type
        self._forced_encoding = encoding

    @property
    def media_type(self) -> str:
        """The Content-Type header in lower case without its parameters; empty if there was none."""
        return declared_type(self.content_type)

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        if isinstance(self.body, str):
            return "utf-8", self.body
        header = f"charset={self._forced_encoding}" if self._forced_encoding else self.content_type
        # w3lib's search for a charset panics on a body that is cut off just there.
        body = self.body + b" " if self.body[-5:].lower() == b"<meta" else self.body
        try:
            return html_to_unicode(header, body, url=self.url)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # w3lib's Rust core panics, and a panic is no Exception
            raise PageError(f"the page cannot be decoded ({error})") from None

    @cached_property
    def encoding(self) -> str:
        return self._decoded[0]

    @property
    def text(self) -> str:
        return self._decoded[1]

    @cached_property
    def tree(self) -> Element:
        """The <html> element, without comments, and with streamed parts and shadow trees in their places."""
        return self._parsed[0]

    @cached_property
    def index(self) -> Index:
        """Finds the tree's links, headings, scripts and the like without another walk."""
        return self._parsed[1]

    @cached_property
    def _parsed(self) -> tuple[Element, Index]:
        source = _EARLY_END.sub(b"", self._in_utf8)
        root = _parse(source, remove_comments=True)
        trees.open_body(root)
        index = Index(root, _INDEXED)
        if any(map(trees.is_streamed, index.of("template"))):
            root = _parse(source, remove_comments=False)
            trees.place_streamed_parts(root)
            etree.strip_tags(root, etree.Comment)
            trees.open_body(root)
            index = Index(root, _INDEXED)
        shadows = [one for one in index.of("template") if one.get("shadowrootmode") or one.get("shadowroot")]
        # Innermost first, so that a slot is filled by its own host.
        for template in reversed(shadows):
            trees.attach_shadow_root(template)
        return root, Index(root, _INDEXED) if shadows else index

    def mentions(self, *words: str) -> bool:
        """Whether one of the words stands anywhere in the page's source."""
        return holds_any(self._in_utf8, words)

    @cached_property
    def _in_utf8(self) -> bytes:
        is_utf8 = self.encoding == "utf-8" and "\ufffd" not in self.text
        if is_utf8 and isinstance(self.body, bytes) and not self.body.startswith(codecs.BOM_UTF8):
            return self.body
        return self.text.encode("utf-8", "replace")

    @cached_property
    def base_url(self) -> str | None:
        """What relative links resolve against: the first <base href>, wherever it stands, else the URL."""
        for base, _, href in self.index.read(("base",), ("href",)):
            if href is not None and next(base.iterancestors("template"), None) is None:
                return resolve(href, self.url, self.encoding) or self.url
        return self.url

    def absolute(self, href: str) -> str | None:
        """The http(s) URL that a link on this page leads to, or None."""
        if len(href) < _REMEMBERED_LENGTH and self._folder and _FROM_FOLDER.fullmatch(href):
            return _resolve_again(href, self._folder, self.encoding)
        return resolve(href, self.base_url, self.encoding)

    @cached_property
    def _folder(self) -> str | None:
        if not self.base_url or len(self.base_url) >= _REMEMBERED_LENGTH:
            return None
        plain = _IN_FOLDER.fullmatch(self.base_url)
        return _resolve_again("./", plain[1] if plain else self.base_url)


def _parse(source: bytes, remove_comments: bool) -> Element:
    """An empty page has an empty <body>."""
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=remove_comments, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(source, parser)
    if any("Excessive depth" in entry.message for entry in parser.error_log):
        raise PageError(f"the page nests elements more than {limits.NESTING_DEPTH} deep")
    return root if root is not None else etree.fromstring(b"<html><body>", parser)


def check_page(html: bytes | str, url: str | None) -> None:
    """For what a caller of the Python API passes."""
    check_type("a page", html, bytes | str, "bytes or str")
    check_type("url", url, str | None, "text")
    if len(html) > (most := size_limit(html[:HEAD_BYTES]) if isinstance(html, bytes) else limits.BODY_BYTES):
        raise PageError(f"the page is larger than {most >> 20} MiB")
