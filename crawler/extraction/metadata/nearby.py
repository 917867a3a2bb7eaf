"""Bounded reading of the tree around the headline, where the byline and the date stand."""

import re
from itertools import islice
from typing import NamedTuple

from crawler.html.page import Element
from crawler.html.strings import squeeze

_UNREAD = frozenset(
    {"script", "style", "svg", "noscript", "template", "select", "textarea", "head", "pre", "button"}
)
_ELSEWHERE = re.compile(
    r"comment(?!ary)|related|recommend|sidebar|widget_|popular|trending|newsletter|cookie|caption|credit"
)
_NAMING = frozenset({"class", "id", "itemprop", "rel"})
_ELEMENTS_AFTER = 220
_ELEMENTS_BEFORE = 40
_LINE_CHARACTERS = 160
_PROSE_CHARACTERS = 600
_PIECE_CHARACTERS = 60
_new = tuple.__new__  # a third of the cost of calling a NamedTuple


class Line(NamedTuple):
    """A short run of text, the element it stands in or follows, and that element's cues."""

    text: str
    element: Element
    cues: str


def cues_of(element: Element) -> str:
    """The names a page gives an element, in lower case."""
    attributes = element.items()
    return (
        " ".join([str(value)[:150] for name, value in attributes if name in _NAMING]).lower()
        if attributes
        else ""
    )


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
    element: Element | None = start
    closing = False
    for _ in range(2 * _ELEMENTS_AFTER):
        if element is None:
            break
        here, tag = element, element.tag
        closing = closing or tag in _UNREAD or tag == "code"
        if closing:
            text, cues = (here.tail or "").strip(), ""
            is_prose = False
            following = here.getnext()
            element = here.getparent() if following is None else following
        else:
            text, cues = (here.text or "").strip(), cues_of(here)
            is_prose = tag == "p" and len(text) > 60  # and so holds no byline
            following = None if is_prose else next(iter(here), None)
            element = here if following is None else following
        is_tail, closing = closing, following is None
        if len(text) > 30:
            text = squeeze(text[:1000])
            # Text that runs on after a tag is a sentence, however short its pieces.
            prose += len(text) if len(text) > 60 or is_tail else 0
            prose += _PIECE_CHARACTERS * len(here) if is_prose else 0
            if prose > _PROSE_CHARACTERS:
                break
            if len(text) > _LINE_CHARACTERS:
                continue
        if text or cues or tag == "time":
            lines.append(_new(Line, (text, here, cues)))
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
                        lines.append(Line(text, element, cues_of(element)))
                    if 0 < len(tail) <= _LINE_CHARACTERS:
                        lines.append(Line(tail, element, ""))
    return lines
