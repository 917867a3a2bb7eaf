"""A page's pieces of text in reading order, and the values that stand after labels."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from lxml import etree

from crawler.html.data import data_of, islands_of, xml_of
from crawler.html.nodes import UNSEEN, lines_of
from crawler.html.page import Element, Page
from crawler.html.strings import squeeze

COLONS = ":："
LONGEST_LABEL = 40


@dataclass(frozen=True, slots=True)
class Piece:
    """One text node that is not blank, and the element that directly holds it."""

    text: str
    holder: Element


def label_key(text: str) -> str:
    return "".join(text.rstrip(COLONS + " ").casefold().split())


class Scope:
    """A page or one of its records, with what several selectors need worked out once."""

    def __init__(self, root: Element, source: str | None = None, data: Any = None) -> None:
        self.root = root
        self._source = source
        self.data = data
        """What it holds, if it is JSON or XML."""

    @classmethod
    def of(cls, page: Page) -> Self:
        """Servers often call JSON a web page, so the text decides."""
        root = xml_of(page.text) if "xml" in page.media_type or page.text.startswith("<?xml") else None
        is_xml = root is not None and root.tag != "html" and "html" not in page.media_type
        if is_xml or not page.text.lstrip().startswith("<"):
            data = data_of(page.text)
            if data is not None:
                return cls(etree.Element("html") if root is None else root, page.text, data)
        return cls(page.tree, page.text)

    @classmethod
    def of_data(cls, data: Any) -> Self:
        return cls(etree.Element("html"), json.dumps(data, ensure_ascii=False), data)

    @cached_property
    def islands(self) -> list[Any]:
        return [data for _, data in islands_of(self.root)]

    @cached_property
    def pieces(self) -> list[Piece]:
        pieces = []
        walk = etree.iterwalk(self.root, events=("start", "end"))
        for event, node in walk:
            if event == "start" and node.tag in UNSEEN:
                walk.skip_subtree()
            elif event == "start":
                if node.text and (text := squeeze(node.text)):
                    pieces.append(Piece(text, node))
            elif node is not self.root and node.tail and (text := squeeze(node.tail)):
                pieces.append(Piece(text, node.getparent()))
        return pieces

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(piece.text for piece in self.pieces)

    @cached_property
    def text(self) -> str:
        return "\n".join(lines_of(self.root))

    @cached_property
    def source(self) -> str:
        return self._source or etree.tostring(self.root, method="html", encoding=str, with_tail=False)

    @cached_property
    def labelled(self) -> dict[str, list[str]]:
        """The values after each label: the next piece of text, or the rest of "Label: value"."""
        found: dict[str, list[str]] = {}
        for n, piece in enumerate(self.pieces):
            label, colon, rest = piece.text.replace("：", ":", 1).partition(":")
            if len(label) <= LONGEST_LABEL:
                value = rest.strip() if colon and rest.strip() else self._after(n)
                if value:
                    found.setdefault(label_key(label), []).append(value)
        return found

    def _after(self, n: int) -> str | None:
        for piece in self.pieces[n + 1 : n + 3]:
            if value := piece.text.lstrip(COLONS + " "):
                # After an empty cell comes the next label, which is no value.
                is_label = value[-1] in COLONS or _row(piece.holder) is not _row(self.pieces[n].holder)
                return None if is_label or piece.holder.tag == "dt" else value
        return None


def recurring_texts(scopes: list[Scope], least: float) -> set[str]:
    """The pieces of text that at least so many of the pages have."""
    counts = Counter(text for scope in scopes for text in scope.counts)
    return {text for text, count in counts.items() if count >= least}


def _row(element: Element) -> Element | None:
    """The table row of a cell's text, unless the row is that one cell."""
    for _ in range(4):
        parent = element.getparent()
        if parent is None:
            break
        if parent.tag == "tr":
            return parent if len(parent) > 1 else None
        element = parent
    return None
