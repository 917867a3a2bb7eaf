"""A value that was clicked: which element it stands in, where the page has the same text elsewhere too."""

import copy
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from crawler.html.page import Element, Page
from crawler.templates.texts import Scope


class Clicked(str):
    """`at` counts the elements of the page's tree, in document order."""

    at: int

    @classmethod
    def of(cls, text: str, at: int) -> Self:
        value = cls(text)
        value.at = at
        return value


def scope_for(page: Page, values: Sequence[str]) -> Scope:
    """The page with other text wherever else a clicked value stands, so that no rule for those places fits."""
    clicked = [value for value in values if isinstance(value, Clicked)]
    tree = copy.deepcopy(page.tree)
    elements = list(tree.iter())
    for text in set(clicked) - {value for value in values if not isinstance(value, Clicked)}:
        pattern = re.compile(r"\s*".join(map(re.escape, "".join(text.split()))))
        holders = [elements[one.at] for one in clicked if one == text and one.at < len(elements)]
        # A value that was typed over a clicked one may stand anywhere.
        if holders and all(pattern.search("".join(map(str, one.itertext()))) for one in holders):
            _disguise(elements, {inner for holder in holders for inner in holder.iter()}, pattern)
    return Scope(tree)


def _disguise(elements: Sequence[Element], kept: set[Element], pattern: re.Pattern[str]) -> None:
    def other(found: re.Match[str]) -> str:
        """A number keeps its form, which a rule may look for."""
        changed = re.sub(r"\d", lambda digit: str(int(digit[0]) % 9 + 1), found[0])
        return changed if changed != found[0] else "x" * (len(found[0]) + 1)

    for element in elements:
        # lxml reads control characters, but does not write them.
        with suppress(ValueError):
            if element not in kept and element.text and _is_whole(pattern, element.text):
                element.text = pattern.sub(other, element.text)
            if element.getparent() not in kept and element.tail and _is_whole(pattern, element.tail):
                element.tail = pattern.sub(other, element.tail)
            for name, value in element.items():
                if element not in kept and name not in ("class", "id") and pattern.fullmatch(str(value)):
                    element.set(name, pattern.sub(other, str(value)))


def _is_whole(pattern: re.Pattern[str], text: str) -> bool:
    """Whether the text has the value, and not merely a longer word or number that begins or ends like it."""
    return bool(re.search(rf"(?<![A-Za-z0-9])(?:{pattern.pattern})(?![A-Za-z0-9])", text))
