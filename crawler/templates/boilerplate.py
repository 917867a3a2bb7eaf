"""What a site repeats on every page of a group: menus, notices, footers."""

from collections.abc import Iterator
from itertools import islice

from crawler.html.nodes import BLOCKS, text_of, visible
from crawler.html.page import Element
from crawler.html.visibility import HEADINGS
from crawler.lists.outline import size_of
from crawler.templates.paths import css_paths, literal, normalized
from crawler.templates.selectors import Selector
from crawler.templates.texts import COLONS, Scope

_MOST_RULES = 30
# Headings and labels repeat too, but the text beside them needs them.
_KEPT = HEADINGS | {"th", "dt", "td", "dd", "tr", "li", "pre", "option", "summary", "figcaption"}


def _varying(scope: Scope, constant: set[str]) -> set[Element]:
    """The elements that hold any text of the page's own."""
    found: set[Element] = set()
    for piece in scope.pieces:
        node = piece.holder if piece.text not in constant else None
        while node is not None and node not in found:
            found.add(node)
            node = node.getparent()
    return found


def _blocks(scope: Scope, varying: set[Element]) -> Iterator[Element]:
    for element in visible(scope.root):
        if element.tag in BLOCKS and element.tag not in _KEPT and element not in varying:
            text = text_of(element) if element.getparent() in varying else ""
            is_heading = any(text_of(heading) == text for heading in islice(element.iter(*HEADINGS), 1))
            if size_of(text) >= 20 and text[-1] not in COLONS and not is_heading:
                yield element


def find_boilerplate(scopes: list[Scope], constant: set[str]) -> tuple[Selector, ...]:
    """Selectors for the largest constant blocks. None of them matches a page's own text in any sample."""
    varying = [_varying(scope, constant) for scope in scopes]
    blocks = sorted(_blocks(scopes[0], varying[0]), key=lambda block: -len(text_of(block)))
    rules: list[Selector] = []
    covered: set[Element] = set()
    for block in blocks[: 3 * _MOST_RULES]:
        for selector in _selectors(block) if block not in covered else ():
            found = [selector.elements(scope.root) for scope in scopes]
            if sum(map(bool, found)) >= 0.8 * len(scopes) and all(map(set.isdisjoint, varying, found)):
                rules.append(selector)
                covered.update(found[0])
                break
    return tuple(rules[:_MOST_RULES])


def _selectors(block: Element) -> Iterator[Selector]:
    """By the block's own name, or else by its words: never by a position, which content may take."""
    yield from (
        Selector(css=css) for css, cost in sorted(css_paths(block), key=lambda path: path[1]) if cost < 1
    )
    words = normalized("".join(map(str, block.itertext())))
    if opening := literal(words[:40]):
        limit = f"string-length(normalize-space()) < {len(words) + 20}"
        yield Selector(xpath=f"//{block.tag}[starts-with(normalize-space(), {opening}) and {limit}]")
