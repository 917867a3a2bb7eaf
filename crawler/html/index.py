"""The elements that many readers of a page look for, gathered in one walk. The twin reads libxml2's nodes."""

from functools import cached_property
from typing import Any

from lxml import etree

Element = etree._Element

_CLASSES = etree.XPath("descendant::*/@class", smart_strings=False)
_WITH_CLASS = etree.XPath("(body/descendant::*/@class[contains(., $part)])[position() <= $most]/..")


class Index:
    """Of the elements under `root` that have one of the `tags`. Every answer is in document order."""

    def __init__(self, root: Element, tags: frozenset[str]) -> None:
        self._root, self._known = root, tags
        self._tagged = [(element, element.tag) for element in root.iter(*tags)]

    def of(self, *tags: str) -> list[Element]:
        return [row[0] for row in self.read(tags, ())]

    def read(self, tags: tuple[str, ...], names: tuple[str, ...]) -> list[tuple[Any, ...]]:
        """Each such element, its tag, and the values of these attributes or None. The name "" gives its text."""
        if not self._known.issuperset(tags):
            raise KeyError(tags)
        return [
            (element, tag, *[element.get(name) if name else element.text for name in names])
            for element, tag in self._tagged
            if tag in tags
        ]

    def with_class(self, part: str, most: int = 20) -> list[Element]:
        """The first elements in the body, of any tag, whose class contains `part`."""
        if part not in self._classes:
            return []
        return _WITH_CLASS(self._root, part=part, most=most)  # type: ignore[return-value]

    @cached_property
    def _classes(self) -> str:
        """All of them in a row, which spares most searches their walk."""
        return " ".join(_CLASSES(self._root))  # type: ignore[arg-type]

    def having(self, *names: str) -> list[Element]:
        """The elements below the root, of any tag, that have one of these attributes."""
        paths = " | ".join(f"descendant::*/@{name}/.." for name in names)
        return self._root.xpath(paths)  # type: ignore[return-value]


def all_text(element: Element) -> str:
    """As it stands in the source, scripts and white space included."""
    return etree.tostring(element, method="text", encoding=str, with_tail=False)


def flatten(root: Element, skipped: frozenset[str], names: tuple[str, ...]) -> list[list[Any]]:
    """Columns on `root` and the elements in it, less those with a `skipped` tag and all that they hold.

    They are: the element, its parent's place, its tag, its text and its tail, and then each of the attributes.
    What is absent, or is text of white space alone, is None.
    """
    places: dict[Element | None, int] = {}
    columns: list[list[Any]] = [[] for _ in range(5 + len(names))]
    walk = etree.iterwalk(root, events=("start",))
    for _, node in walk:
        if node.tag in skipped:
            walk.skip_subtree()
            continue
        places[node] = len(places)
        texts = [text if text and text.strip(" \n\t\r") else None for text in (node.text, node.tail)]
        row = (node, places.get(node.getparent(), 0), node.tag, *texts, *map(node.get, names))
        for column, value in zip(columns, row, strict=True):
            column.append(value)
    return columns
