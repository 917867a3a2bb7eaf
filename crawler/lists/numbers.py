"""Rows of page numbers, such as "1 2 [3] 4 … 17"."""

import re
from dataclasses import dataclass, field
from itertools import islice, pairwise

from crawler.html.nodes import names_of
from crawler.html.page import Element, Page
from crawler.lists.steps import same_page

NUMBER = re.compile(r"[\W_]{0,3}(?:(?:page|seite|página|第)\s*)?(\d{1,5})\s*[页頁]?[\W_]{0,3}", re.IGNORECASE)
_CURRENT = re.compile(r"active|curr|selected|disabled|\b(?:cur|on|now|this\w*)\b")
_CALENDAR = re.compile(r"calend|kalend|rating|datepick")
_MOST_ELEMENTS = 400


@dataclass(slots=True)
class Row:
    """`links` are the URLs by number. `marked` tells a current page that the row shows from one inferred."""

    element: Element
    links: dict[int, str] = field(default_factory=dict)
    current: int | None = None
    marked: bool = False


def rows_of(page: Page, numbered: list[Element], here: str) -> list[Row]:
    """The rows that the given links, whose text is a number, stand in."""
    holders = dict.fromkeys(_holder(link) for link in numbered)
    return [row for holder in holders if holder is not None and (row := _read(page, holder, here))]


def _holder(link: Element) -> Element | None:
    node = link
    for parent in islice(link.iterancestors(), 4):
        if len(parent) > 1 or (parent.text or "").strip() or (node.tail or "").strip():
            return parent if _is_small(parent) else None
        node = parent
    return None


def _is_small(element: Element) -> bool:
    return next(islice(element.iter(), _MOST_ELEMENTS, None), None) is None


def _read(page: Page, holder: Element, here: str) -> Row | None:
    if any(_CALENDAR.search(names_of(node)) for node in (holder, *islice(holder.iterancestors(), 3))):
        return None
    row = Row(holder)
    plain: list[int] = []
    flagged: list[int] = []
    inside_links: set[Element] = set()
    for node in holder.iter():
        if node in inside_links:
            continue
        loose = [node.tail] if node is not holder else []
        if node.tag != "a":
            loose.append(node.text if node.tag != "option" else None)
        else:
            inside_links.update(node.iter())
            if found := NUMBER.fullmatch(" ".join("".join(map(str, node.itertext())).split())):
                url = page.absolute(node.get("href", ""))
                if _is_flagged(node, holder) or not url or same_page(url, here):
                    flagged.append(int(found[1]))
                if url and not same_page(url, here):
                    row.links.setdefault(int(found[1]), url)
        plain += [int(found[1]) for text in loose if text and (found := NUMBER.fullmatch(text.strip()))]
    beside = [n for n in plain if n not in row.links and (n + 1 in row.links or n - 1 in row.links)]
    numbers = sorted({*row.links, *flagged, *beside})
    if not row.links or not any(b - a == 1 for a, b in pairwise(numbers)):
        return None
    shown = flagged if len(set(flagged)) == 1 else beside
    if shown:
        row.current, row.marked = shown[0], True
    elif numbers[0] == 2:
        row.current = 1
    else:
        row.current = next((a + 1 for a, b in pairwise(numbers) if b - a == 2), None)
    return row


def _is_flagged(link: Element, holder: Element) -> bool:
    parent = link.getparent()
    nodes = (
        [link, *islice(link, 1)] if parent is None or parent is holder else [link, parent, *islice(link, 1)]
    )
    return any(
        node.get("aria-current", "false") != "false" or _CURRENT.search(names_of(node)) for node in nodes
    )
