"""The ways to a page's content that need no model: trafilatura, the usual containers, and <body>."""

from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy

from lxml import etree

from crawler.extraction.body.blocks import Layout
from crawler.extraction.body.walk import read_layout
from crawler.html.page import Element, Page

_AROUND_CONTENT = ("nav", "aside", "footer", "dialog", "noscript")
_TAGS = {"item": "li", "quote": "blockquote", "lb": "br", "graphic": "img", "ref": "a", "row": "tr"}
_EMPHASIS = {"#b": "b", "#i": "i", "#t": "code", "#sub": "sub", "#sup": "sup"}


def by_trafilatura(page: Page, boilerplate: Collection[Element]) -> Layout | None:
    import trafilatura  # a third of a second that most processes never need to spend

    source = _without(page.tree, boilerplate) if boilerplate else page.tree
    try:
        found = trafilatura.bare_extraction(
            etree.tostring(source, encoding="unicode", method="html"),
            include_comments=False,
            include_formatting=True,
            include_images=True,
            include_links=True,
        )
    except RecursionError:  # it descends recursively, and pages may nest deeper than Python does
        return None
    if found is None or isinstance(found, dict):
        return None
    for element in found.body.iter():
        element.tag = _html_tag(element)
        if element.tag == "a":
            element.set("href", element.get("target", ""))
    return read_layout([found.body])


def by_containers(layout: Layout) -> Iterator[tuple[str, list[bool]]]:
    """The boxes of the largest container, then those of <body>, without what usually surrounds content."""
    boxes = layout.boxes
    around = [
        box.tag in _AROUND_CONTENT or (box.tag == "header" and boxes[box.parent].tag == "body")
        for box in boxes
    ]
    containers = [
        n for n, box in enumerate(boxes) if box.tag in ("main", "article") or "main" in box.name.split()
    ]
    if containers:
        largest = max(containers, key=lambda number: layout.ends[number] - boxes[number].start)
        yield "container", shown_boxes(layout, largest, around)
    yield "body", shown_boxes(layout, 0, around)


def shown_boxes(layout: Layout, root: int = 0, left_out: Sequence[bool] = ()) -> list[bool]:
    """For each box, whether it is inside `root` and neither hidden nor left out."""
    shown = [False] * root + [True]
    for number in range(root + 1, len(layout.boxes)):
        box = layout.boxes[number]
        shown.append(shown[box.parent] and not box.hidden and not (left_out and left_out[number]))
    return shown


def _html_tag(element: Element) -> str:
    """What one of trafilatura's own tags is called in HTML."""
    tag, rend = element.tag, element.get("rend", "")
    if tag == "head":
        return rend if rend in ("h1", "h2", "h3", "h4", "h5", "h6") else "h3"
    if tag == "list":
        return "ol" if rend == "ol" else "ul"
    if tag == "cell":
        return "th" if element.get("role") == "head" else "td"
    if tag == "hi":
        return _EMPHASIS.get(rend, "span")
    if tag == "code":
        parent = element.getparent()
        alone = parent is None or parent.tag in ("body", "div", "blockquote")
        return "pre" if alone or "\n" in (element.text or "").strip() else "code"
    return _TAGS.get(tag, tag)


def _without(tree: Element, boilerplate: Collection[Element]) -> Element:
    copy, left_out = deepcopy(tree), set(boilerplate)
    for twin in [twin for element, twin in zip(tree.iter(), copy.iter(), strict=True) if element in left_out]:
        twin.clear(keep_tail=True)  # type: ignore[call-arg]
    return copy
