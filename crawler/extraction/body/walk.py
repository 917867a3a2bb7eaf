"""One walk that cuts a tree into blocks."""

from collections.abc import Collection, Sequence

from lxml import etree

from crawler.extraction.body import blocks, elements
from crawler.extraction.body.blocks import CELLS, LINE_BREAK, Block, Box, Layout
from crawler.extraction.body.elements import FLAG_TAGS, KINDS, holds_no_content, is_menu, kind_by_class
from crawler.html.page import Element
from crawler.html.strings import squeeze
from crawler.html.visibility import HEADINGS, is_hidden

# Named again so that they are C numbers when compiled.
_BOX, _PRE, _INLINE, _LINK = elements.BOX, elements.PRE, elements.INLINE, elements.LINK
_BREAK, _MEDIA, _SKIP = elements.BREAK, elements.MEDIA, elements.SKIP
_FLAGS, _LINK_SHIFT, _EMPHASIS = blocks.FLAGS, blocks.LINK_SHIFT, blocks.BOLD | blocks.ITALIC
_CLOSE_BOX, _CLOSE_LINE = -1, -2
_TELLING = frozenset({"hidden", "style", "id", "role", "itemprop"})
# An accordion's question is a button inside one of these; other buttons are controls.
_LABELLED_BY_BUTTON = HEADINGS | {"dt", "summary", "p"}
_PERMALINKS = frozenset({"¶", "#", "§", "🔗", "⚓", "\uf0c1"})
_BLANK = " \n\u200b\u200c\u200d\u2060\ufeff"
_LINE_ENDS = ("\n", LINE_BREAK)
_NAME_LENGTH = 200
_new = tuple.__new__  # a third of the cost of calling a NamedTuple


def read_layout(
    roots: Sequence[Element], boilerplate: Collection[Element] = (), skip_menus: bool = False
) -> Layout:
    """The blocks under `roots` (at least one), leaving out the subtrees in `boilerplate`."""
    layout = Layout([Box(roots[0], "html", "", 0, False, 0)], [0], elements=[roots[0]])
    walk = _Walk(layout, set(boilerplate), skip_menus)
    for root in roots:
        walk.read(root)
    layout.ends[0] = len(layout.blocks)
    return layout


class _Walk:
    def __init__(self, layout: Layout, left_out: set[Element], skip_menus: bool) -> None:
        self.layout, self.left_out, self.skip_menus = layout, left_out, skip_menus
        self.boxes, self.ends, self.blocks = layout.boxes, layout.ends, layout.blocks
        self.runs, self.styles, self.elements = layout.runs, layout.styles, layout.elements
        # For each open element, what its end does: a style to return to, or a _CLOSE_*.
        self.stack: list[int] = []
        self.box = self.style = 0
        self.last_needed = 0  # later boxes hold nothing so far
        self.in_code = False
        # The block being read. `pending` says that it has runs.
        self.start = self.linked = self.emphasised = 0
        self.opener = ""
        self.pending = False

    def read(self, root: Element) -> None:
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            if event == "end":
                self.close(element)
                if self.stack:
                    self.add_text(element.tail)
            elif self.open(element):
                self.add_text(element.text)
            else:
                walker.skip_subtree()
        self.end_block()

    def open(self, element: Element) -> bool:
        """Whether the element's content is to be read."""
        tag, name, hidden = element.tag, "", False
        kind = KINDS.get(tag, -1)
        if kind < 0:
            # A custom element is a box unless it stands inside a sentence.
            kind = _BOX if "-" in tag and not self.pending and len(element) else _INLINE
        if not self.stack:
            kind = _BOX if kind in (_INLINE, _LINK) else kind
            name = element.get("class", "")[:_NAME_LENGTH]
        elif kind != _SKIP and (keys := element.keys()):
            if "class" in keys:
                name = element.get("class", "")[:_NAME_LENGTH]
                if (meaning := kind_by_class(name)) is not None:
                    if meaning == _SKIP:
                        kind = _SKIP
                    elif len(element) and "line" in element[0].get("class", ""):
                        tag, kind = "pre", _PRE
            if not _TELLING.isdisjoint(keys):
                hidden = ("style" in keys or "hidden" in keys) and is_hidden(element)
                if kind == _BOX and not self.in_code:
                    for key in ("id", "role", "itemprop"):
                        if key in keys:
                            name = f"{name} {element.get(key, '')[:_NAME_LENGTH]}"
                elif hidden:
                    kind = _SKIP
        if (self.left_out and element in self.left_out) or (
            kind == _BOX and self.skip_menus and is_menu(tag, name) and holds_no_content(element)
        ):
            if kind == _BOX and not self.in_code:
                self.end_block()
            kind = _SKIP
        if kind <= _PRE:
            self.open_box(element, tag, name, hidden, kind == _PRE)
            return True
        self.stack.append(self.style)
        return kind != _SKIP and self.open_inline(element, tag, name, kind)

    def open_box(self, element: Element, tag: str, name: str, hidden: bool, is_code: bool) -> None:
        self.stack.append(_CLOSE_LINE if self.in_code else _CLOSE_BOX)
        if not self.in_code:
            self.end_block()
            self.boxes.append(_new(Box, (element, tag, name, self.box, hidden, len(self.blocks))))
            self.box, self.in_code, self.opener = len(self.ends), is_code, ""
            self.ends.append(0)

    def open_inline(self, element: Element, tag: str, name: str, kind: int) -> bool:
        if kind == _BREAK:
            if self.pending and not self.in_code and _after_break(self.runs):
                self.end_block()
            elif self.pending:
                self.add_run(LINE_BREAK, 0)
        elif kind == _MEDIA:
            self.add_run("", -len(self.elements))
            self.elements.append(element)
            return tag == "embed"  # libxml2 does not know that <embed> is empty
        elif tag in FLAG_TAGS:
            self.style |= FLAG_TAGS[tag]
        elif tag == "button" and (self.in_code or self.boxes[self.box].tag not in _LABELLED_BY_BUTTON):
            return False
        else:
            if name and not self.pending:
                self.opener = name
            return kind != _LINK or self.in_code or self.open_link(element)
        return True

    def open_link(self, element: Element) -> bool:
        href = element.get("href")
        if href is None:
            return True
        if "#" in href and element.text in _PERMALINKS:
            return False
        if not href.startswith("#") or self.boxes[self.box].tag not in HEADINGS:
            self.style = self.style & _FLAGS | len(self.elements) << _LINK_SHIFT
            self.elements.append(element)
            self.layout.hrefs.append(href)
        return True

    def close(self, element: Element) -> None:
        closing = self.stack.pop()
        if closing >= 0:
            self.style = closing
        elif closing == _CLOSE_BOX:
            self.end_block()
            closed, box = self.box, self.boxes[self.box]
            self.box, self.in_code = box.parent, False
            if closed > self.last_needed and closed == len(self.ends) - 1 and box.tag not in CELLS:
                del self.boxes[closed], self.ends[closed]
            else:
                self.ends[closed] = len(self.blocks)
        elif self.pending and self.runs[-1][-1:] not in _LINE_ENDS and (element.tail or "")[:1] != "\n":
            self.add_run(LINE_BREAK, 0)

    def add_text(self, text: str | None) -> None:
        if text and (self.pending or self.in_code or not text.isspace()):
            self.add_run(text, self.style)
            if self.style > _FLAGS:
                self.linked += len(text.strip())
            elif self.style & _EMPHASIS:
                self.emphasised += len(text.strip())

    def add_run(self, text: str, style: int) -> None:
        self.runs.append(text)
        self.styles.append(style)
        self.pending = True

    def end_block(self) -> None:
        if not self.pending:
            return
        start, end = self.start, len(self.runs)
        text = self.runs[start] if end - start == 1 else "".join(self.runs[start:])
        text = _tidy_code(text) if self.in_code else _tidy_prose(text)
        block = _new(Block, (text, self.box, start, end, self.linked, self.emphasised, self.opener))
        if text:
            self.blocks.append(block)
        elif min(self.styles[start:]) < 0:
            self.layout.pictures.append((len(self.blocks), block))
        self.last_needed = len(self.ends) - 1
        self.start, self.linked, self.emphasised, self.opener, self.pending = end, 0, 0, "", False


def _tidy_prose(text: str) -> str:
    text = squeeze(text)
    if LINE_BREAK in text:
        text = "\n".join(filter(None, map(str.strip, text.split(LINE_BREAK))))
    return text.strip(_BLANK)


def _after_break(runs: list[str]) -> bool:
    """Whether the line is still empty: two <br> in a row end a paragraph."""
    return runs[-1] == LINE_BREAK or (runs[-1].isspace() and runs[-2:-1] == [LINE_BREAK])


def _tidy_code(text: str) -> str:
    """Without empty lines at either end, but with the first line's indentation."""
    text = text.replace(LINE_BREAK, "\n").replace("\r", "\n").rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
