"""The ways to a page's content that need no model: trafilatura, the usual containers, and <body>."""

from collections.abc import Collection, Iterator
from copy import deepcopy
from typing import cast

from lxml import etree

from crawler.extraction.body.blocks import Layout, read_layout
from crawler.parsing.page import Element, Page

# One test on each element, not a union of paths: libxml2 merges those in quadratic time.
_CONTAINERS = "descendant::*[self::main or self::article or @role='main']"
_AROUND_CONTENT = (
    "descendant::*[self::nav or self::aside or self::footer or self::dialog or self::noscript"
    " or (self::header and parent::body) or @role='navigation' or @role='contentinfo' or @role='banner']"
)
_TAGS = {"item": "li", "quote": "blockquote", "lb": "br", "graphic": "img", "ref": "a", "row": "tr"}
_EMPHASIS = {"#b": "b", "#i": "i", "#t": "code", "#sub": "sub", "#sup": "sup"}


def by_trafilatura(page: Page, furniture: Collection[Element]) -> Layout | None:
    import trafilatura  # a third of a second that most processes never need to spend

    source = _without(page.tree, furniture) if furniture else page.tree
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


def by_containers(page: Page, furniture: Collection[Element]) -> Iterator[tuple[str, Layout]]:
    """The first container, then <body>, both without what usually surrounds content."""
    left_out = {*furniture, *_select(page, _AROUND_CONTENT)}
    for container in _select(page, _CONTAINERS)[:1]:
        if left_out.isdisjoint(container.iterancestors()):
            yield "container", read_layout([container], left_out)
    yield "body", read_layout([page.tree], left_out)


def _select(page: Page, path: str) -> list[Element]:
    return cast(list[Element], page.tree.xpath(path))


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


def _without(tree: Element, furniture: Collection[Element]) -> Element:
    copy, left_out = deepcopy(tree), set(furniture)
    for twin in [twin for element, twin in zip(tree.iter(), copy.iter(), strict=True) if element in left_out]:
        twin.clear(keep_tail=True)  # type: ignore[call-arg]
    return copy
