"""What a browser shows of a list at one moment, and the requests that it made on the way."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from statistics import median

from crawler.html.handlers import ACTION, code_of, is_action, real_href
from crawler.html.links import find_links
from crawler.html.nodes import text_of
from crawler.html.page import Element, Page
from crawler.html.script_links import find_script_links
from crawler.lists import Pager, Record
from crawler.lists.link_lists import main_list
from crawler.lists.outline import Outline
from crawler.lists.paging import in_pager
from crawler.lists.rows import row_record, title_link
from crawler.lists.script_pagers import next_control
from crawler.templates.texts import Scope

_MARK = "data-siftnet"
_ROW_TAGS = frozenset({"tr", "li", "div", "article", "a", "dl", "dd", "section", "p", "figure"})
_NOT_CLICKED = ("button", "input", "select", "label", "textarea")


@dataclass(frozen=True)
class Exchange:
    method: str
    url: str
    headers: dict[str, str]
    body: bytes | None
    answer: bytes
    content_type: str | None

    @cached_property
    def scope(self) -> Scope:
        return Scope.of(Page(self.answer, self.url, self.content_type))


@dataclass
class ShownRow:
    record: Record
    mark: int | None
    """The element to click, if that is safe."""

    @property
    def key(self) -> str:
        return self.record.text


@dataclass
class View:
    rows: list[ShownRow] = field(default_factory=list)
    kind: str = ""
    """The tags above the rows, which tell the same list in a later view."""
    control: int | None = None
    links: list[str] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)
    """Those of the links that are the pager's."""
    share: float = 0.0
    """How much of the page's own text the rows are."""


def view_of(html: str, url: str, kind: str = "", before: str | None = None) -> View:
    """`html` is a snapshot with marked elements. Given the one `before` it, the list is what has changed since."""
    page = Page(html, url)
    outline = Outline(page.tree)
    groups = _groups(outline)
    if not groups.get(kind):
        earlier = Outline(Page(before).tree) if before else None
        stale = (
            {text_of(earlier.elements[i]) for rows in _groups(earlier).values() for i in rows}
            if earlier
            else ()
        )
        kind = _main_kind(page, outline, groups, stale) if before or not kind else kind
    members = groups.get(kind, [])
    tables: dict[Element, dict[Element, dict[str, str]]] = {}
    rows = []
    for row in (outline.elements[i] for i in members):
        link = title_link(row)
        rows.append(ShownRow(row_record(page, row, link, tables), _mark_to_click(row, link)))
    control = next_control(page, with_links=True)
    own = outline.size[0] - sum(
        outline.size[i] for i in outline.outermost([i for i, a in enumerate(outline.aside) if a])
    )
    links = [link.url for link in find_links(page)[0] if link.type == "link"] + find_script_links(page, ())
    pager = [] if control is None or (box := control.getparent()) is None else list(islice(box.iter("a"), 50))
    beside = [link for link in pager if len(text_of(link)) < 12 and real_href(link)]
    pages = [*Pager(page).turns, *filter(None, (page.absolute(link.get("href", "")) for link in beside))]
    share = sum(outline.size[i] for i in members) / max(own, 1)
    return View(rows, kind, None if control is None else _mark_of(control), links, pages, share)


def _mark_of(element: Element) -> int | None:
    mark = element.get(_MARK, "")
    return int(mark) if mark.isdecimal() else None


def _groups(outline: Outline) -> dict[str, list[int]]:
    """Elements with text by the tags above them, and by the first class of the box that holds them."""
    groups: dict[str, list[int]] = defaultdict(list)
    paths = [""] * len(outline.elements)
    for i, element in enumerate(outline.elements):
        paths[i] = f"{paths[outline.parent[i]]}/{element.tag}"[-300:]
        is_row = element.tag in _ROW_TAGS or "-" in element.tag
        if i and is_row and outline.size[i] and not (element.tag == "tr" and element.find("td") is None):
            box = outline.elements[outline.parent[i]]
            own = "" if element.tag in ("tr", "li") else _first_class(element)
            groups[f"{paths[i]}.{own} in {_first_class(box)}"].append(i)
    return groups


def _first_class(element: Element) -> str:
    return re.sub(r"\d+", "", (element.get("class", "").split() or [""])[0])


def _main_kind(page: Page, outline: Outline, groups: dict[str, list[int]], stale: Collection[str]) -> str:
    def worth(members: list[int]) -> float:
        sizes = [outline.size[i] for i in members if not stale or text_of(outline.elements[i]) not in stale]
        if not sizes or len(members) < 2 or (in_pager(outline.elements[members[0]]) and median(sizes) < 8):
            return 0
        # A few boxes of very different sizes are a page's layout.
        usual = min(median(sizes), 3 * min(sizes) if len(sizes) < 4 else 600, 600)
        return (
            len(sizes)
            * max(usual - 4, 0.1)
            * (0.15 if outline.aside[members[0]] else 1)
            * (0.3 if len(members) < 3 else 1)
        )

    worths = {kind: worth(members) for kind, members in groups.items()}
    best = max(worths, key=worths.__getitem__, default="")
    if not worths.get(best):
        return ""
    if links := main_list(page, outline):
        rows = set(links.rows)
        listed = max(groups, key=lambda kind: len(rows.intersection(groups[kind])))
        if worths[listed] >= 0.5 * worths[best] and rows.intersection(groups[listed]):
            return listed
    return best


def _mark_to_click(row: Element, link: Element) -> int | None:
    """The row's title. A button or a box in a row does something else than open it."""
    if link is row:
        texts = (node for node in row.iter() if (node.text or "").strip() and node.tag not in _NOT_CLICKED)
        link = max(texts, key=lambda node: len((node.text or "").strip()), default=row)
    way = [link, *(above for above in link.iterancestors() if above is row or row in above.iterancestors())]
    if any(node.tag in _NOT_CLICKED or ACTION.search(code_of(node)) for node in way):
        return None
    return None if is_action(link) else _mark_of(link)
