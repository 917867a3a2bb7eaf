"""One walk that cuts a tree into blocks: the stretches of text that a browser sets on lines of their own."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lxml import etree

from crawler.parsing.page import Element

# A run's style is these flags plus, above them, its link's place in `Layout.elements`.
# A negative style is the place of an image or a player.
BOLD, ITALIC, STRUCK, CODE, RAISED, LOWERED = 1, 2, 4, 8, 16, 32
LINK_SHIFT = 6
FLAGS = (1 << LINK_SHIFT) - 1
LINE_BREAK = "\x00"  # the one character that lxml never hands over
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
CODE_TAGS = frozenset({"pre", "xmp", "listing", "plaintext"})

CELLS = ("td", "th")

_BOX, _PRE, _INLINE, _LINK, _BREAK, _MEDIA, _SKIP = range(7)
_CLOSE_BOX, _CLOSE_LINE = -1, -2
_EMPHASIS = BOLD | ITALIC
_FLAG_TAGS = {
    **dict.fromkeys(("b", "strong"), BOLD),
    **dict.fromkeys(("i", "em"), ITALIC),
    **dict.fromkeys(("s", "del", "strike"), STRUCK),
    **dict.fromkeys(("code", "tt", "kbd", "samp"), CODE),
    "sup": RAISED,
    "sub": LOWERED,
}
_BOX_TAGS = """
    address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main marquee menu nav noscript ol p
    section summary table tbody td tfoot th thead tr ul
"""
_SKIPPED_TAGS = """
    annotation annotation-xml canvas datalist input link map meta noembed noframes rp rt script select style
    svg template textarea title
"""
_KINDS = {
    **dict.fromkeys(("span", "font", "small", "time", "label", "button", *_FLAG_TAGS), _INLINE),
    **dict.fromkeys(_BOX_TAGS.split(), _BOX),
    **dict.fromkeys(_SKIPPED_TAGS.split(), _SKIP),
    **dict.fromkeys(CODE_TAGS, _PRE),
    **dict.fromkeys(("img", "amp-img", "video", "audio", "iframe"), _MEDIA),
    "a": _LINK,
    "br": _BREAK,
    "embed": _MEDIA,
}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# Classes of what is no part of the text: screen readers' hints, permalinks, line numbers, edit links.
_UNREAD_CLASSES = """
    sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only headerlink copiable-link
    linenos lineno line-numbers-rows pre-numbering mw-editsection material-icons katex-html
"""
_CLASS_KINDS = {
    **dict.fromkeys(_UNREAD_CLASSES.split(), _SKIP),
    # Doxygen and CodeMirror set code as one <div> a line.
    **dict.fromkeys(("fragment", "cm-content", "CodeMirror-code"), _PRE),
}
# Classes, ids and roles. With <nav> and <footer> they hold a quarter of a page's elements, and no content.
_MENU_NAMES = """
    navigation menubar sub-menu submenu dropdown-menu mega-menu megamenu mobile-menu navbar navbar-nav nav
    site-footer contentinfo listbox onetrust-consent-sdk CybotCookiebotDialog
"""
_MENUS = frozenset(_MENU_NAMES.split())
_TELLING = frozenset({"hidden", "style", "id", "role", "itemprop"})
# An accordion's question is a button inside one of these; other buttons are controls.
_LABELLED_BY_BUTTON = HEADINGS | {"dt", "summary", "p"}
_PERMALINKS = frozenset({"¶", "#", "§", "🔗", "⚓", "\uf0c1"})
_BLANK = " \n\u200b\u200c\u200d\u2060\ufeff"
_LINE_ENDS = ("\n", LINE_BREAK)
_NAME_LENGTH = 200


class Box(NamedTuple):
    """A block-level element. Boxes are numbered in document order, and box 0 holds the roots."""

    element: Element
    tag: str
    name: str  # its class, id, role and itemprop
    parent: int
    hidden: bool
    start: int  # its first block


class Block(NamedTuple):
    text: str
    box: int
    start: int  # its runs in the layout
    end: int
    linked: int  # characters inside links
    emphasised: int
    name: str  # the classes of the inline element that opens it


@dataclass(slots=True)
class Layout:
    """A page as flat lists. The blocks of box `n` are `blocks[boxes[n].start : ends[n]]`."""

    boxes: list[Box] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    # Blocks of media without text, each with the number of the block that follows it.
    pictures: list[tuple[int, Block]] = field(default_factory=list)
    runs: list[str] = field(default_factory=list)
    styles: list[int] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    hrefs: list[str] = field(default_factory=list)


def read_layout(
    roots: Sequence[Element], furniture: Collection[Element] = (), skip_menus: bool = False
) -> Layout:
    """The blocks under `roots` (at least one), leaving out the subtrees in `furniture`.

    This loop is most of the cost of extraction, which is why it is one function with its state in locals.
    """
    layout = Layout([Box(roots[0], "html", "", 0, False, 0)], [0], elements=[roots[0]])
    boxes, ends, blocks, elements = layout.boxes, layout.ends, layout.blocks, layout.elements
    runs, styles, hrefs = layout.runs, layout.styles, layout.hrefs
    left_out = set(furniture)
    kind_of = _KINDS.get
    new = tuple.__new__  # a third of the cost of calling a NamedTuple
    box = style = start = linked = emphasised = 0
    last_needed = 0  # later boxes hold nothing so far
    opener = ""
    pending = in_code = False  # `pending`: the block being read has runs
    stack: list[int] = []  # for each open element, what its end does: a style to return to, or a _CLOSE_*

    def end_block() -> None:
        nonlocal start, linked, emphasised, opener, pending, last_needed
        end = len(runs)
        text = runs[start] if end - start == 1 else "".join(runs[start:])
        if in_code:
            text = _tidy_code(text)
        else:
            text = " ".join(text.split())
            if LINE_BREAK in text:
                text = "\n".join(filter(None, map(str.strip, text.split(LINE_BREAK))))
            text = text.strip(_BLANK)
        block = new(Block, (text, box, start, end, linked, emphasised, opener))
        if text:
            blocks.append(block)
        elif min(styles[start:]) < 0:
            layout.pictures.append((len(blocks), block))
        last_needed = len(ends) - 1
        start, linked, emphasised, opener, pending = end, 0, 0, "", False

    for root in roots:
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            if event == "start":
                tag = element.tag
                kind = kind_of(tag)
                if kind is None:
                    # A custom element is a box unless it stands inside a sentence.
                    kind = _BOX if "-" in tag and not pending and len(element) else _INLINE
                name, hidden = "", False
                if not stack:
                    kind = _BOX if kind in (_INLINE, _LINK) else kind
                    name = element.get("class", "")[:_NAME_LENGTH]
                elif kind != _SKIP and (keys := element.keys()):
                    if "class" in keys:
                        name = element.get("class", "")[:_NAME_LENGTH]
                        if (meaning := _meaning(name)) is not None:
                            if meaning == _SKIP:
                                kind = _SKIP
                            elif len(element) and "line" in element[0].get("class", ""):
                                tag, kind = "pre", _PRE
                    if not _TELLING.isdisjoint(keys):
                        hidden = _is_hidden(element, keys)
                        if kind == _BOX and not in_code:
                            for key in ("id", "role", "itemprop"):
                                if key in keys:
                                    name = f"{name} {element.get(key, '')[:_NAME_LENGTH]}"
                        elif hidden:
                            kind = _SKIP
                if (left_out and element in left_out) or (
                    kind == _BOX and skip_menus and _is_menu(tag, name) and _holds_no_content(element)
                ):
                    if pending and kind == _BOX and not in_code:
                        end_block()
                    kind = _SKIP
                text = element.text
                closing = style
                if kind <= _PRE:
                    if in_code:
                        closing = _CLOSE_LINE
                    else:
                        if pending:
                            end_block()
                        boxes.append(new(Box, (element, tag, name, box, hidden, len(blocks))))
                        box = len(ends)
                        ends.append(0)
                        in_code = kind == _PRE
                        opener = ""
                        closing = _CLOSE_BOX
                elif kind == _INLINE:
                    if tag in _FLAG_TAGS:
                        style |= _FLAG_TAGS[tag]
                    elif tag == "button" and (in_code or boxes[box].tag not in _LABELLED_BY_BUTTON):
                        kind = _SKIP
                    elif name and not pending:
                        opener = name
                elif kind == _LINK:
                    href = element.get("href")
                    if href is not None and not in_code:
                        if text in _PERMALINKS and "#" in href:
                            kind = _SKIP
                        elif href[:1] != "#" or boxes[box].tag not in HEADINGS:
                            style = style & FLAGS | len(elements) << LINK_SHIFT
                            elements.append(element)
                            hrefs.append(href)
                    if name and not pending:
                        opener = name
                elif kind == _BREAK:
                    if pending and not in_code and _after_break(runs):
                        end_block()
                    elif pending:
                        runs.append(LINE_BREAK)
                        styles.append(0)
                elif kind == _MEDIA:
                    runs.append("")
                    styles.append(-len(elements))
                    elements.append(element)
                    pending = True
                    if tag != "embed":  # libxml2 does not know that <embed> is empty
                        kind = _SKIP
                stack.append(closing)
                if kind == _SKIP:
                    walker.skip_subtree()
                    continue
            else:
                closing = stack.pop()
                if closing >= 0:
                    style = closing
                elif closing == _CLOSE_BOX:
                    if pending:
                        end_block()
                    closed, box, in_code = box, boxes[box].parent, False
                    if closed > last_needed and closed == len(ends) - 1 and boxes[closed].tag not in CELLS:
                        del boxes[closed], ends[closed]
                    else:
                        ends[closed] = len(blocks)
                elif pending and runs[-1][-1:] not in _LINE_ENDS and (element.tail or "")[:1] != "\n":
                    runs.append(LINE_BREAK)
                    styles.append(0)
                text = element.tail
                if not stack:
                    break
            if text and (pending or in_code or not text.isspace()):
                pending = True
                runs.append(text)
                styles.append(style)
                if style > FLAGS:
                    linked += len(text.strip())
                elif style & _EMPHASIS:
                    emphasised += len(text.strip())
        if pending:
            end_block()
    ends[0] = len(blocks)
    return layout


def _is_hidden(element: Element, keys: Collection[object]) -> bool:
    if "hidden" in keys:
        return element.get("hidden") != "until-found"
    return "style" in keys and _HIDING_STYLE.search(element.get("style", "")) is not None


@lru_cache(maxsize=8192)
def _meaning(classes: str) -> int | None:
    """The kind of element that its classes make it, if they decide that."""
    return next(filter(None, map(_CLASS_KINDS.get, classes.split())), None)


@lru_cache(maxsize=8192)
def _is_menu(tag: str, name: str) -> bool:
    return tag in ("nav", "footer") or (tag != "body" and not _MENUS.isdisjoint(name.split()))


def _holds_no_content(menu: Element) -> bool:
    """A tag that was never closed may hold the whole page, and a quotation's footer names its source."""
    parent = menu.getparent()
    if parent is not None and parent.tag in ("blockquote", "figure"):
        return False
    inside = [element.tag for element in islice(menu.iter("h1", "main", "article", "p"), 9)]
    return len(inside) == inside.count("p") < 9


def _after_break(runs: list[str]) -> bool:
    """Whether the line is still empty: two <br> in a row end a paragraph."""
    return runs[-1] == LINE_BREAK or (runs[-1].isspace() and runs[-2:-1] == [LINE_BREAK])


def _tidy_code(text: str) -> str:
    """Without empty lines at either end, but with the first line's indentation."""
    text = text.replace(LINE_BREAK, "\n").replace("\r", "\n").rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
