"""What a page declares about itself in <meta>, <link>, <title> and JSON-LD."""

import json
from collections.abc import Iterator
from html import unescape
from typing import Any

from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.html.strings import squeeze

_VALUE_CHARACTERS = 2000
_LINKED_DATA_CHARACTERS = 500_000
_THINGS = 200
_JSON = json.JSONDecoder(strict=False)
_WORKS = ("Article", "Posting", "Report", "Recipe", "Review", "Question", "HowTo", "Blog")


class Declared:
    def __init__(self, page: Page) -> None:
        self.title = ""
        self.canonical: str | None = None
        self.lang = (page.tree.get("lang") or page.tree.get("xml:lang") or "").strip().lower()
        self._meta: dict[str, list[str]] = {}
        self._things: list[dict[str, Any]] = []
        index = page.index
        for _, _, content, *names in index.read(("meta",), ("content", "property", "name", "itemprop")):
            for name in filter(None, names) if content else ():
                self._meta.setdefault(name.strip().lower(), []).append(content)
        for script, _, kind in index.read(("script",), ("type",)):
            if kind and "ld+json" in kind.lower():
                self._add_things(script.text or "")
        for link, _, relation in index.read(("link",), ("rel",)):
            if self.canonical is None and relation and "canonical" in relation.lower().split():
                href = link.get("href", "").strip()
                self.canonical = page.absolute(href) if href else None
        for title in index.of("title"):
            if not self.title and next(title.iterancestors("svg"), None) is None:
                self.title = text_of(title, _VALUE_CHARACTERS)
        # The work that the page holds speaks before the page that wraps it.
        self._works = self.things(*_WORKS) + self.things("Page") + self.things("VideoObject")

    def meta(self, *names: str) -> Iterator[str]:
        """The contents of the <meta> tags with these lower-case names, in the order of the names."""
        for name in filter(self._meta.__contains__, names):
            for content in self._meta[name]:
                if content := _plain(content):
                    yield content

    def things(self, *type_endings: str) -> list[dict[str, Any]]:
        """The JSON-LD objects of these types."""
        return [
            thing
            for thing in self._things
            if any(isinstance(t, str) and t.endswith(type_endings) for t in listed(thing.get("@type")))
        ]

    def linked(self, key: str, inner: str = "name") -> list[str]:
        """A JSON-LD property of the page's own work. Where a value is an object, its property `inner`."""
        for work in self._works:
            if values := [text for value in listed(work.get(key))[:50] if (text := self.spell(value, inner))]:
                return values
        return []

    def spell(self, value: Any, inner: str = "name") -> str:
        if isinstance(value, dict):
            if inner not in value and "@id" in value:
                value = next((t for t in self._things if t.get("@id") == value["@id"] and inner in t), value)
            value = value.get(inner)
        return _plain(value) if isinstance(value, str) else ""

    def _add_things(self, source: str) -> None:
        if len(source) > _LINKED_DATA_CHARACTERS:
            return
        try:
            data = _JSON.raw_decode(source.replace("<![CDATA[", "").lstrip("/* \t\r\n"))[0]
        except (ValueError, RecursionError):
            return
        for top in listed(data):
            for thing in [top, *listed(top.get("@graph"))] if isinstance(top, dict) else ():
                if isinstance(thing, dict) and len(self._things) < _THINGS:
                    self._things.append(thing)
                    if isinstance(entity := thing.get("mainEntity"), dict):
                        self._things.append(entity)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _plain(value: str) -> str:
    # Templates often escape twice, and JSON can spell a lone surrogate, which no store can encode.
    return squeeze(unescape(value[:_VALUE_CHARACTERS]).encode("utf-8", "ignore").decode())
