"""What the record finders need to know of every element, gathered in two passes."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from crawler.html.nodes import visible
from crawler.html.page import Element
from crawler.html.strings import squeeze
from crawler.html.visibility import is_hidden

_WIDE = re.compile(r"[\u2e80-\ud7ff]+")
_BOILERPLATE_TAGS = frozenset({"nav", "aside", "footer"})
_BOILERPLATE = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|[a-z]*menu|footer|foot|sidebar|aside|breadcrumbs?|dropdown|"
    r"related|similar|"
    r"recommend\w*|popular|cookies?|modal|facets?|filters?|sitemap|pagination|pager)(?![a-z])"
)
_LAYOUT = re.compile(r"(?:has|with|no|is)[-_]")


def size_of(text: str | None) -> int:
    """Length in Latin letters: a Chinese, Japanese or Korean character counts for two and a half."""
    text = squeeze(text) if text else ""
    return len(text) if text.isascii() else len(text) + sum(map(len, _WIDE.findall(text))) * 3 // 2


@lru_cache(maxsize=4096)
def _names_boilerplate(names: str) -> bool:
    return any(_BOILERPLATE.search(name) and not _LAYOUT.match(name) for name in names.lower().split())


class Outline:
    """The visible elements in document order, and by their index in `elements`:

    `parent`; `end`, the index after the last descendant; `size`, the amount of text, and `linked`, how much
    of it is in links; `path`, a number shared by elements with the same tags above them; `aside`, whether the
    element is hidden or stands in a menu, a sidebar or a footer.
    """

    def __init__(self, tree: Element) -> None:
        self.elements = elements = list(visible(tree))
        self.index = index = {element: i for i, element in enumerate(elements)}
        count = len(elements)
        self.parent = [0] + [index[element.getparent()] for element in elements[1:]]  # type: ignore[index]
        self.end = list(range(1, count + 1))
        self.size = [size_of(element.text) for element in elements]
        self.linked = [0] * count
        for i in range(count - 1, 0, -1):
            up = self.parent[i]
            if elements[i].tag == "a" and elements[i].get("href") is not None:
                self.linked[i] = self.size[i]
            self.size[up] += self.size[i] + size_of(elements[i].tail)
            self.linked[up] += self.linked[i]
            self.end[up] = max(self.end[up], self.end[i])
        self.path = [0] * count
        self.aside = [False] * count
        paths: dict[tuple[int, str], int] = {}
        for i in range(1, count):
            up = self.parent[i]
            self.path[i] = paths.setdefault((self.path[up], elements[i].tag), len(paths) + 1)
            self.aside[i] = self.aside[up] or self._is_boilerplate(i)

    def _is_boilerplate(self, i: int) -> bool:
        element = self.elements[i]
        if element.tag in _BOILERPLATE_TAGS:
            return True
        # A wrapper of most of the page is often named after the sidebar that it makes room for.
        return (self.size[i] < 0.6 * self.size[0] or element.tag in ("ul", "li")) and (
            is_hidden(element) or _names_boilerplate(f"{element.get('class', '')} {element.get('id', '')}")
        )

    def plain(self, i: int) -> int:
        """The amount of text outside links."""
        return self.size[i] - self.linked[i]

    def holds(self, outer: int, inner: int) -> bool:
        return outer <= inner < self.end[outer]

    def outermost(self, members: Sequence[int]) -> list[int]:
        """The members, given in document order, that lie in no other member."""
        kept: list[int] = []
        for i in members:
            if not kept or i >= self.end[kept[-1]]:
                kept.append(i)
        return kept

    def rows(self, members: Sequence[int], reach: int = 10) -> list[int]:
        """For each member, in document order, the largest element around it that holds no other member."""
        rows = []
        for n, i in enumerate(members):
            before = members[n - 1] if n else -1
            after = members[n + 1] if n + 1 < len(members) else len(self.elements)
            chain = [i]
            while (
                len(chain) <= reach
                and (up := self.parent[chain[-1]]) > max(before, 1)
                and self.end[up] <= after
            ):
                chain.append(up)
            rows.append(chain)
        # A member that stands apart from the others would otherwise take its whole column with it.
        usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        return [chain[:usual][-1] for chain in rows]
