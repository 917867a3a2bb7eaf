"""Reading elements as a visitor sees them. Nothing here recurses or changes the tree."""

import re
from collections.abc import Container, Iterator

from lxml import etree

from crawler.html.page import Element
from crawler.html.strings import squeeze
from crawler.html.visibility import HEADINGS

UNSEEN = frozenset({"script", "style", "noscript", "template", "head", "svg", "select", "textarea", "iframe"})
BLOCKS = HEADINGS | frozenset(
    "address article aside blockquote br dd details div dl dt fieldset figcaption figure footer form header "  # noqa: SIM905
    "hr li main nav ol option p pre section summary table td th tr ul".split()
)


def lines_of(element: Element, without: Container[Element] = (), limit: int = 0, gap: str = "") -> list[str]:
    """The element's text, one entry a block, leaving out scripts and the elements in `without`.

    With a `limit`, reading stops after about that many characters or tags. `gap` is put at each inline tag.
    """
    if not len(element):
        line = squeeze((element.text or "").strip()[: 4 * limit or None])
        return [line] if line else []
    pieces: list[str] = []
    size = 0
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, node in walk:
        pieces.append("\0" if node.tag in BLOCKS else gap)  # the parser lets no NUL through
        if event == "end":
            text = node is not element and node.tail
        elif node is not element and (node.tag in UNSEEN or node in without):
            walk.skip_subtree()
            continue
        else:
            text = node.text
        if text:
            pieces.append(text)
        if limit and (
            (size := size + len((text or "").strip())) > 4 * limit or len(pieces) > 500 + 8 * limit
        ):
            break
    return [line for line in map(squeeze, "".join(pieces).split("\0")) if line]


def text_of(element: Element, limit: int = 0, gap: str = "") -> str:
    """The element's text on one line; with a `limit`, its first characters."""
    return " ".join(lines_of(element, (), limit, gap))[: limit or None]


def visible(root: Element) -> Iterator[Element]:
    """`root` and what it holds in document order, without scripts and the like.

    <noscript> counts: it is where some forums keep their posts for crawlers.
    """
    walk = etree.iterwalk(root, events=("start",))
    for _, node in walk:
        if node.tag in UNSEEN and node.tag != "noscript":
            walk.skip_subtree()
        else:
            yield node


def names_of(element: Element) -> str:
    """What the site's authors call the element, in lower case."""
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('itemprop', '')}".lower()


def field_name(label: str) -> str:
    """A label as a column's name: "List Price:" gives "list_price"."""
    return re.sub(r"[\W_]+", "_", label.lower()).strip("_")[:40].rstrip("_")
