"""What the record finders need to know of every element, gathered in two passes."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache

from crawler.html.index import flatten
from crawler.html.nodes import UNSEEN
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
# Some forums keep their posts for crawlers in <noscript>.
_SKIPPED = UNSEEN - {"noscript"}
_ATTRIBUTES = ("class", "id", "itemprop", "href", "onclick", "style", "hidden")
_LAYOUT = re.compile(r"(?:has|with|no|is)[-_]")


def size_of(text: str | None) -> int:
    """Length in Latin letters: a Chinese, Japanese or Korean character counts for two and a half."""
    text = squeeze(text) if text else ""
    return len(text) if text.isascii() else len(text) + sum(map(len, _WIDE.findall(text))) * 3 // 2


@lru_cache(maxsize=4096)
def _names_boilerplate(names: str | None) -> bool:
    return any(
        _BOILERPLATE.search(name) and not _LAYOUT.match(name) for name in (names or "").lower().split()
    )


class Outline:
    """The visible elements in document order, and by their index in `elements`:

    `parent`; `end`, the index after the last descendant; `size`, the amount of text, and `linked`, how much
    of it is in links; `path`, a number shared by elements with the same tags above them; `aside`, whether the
    element is hidden or stands in a menu, a sidebar or a footer. `tag`, `text`, `tail`, `classes`, `id`,
    `itemprop`, `href` and `onclick` are the element's own, read once; text of white space alone is None.
    """

    def __init__(self, tree: Element) -> None:
        elements, parent, tag, self.text, self.tail, *attributes = flatten(tree, _SKIPPED, _ATTRIBUTES)
        self.classes, self.id, self.itemprop, self.href, self.onclick, styles, hidden = attributes
        self.elements: list[Element] = elements
        self.parent: list[int] = parent
        self.tag: list[str] = tag
        count = len(elements)
        self.end = end = list(range(1, count + 1))
        self.size = size = [size_of(text) if text else 0 for text in self.text]
        self.linked = linked = [0] * count
        for i in range(count - 1, 0, -1):
            up = parent[i]
            if tag[i] == "a" and self.href[i] is not None:
                linked[i] = size[i]
            size[up] += size[i] + size_of(self.tail[i]) if self.tail[i] else size[i]
            linked[up] += linked[i]
            if end[i] > end[up]:
                end[up] = end[i]
        self.path = path = [0] * count
        self.aside = aside = [False] * count
        paths: dict[tuple[int, str], int] = {}
        for i in range(1, count):
            up = parent[i]
            path[i] = paths.setdefault((path[up], tag[i]), len(paths) + 1)
            if aside[up] or tag[i] in _BOILERPLATE_TAGS:
                aside[i] = True
            # A wrapper of most of the page is often named after the sidebar that it makes room for.
            elif size[i] < 0.6 * size[0] or tag[i] in ("ul", "li"):
                aside[i] = (bool(styles[i] or hidden[i] is not None) and is_hidden(elements[i])) or (
                    _names_boilerplate(self.classes[i]) or _names_boilerplate(self.id[i])
                )

    @cached_property
    def index(self) -> dict[Element, int]:
        return {element: i for i, element in enumerate(self.elements)}

    def names(self, i: int) -> str:
        """As `names_of` the element."""
        return f"{self.classes[i] or ''} {self.id[i] or ''} {self.itemprop[i] or ''}".lower()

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
