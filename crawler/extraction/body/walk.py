"""One walk that cuts a tree into blocks."""

from collections.abc import Collection, Sequence

from crawler.extraction.body import blocks, elements
from crawler.extraction.body.blocks import LINE_BREAK, Box, Layout
from crawler.extraction.body.cursor import Cursor
from crawler.extraction.body.cutter import Cutter
from crawler.extraction.body.elements import (
    FLAG_TAGS,
    KINDS,
    LABELLED_BY_BUTTON,
    holds_no_content,
    is_menu,
    kind_by_class,
)
from crawler.extraction.body.footnotes import LABEL, mark_text, scripted_target
from crawler.extraction.body.formulas import image_formula
from crawler.extraction.body.listings import (
    frame_of,
    gutter_cells,
    has_code_for_lines,
    is_line_number,
    is_listing,
    is_styled_as_code,
)
from crawler.extraction.body.structures import ATTRIBUTES, Structures
from crawler.html.page import Element
from crawler.html.visibility import HEADINGS, is_hidden

# Named again so that they are C variables when compiled.
_BOX, _PRE, _INLINE, _LINK = elements.BOX, elements.PRE, elements.INLINE, elements.LINK
_BREAK, _MEDIA, _SKIP, _LINE = elements.BREAK, elements.MEDIA, elements.SKIP, elements.LINE
_FLAGS, _LINK_SHIFT = blocks.FLAGS, blocks.LINK_SHIFT
_TELLING = frozenset({"hidden", "style", "id", "name", "role", "itemprop", *ATTRIBUTES})
_PERMALINKS = frozenset({"¶", "#", "§", "🔗", "⚓", "\uf0c1", "↩", "↩\ufe0e", "↩\ufe0f", "↑", "^", "⤴"})
_TABLE_PARTS = frozenset({"table", "tbody", "tr", "td"})
_NAME_LENGTH = 200
_KINDS, _FLAG_TAGS = KINDS, FLAG_TAGS


def read_layout(
    roots: Sequence[Element], boilerplate: Collection[Element] = (), skip_menus: bool = False
) -> Layout:
    """The blocks under `roots` (at least one), leaving out the subtrees in `boilerplate`."""
    layout = Layout([Box(roots[0], "html", "", 0, False, 0)], [0], elements=[roots[0]])
    walk = _Walk(layout, set(boilerplate), skip_menus)
    for root in roots:
        walk.read(root)
    walk.finish()
    return layout


class _Walk(Cutter):
    def __init__(self, layout: Layout, left_out: set[Element], skip_menus: bool) -> None:
        Cutter.__init__(self, layout)
        self.left_out, self.skip_menus = left_out, skip_menus
        self.ids = layout.ids
        self.structures = Structures()
        self.tab_labels, self.controlled = self.structures.tab_labels, self.structures.controlled
        self.counts, self.counted_tails = self.structures.counts, self.structures.counted_tails
        self.code_is_line = False

    def read(self, root: Element) -> None:
        cursor = Cursor(root)
        while cursor.advance():
            element = cursor.element
            if cursor.is_end:
                self.close(element)
                if self.counted_tails and element in self.counted_tails:
                    continue
                if self.stack and not (self.in_code and self.left_out and cursor.tag() in _TABLE_PARTS):
                    self.add_text(cursor.text(self.pending or self.in_code))
            elif not self.open(cursor, element):
                cursor.skip()
            elif not (self.in_code and self.left_out and _only_indents(element)):
                self.add_text(cursor.text(self.pending or self.in_code))
        self.end_block()

    def finish(self) -> None:
        """Notes that stood inside sentences come last, and hidden: only their marks bring them into the text."""
        self.structures.takes_sidenotes = False
        for fragment, note in self.structures.sidenotes.items():
            self.ids[fragment] = len(self.runs)
            self.open_box(note, "li", "", True, False)
            stack, self.stack = self.stack, []
            self.read(note)
            self.stack = stack
            self.close(note)
        self.ends[0] = len(self.blocks)

    def open(self, cursor: Cursor, element: Element) -> bool:
        """Whether the element's content is to be read. `guess` is a kind that takes a closer look."""
        tag, name, hidden, guess = cursor.tag(), "", False, 0
        kind = _KINDS.get(tag, -1)
        if kind < 0:
            # A custom element is a box unless it stands inside a sentence.
            kind = _BOX if "-" in tag and not self.pending and len(element) else _INLINE
        elif kind > _SKIP:
            kind, guess = _INLINE, kind
        elif kind == _SKIP and tag == "script" and cursor.get("type").startswith("math/"):
            guess = elements.FORMULA
        if not self.stack:
            kind, guess = _BOX if kind in (_INLINE, _LINK) else kind, 0
            name = cursor.get("class")[:_NAME_LENGTH]
        elif kind != _SKIP and (keys := cursor.keys()):
            if "class" in keys:
                name = cursor.get("class")[:_NAME_LENGTH]
                if (meaning := kind_by_class(name)) is not None:
                    kind, guess = (_SKIP, 0) if meaning == _SKIP else (kind, guess or meaning)
            if kind != _SKIP and _is_telling(keys):
                hidden = (
                    "hidden" in keys or ("style" in keys and _may_hide(cursor.get("style")))
                ) and is_hidden(element)
                if not ATTRIBUTES.isdisjoint(keys) or cursor.get("role") in elements.ROLES:
                    tag, kind, guess = self.structures.by_attributes(self, element, tag, kind, guess)
                own_id = cursor.get("id") if "id" in keys else None
                if own_id is not None:
                    self.ids.setdefault(own_id, len(self.runs))
                if kind == _LINK and "name" in keys:
                    self.ids.setdefault(cursor.get("name"), len(self.runs))
                if kind == _BOX and not self.in_code:
                    if own_id is not None:
                        name = f"{name} {own_id[:_NAME_LENGTH]}"
                    for key in ("role", "itemprop"):
                        if key in keys:
                            name = f"{name} {cursor.get(key)[:_NAME_LENGTH]}"
                    if hidden or own_id in self.controlled:
                        hidden = not self.structures.opens(self, element, name) and hidden
                    if tag == "div" and "mono" in cursor.get("style") and is_styled_as_code(element):
                        tag, kind, guess = "pre", _PRE, 0
                elif hidden:
                    kind, guess = _SKIP, guess if guess == elements.SIDENOTE else 0
                elif kind == _INLINE and "style" in keys and "display" in cursor.get("style"):
                    guess = guess or elements.STYLED
        is_left_out = (bool(self.left_out) and element in self.left_out) or (
            bool(self.counts) and element in self.counts
        )
        if is_left_out or (
            kind == _BOX and self.skip_menus and is_menu(tag, name) and holds_no_content(element)
        ):
            if guess == elements.TABS and not is_left_out:
                self.structures.look_closer(self, element, tag, kind, guess)
            if kind == _BOX and not self.in_code:
                self.end_block()
            kind = _SKIP
        elif guess:
            tag, kind = self.structures.look_closer(self, element, tag, kind, guess)
        elif self.in_code:
            kind = kind if kind == _SKIP else self.kind_in_code(element, tag, kind)
        elif kind == _INLINE and not self.pending and tag == "code" and is_listing(element):
            tag, kind = "pre", _PRE
        return self.open_as(element, tag, name, kind, hidden)

    def open_as(self, element: Element, tag: str, name: str, kind: int, hidden: bool) -> bool:
        if kind == _LINE:
            self.open_line(True)
            return True
        if kind > _PRE:
            self.stack.append(self.style)
            return kind != _SKIP and self.open_inline(element, tag, name, kind)
        if tag == "table" and (gutters := gutter_cells(element)):
            self.left_out.update(gutters)
            tag, kind = "pre", _PRE
        if kind == _PRE:
            self.code_is_line = has_code_for_lines(element)
            self.left_out.update(frame_of(element))
        if self.tab_labels and element in self.tab_labels:
            self.structures.add_label(self, element)
            hidden = False
        self.open_box(element, tag, name, hidden, kind == _PRE)
        return True

    def kind_in_code(self, element: Element, tag: str, kind: int) -> int:
        if tag == "code":
            return _LINE if self.code_is_line else kind
        is_number = self.at_line_start() and (element.text or "").lstrip()[:1].isdigit()
        return _SKIP if is_number and is_line_number(element) else kind

    def open_inline(self, element: Element, tag: str, name: str, kind: int) -> bool:
        if kind == _BREAK:
            if self.pending and not self.in_code and _after_break(self.runs):
                self.end_block()
            elif self.pending:
                self.add_run(LINE_BREAK, 0)
        elif kind == _MEDIA:
            if tag == "img" and (formula := image_formula(element, name)):
                self.add_formula(formula)
                return False
            self.add_run("", -len(self.elements))
            self.elements.append(element)
            return tag == "embed"  # libxml2 does not know that <embed> is empty
        elif flag := _FLAG_TAGS.get(tag, 0):
            self.style |= flag
            if tag == "sup" and not self.in_code and LABEL.fullmatch(element.text or ""):
                self.layout.marks[len(self.runs)] = ""
        elif tag == "button" and (self.in_code or self.boxes[self.box].tag not in LABELLED_BY_BUTTON):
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
        if href.startswith("javascript:"):
            href = scripted_target(element) or href
        if "#" in href:
            if element.text in _PERMALINKS:
                return False
            if mark := mark_text(element, href, self.style & blocks.RAISED != 0):
                self.layout.marks[len(self.runs)] = href.partition("#")[2]
                self.add_run(mark, self.style & _FLAGS if "[" in mark else blocks.RAISED)
                return False
        if not href.startswith("#") or self.boxes[self.box].tag not in HEADINGS:
            self.style = self.style & _FLAGS | len(self.elements) << _LINK_SHIFT
            self.elements.append(element)
            self.layout.hrefs.append(href)
        return True


def _may_hide(style: str) -> bool:
    small = style.lower()
    return "none" in small or "hidden" in small


def _is_telling(keys: list[str]) -> bool:
    for key in keys:  # noqa: SIM110 (compiled, the loop is quicker than a call)
        if key in _TELLING:
            return True
    return False


def _after_break(runs: list[str]) -> bool:
    """Whether the line is still empty: two <br> in a row end a paragraph."""
    return runs[-1] == LINE_BREAK or (runs[-1].isspace() and runs[-2:-1] == [LINE_BREAK])


def _only_indents(element: Element) -> bool:
    """The white space that indents a table's markup is no part of the code in it."""
    if element.tag not in _TABLE_PARTS:
        return False
    text = element.text or ""
    return text.isspace() and (element.tag != "td" or ("\n" in text and len(element) > 0))
