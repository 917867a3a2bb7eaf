"""One way to find values on a page: CSS, XPath, a label, JMESPath, a regular expression."""

import re
from dataclasses import dataclass
from functools import lru_cache
from html import unescape
from typing import Any

import jmespath
from cssselect import SelectorError
from lxml import etree
from parsel import css2xpath

from crawler.errors import BadInputError
from crawler.html.data import assigned_in, data_of, fragment_of, is_markup, plain
from crawler.html.nodes import text_of
from crawler.html.page import Element
from crawler.html.strings import squeeze
from crawler.templates.texts import Scope, label_key
from crawler.util.patterns import multiline

_LOOKS_LIKE_XPATH = re.compile(
    r"\.{0,2}/|\.\.?$|[(@]|[a-z-]+\(|(?:ancestor|descendant|following|preceding|self)[a-z-]*::"
)
_NAMESPACES = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}
_STRING = re.compile(r"\"[^\"]*\"|'[^']*'")
_CALL = re.compile(r"(?<![\w:.-])([A-Za-z][\w-]*(?::[\w-]+)?)\s*\(")
_NOT_FUNCTIONS = frozenset({"and", "or", "div", "mod", "text", "node", "comment", "processing-instruction"})


@lru_cache(maxsize=4096)
def _compiled(css: str | None, xpath: str | None) -> etree.XPath:
    return etree.XPath(css2xpath(css) if css else xpath or ".", namespaces=_NAMESPACES, smart_strings=False)


def search(path: str, data: Any) -> Any:
    try:
        return jmespath.search(path, data)
    except (jmespath.exceptions.JMESPathTypeError, TypeError):
        return None  # A function met a value that this page lacks.
    except (ValueError, RecursionError) as error:
        raise BadInputError(
            f"bad JMESPath {path!r}: {str(error).partition(chr(10))[0].rstrip(':')}"
        ) from None


@dataclass(frozen=True, slots=True)
class Selector:
    css: str | None = None
    xpath: str | None = None
    label: str | None = None
    regex: str | None = None
    json: str | None = None

    @classmethod
    def of(cls, text: str) -> "Selector":
        """A bare string is XPath if it looks like it, else CSS."""
        return cls(xpath=text) if _LOOKS_LIKE_XPATH.match(text.lstrip()) else cls(css=text)

    def check(self) -> None:
        """Raises BadInputError now for what would otherwise fail on some page of a crawl."""
        if self.json:
            search(self.json, {})
        try:
            if self.regex is not None:
                re.compile(self.regex)
        except (re.error, RecursionError, OverflowError) as error:
            raise BadInputError(f"bad regular expression {self.regex!r}: {error}") from None
        try:
            probe = etree.Element("html")
            _compiled(self.css, self.xpath)(probe)
            # libxml2 looks a function up only when it gets there, which on an empty page it does not.
            for name in set(_CALL.findall(_STRING.sub("", self.xpath or ""))) - _NOT_FUNCTIONS:
                _check_function(name, probe)
        except (SelectorError, etree.XPathError, ValueError, RecursionError) as error:
            kind, text = ("CSS", self.css) if self.css else ("XPath", self.xpath)
            raise BadInputError(f"bad {kind} selector {text!r}: {error}") from None

    def _results(self, root: Element) -> list[Any]:
        try:
            result = _compiled(self.css, self.xpath)(root)
        except (etree.XPathError, re.error, TypeError, ValueError) as error:
            raise BadInputError(f"the selector {self.css or self.xpath!r} failed: {error}") from None
        return result if isinstance(result, list) else [result]

    def elements(self, root: Element) -> list[Element]:
        return [result for result in self._results(root) if isinstance(result, Element)]

    def results(self, scope: Scope) -> list[Any]:
        """Elements, or with `json` data. Beside CSS or XPath, `json` reads what they select in a page;
        in a response of data, they read the HTML that it selects.
        """
        if not self.json:
            return self.elements(scope.root)
        has_path = bool(self.css or self.xpath)
        if scope.data is not None:
            found = _listed(search(self.json, scope.data))
            if not has_path:
                return found
            return [
                inner for markup in found if is_markup(markup) for inner in self._results(fragment_of(markup))
            ]
        islands = scope.islands
        if has_path:
            texts = [r.text or "" if isinstance(r, Element) else str(r) for r in self._results(scope.root)]
            islands = [data for text in texts for data in filter(None, (data_of(text), *assigned_in(text)))]
        # JSON-LD may hold its objects in a list, or under @graph.
        for island in islands:
            inner = island.get("@graph") if isinstance(island, dict) else island
            for data in (
                island,
                *(thing for thing in _listed(inner) if isinstance(thing, dict) and "@type" in thing),
            ):
                if found := _listed(search(self.json, data)):
                    return found
        return []

    def values(self, scope: Scope, links: bool = False) -> list[str]:
        """What the selector finds, as text that is not blank. With `links`, an element gives its address."""
        if self.json:
            texts = [_as_text(r, links) if isinstance(r, Element) else plain(r) for r in self.results(scope)]
        elif self.label:
            texts = scope.labelled.get(label_key(self.label), [])
        elif self.css or self.xpath:
            texts = [_as_text(result, links) for result in self._results(scope.root)]
        elif self.regex:
            return self._matches([scope.text]) or [unescape(text) for text in self._matches([scope.source])]
        else:
            texts = [scope.text]
        return self._matches(texts) if self.regex else [text for text in texts if text]

    def _matches(self, texts: list[str]) -> list[str]:
        pattern = multiline(self.regex or "")
        found = (match for text in texts for match in pattern.find_all(text))
        values = (next(filter(None, match.groups()), "") if pattern.groups else match[0] for match in found)
        return [value for value in map(squeeze, values) if value]


def _listed(value: Any) -> list[Any]:
    return [inner for inner in (value if isinstance(value, list) else [value]) if inner not in (None, "")]


def _check_function(name: str, probe: Element) -> None:
    try:
        etree.XPath(f"{name}()", namespaces=_NAMESPACES)(probe)
    except etree.XPathError as error:
        if "Unregistered" in str(error) or "namespace" in str(error):
            raise ValueError(f"XPath 1.0 has no function {name}()") from None
    except (TypeError, ValueError):
        pass  # it exists, and wants arguments


def _as_text(result: Any, links: bool) -> str:
    if isinstance(result, Element):
        if links:
            for node in result.iter():
                if address := node.get("href") or node.get("src"):
                    return address
        return text_of(result) or squeeze(
            result.get("content") or result.get("value") or result.get("alt") or ""
        )
    if isinstance(result, float) and result.is_integer():
        return str(int(result))
    return squeeze(str(result))
