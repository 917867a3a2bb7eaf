"""From libxml2's tree to the one that a browser shows."""

import re
from contextlib import suppress
from itertools import islice

from lxml import etree

Element = etree._Element

# The parser lets these through, but lxml refuses to set them.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MOST_PLACEHOLDERS = 100

_IN_HEAD = frozenset(
    {
        "base",
        "basefont",
        "bgsound",
        "link",
        "meta",
        "noframes",
        "noscript",
        "script",
        "style",
        "template",
        "title",
    }
)


def open_body(root: Element) -> None:
    """Where <body> or </head> is left out, libxml2 keeps the elements that HTML 4 lacked in the head."""
    head = next(root.iterchildren("head"), None)
    strays = [] if head is None else [child for child in head if child.tag not in _IN_HEAD]
    if not strays:
        return
    body = root.find("body")
    if body is None:
        body = etree.SubElement(root, "body")
    strays[-1].tail, body.text = _joined(strays[-1].tail, body.text), None
    body[:0] = strays
    # A later <body> tag only gives its attributes to the one that is open.
    for inner in list(body.iterdescendants("body")):
        with suppress(ValueError):  # a name that XML forbids
            body.attrib.update(dict(inner.items()))
        _unwrap(inner)


def is_streamed(template: Element) -> bool:
    """Whether it marks the place of a part that React sends later in the page."""
    return template.get("id", "").rpartition(":")[0].endswith(("B", "P"))


def place_streamed_parts(root: Element) -> None:
    """Does what React's scripts would. The tree must have its comments, which bound each placeholder."""
    found: list[Element] = root.xpath("//*[contains(@id, 'S:')]")  # type: ignore[assignment]
    parts = {part.get("id"): part for part in found}
    for template in [template for template in root.iter("template") if is_streamed(template)]:
        prefix, _, number = template.get("id", "").rpartition(":")
        part, parent = parts.pop(f"{prefix[:-1]}S:{number}", None), template.getparent()
        if part is None or parent is None or part in template.iterancestors():
            continue
        if prefix.endswith("B"):
            for placeholder in _placeholders(template):
                parent.remove(placeholder)
                template.tail = None
        _take_out(part)
        template.text = _joined(part.text)
        template[:] = list(part)
        _unwrap(template)


def _placeholders(template: Element) -> list[Element]:
    found: list[Element] = []
    depth = 0
    for sibling in islice(template.itersiblings(), _MOST_PLACEHOLDERS):
        if sibling.tag is etree.Comment:  # type: ignore[comparison-overlap]
            depth += {"$": 1, "$?": 1, "$!": 1, "/$": -1}.get(sibling.text or "", 0)
            if depth < 0:
                template.tail = None
                return found
        found.append(sibling)
    return []


def attach_shadow_root(template: Element) -> None:
    """Puts a declarative shadow tree in its host, and the host's children in its slots."""
    host = template.getparent()
    if host is None:
        return
    slots: dict[str, Element] = {}
    for slot in template.iter("slot"):
        slots.setdefault(slot.get("name", ""), slot)
    filled: dict[str, list[Element]] = {}
    for child in host:
        if child is not template and child.get("slot", "") in slots:
            filled.setdefault(child.get("slot", ""), []).append(child)
    text = _joined(host.text, template.tail)
    if "" in slots and text.strip():
        filled.setdefault("", [])
        host.text = template.tail = None
    for name, children in filled.items():
        slots[name].text = None if name else text
        slots[name][:] = children
    for slot in slots.values():
        _unwrap(slot)
    _unwrap(template)


def _take_out(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        _add_before(element, element.tail)
        parent.remove(element)


def _unwrap(element: Element) -> None:
    _add_before(element, element.text)
    for child in list(element):
        element.addprevious(child)
    _take_out(element)


def _add_before(element: Element, text: str | None) -> None:
    before, parent = element.getprevious(), element.getparent()
    if text and before is not None:
        before.tail = _joined(before.tail, text)
    elif text and parent is not None:
        parent.text = _joined(parent.text, text)


def _joined(*texts: str | None) -> str:
    return _CONTROLS.sub(" ", "".join(filter(None, texts)))
