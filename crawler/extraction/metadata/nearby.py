"""Bounded reading of the tree around the headline, where the byline and the date stand."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from crawler.parsing.page import Element

_UNREAD = frozenset({"script", "style", "svg", "noscript", "template", "select", "textarea", "head", "pre"})
_ELSEWHERE = re.compile(
    r"comment(?!ary)|related|recommend|sidebar|widget_|popular|trending|newsletter|cookie|caption|credit"
)
_ELEMENTS_AFTER = 220
_ELEMENTS_BEFORE = 40
_LINE_CHARACTERS = 160
_PROSE_CHARACTERS = 700


class Line(NamedTuple):
    """A short run of text, the element it stands in or follows, and that element's cues."""

    text: str
    element: Element
    cues: str


def squeeze(text: str) -> str:
    return " ".join(text.split())


def text_of(element: Element, limit: int = 400, gap: str = "") -> str:
    """The start of an element's visible text, with `gap` at each tag."""
    if not len(element):
        return squeeze((element.text or "").strip()[:limit])
    parts = []
    pending: list[Element | str] = [element]
    for _ in range(200):
        if not pending:
            break
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item.strip()[:limit] if len(item) > limit else item)
        elif item.tag == "br":
            parts.append(" ")
        elif item.tag not in _UNREAD:
            for child in reversed(list(islice(item, 40))):
                pending += (child.tail or "", child)
            pending.append(item.text or "")
    return squeeze(gap.join(parts))[:limit]


def cues_of(element: Element) -> str:
    """The names a page gives an element, in lower case."""
    get = element.get
    return f"{get('class', '')} {get('id', '')} {get('itemprop', '')} {get('rel', '')}"[:300].lower()


def is_elsewhere(element: Element, levels: int = 8) -> bool:
    """Whether the element stands in a part of the page that is about something else."""
    for ancestor in islice(element.iterancestors(), levels):
        if ancestor.tag in ("body", "main"):
            break
        cues = cues_of(ancestor)
        if ancestor.tag in ("aside", "nav", "figure") or (len(cues) < 80 and _ELSEWHERE.search(cues)):
            return True
    return False


def lines_after(start: Element) -> list[Line]:
    """The short lines from `start` on, until the prose is well under way."""
    lines = []
    prose = 0
    for element, is_tail in islice(_following(start), 2 * _ELEMENTS_AFTER):
        text = ((element.tail if is_tail else element.text) or "").strip()
        if len(text) > 60:
            text = squeeze(text[:2000])
            prose += len(text) if len(text) > 60 else 0
            if prose > _PROSE_CHARACTERS:
                break
        if len(text) <= _LINE_CHARACTERS:
            cues = "" if is_tail else cues_of(element).strip()
            if text or cues or element.tag == "time":
                lines.append(Line(text, element, cues))
    return lines


def lines_before(start: Element) -> list[Line]:
    """The short lines in the few elements just before `start`, nearest first."""
    lines: list[Line] = []
    budget = _ELEMENTS_BEFORE
    for level in islice((start, *islice(start.iterancestors(), 3)), 4):
        for sibling in level.itersiblings(preceding=True):
            elements = list(islice(sibling.iter(), budget + 1))
            budget -= len(elements)
            if budget < 0 or sibling.tag in ("head", "nav", "header"):
                return lines
            for element in elements:
                if element.tag not in _UNREAD:
                    text, tail = (element.text or "").strip(), (element.tail or "").strip()
                    if len(text) <= _LINE_CHARACTERS:
                        lines.append(Line(text, element, cues_of(element).strip()))
                    if 0 < len(tail) <= _LINE_CHARACTERS:
                        lines.append(Line(tail, element, ""))
    return lines


def _following(start: Element) -> Iterator[tuple[Element, bool]]:
    """Each opening (False) and closing (True) tag in document order, from `start` to the page's end."""
    element, closing = start, False
    while True:
        if not closing:
            if element.tag not in _UNREAD:
                yield element, False
                if (child := next(iter(element), None)) is not None:
                    element = child
                    continue
            closing = True
        yield element, True
        if (sibling := element.getnext()) is not None:
            element, closing = sibling, False
        elif (parent := element.getparent()) is not None:
            element = parent
        else:
            return
