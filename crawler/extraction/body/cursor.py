"""Steps through a tree. The twin reads libxml2's nodes, which spares the strings that lxml makes at each look."""

from lxml import etree

from crawler.html.page import Element


class Cursor:
    """Stands at the start or the end of `element`. The tree must not change meanwhile."""

    def __init__(self, root: Element) -> None:
        self._walker = etree.iterwalk(root, events=("start", "end"))
        self.element, self.is_end = root, False

    def advance(self) -> bool:
        """False after the root's end."""
        event, self.element = next(self._walker, ("", self.element))
        self.is_end = event == "end"
        return bool(event)

    def skip(self) -> None:
        """From an element's start, the next step leads to its end."""
        self._walker.skip_subtree()

    def tag(self) -> str:
        return self.element.tag

    def keys(self) -> list[str]:
        return self.element.keys()  # type: ignore[return-value]

    def get(self, name: str) -> str:
        """An attribute of the element; empty if it has none."""
        return self.element.get(name, "")

    def text(self, with_blank: bool) -> str | None:
        """What follows this start or end. White space alone may be left out, unless it is asked for."""
        return self.element.tail if self.is_end else self.element.text
