"""The walk's closer look at the few elements that may be formulas, listings, notes, tabs and the like."""

from crawler.extraction.body import elements
from crawler.extraction.body.blocks import BOLD, CELLS, LINE_BREAK, RAISED, VERBATIM
from crawler.extraction.body.counters import is_count
from crawler.extraction.body.cutter import Cutter
from crawler.extraction.body.elements import BOX, INLINE, LINE, MEDIA, PRE, SKIP
from crawler.extraction.body.footnotes import LABEL
from crawler.extraction.body.formulas import TEX_ATTRIBUTES, image_formula, read_formula
from crawler.extraction.body.listings import is_line_number, is_listing
from crawler.extraction.body.panels import is_panel, is_question, labelled_panels
from crawler.html.nodes import text_of
from crawler.html.page import Element

ATTRIBUTES = frozenset({"aria-controls", "data-as", "data-line", *TEX_ATTRIBUTES})
"""Those that `by_attributes` reads, beside the role."""


class Structures:
    """Holds what one element has said about later ones."""

    def __init__(self) -> None:
        self.tab_labels: dict[Element, str] = {}  # by panel
        self.controlled: set[str] = set()  # the ids that accordions' questions name
        self.sidenotes: dict[str, Element] = {}  # by a made-up id
        self.counts: set[Element] = set()  # of views, after their icons
        self.counted_tails: set[Element] = set()  # the icons whose tails are such counts
        self.takes_sidenotes = True
        self._page_ids: set[str] | None = None

    def by_attributes(
        self, cutter: Cutter, element: Element, tag: str, kind: int, guess: int
    ) -> tuple[str, int, int]:
        role = element.get("role", "")
        if role == "tablist":
            return tag, kind, elements.TABS
        if role in elements.ROLES and kind in (BOX, INLINE) and tag not in ("table", "tr", *CELLS):
            return elements.ROLES[role], BOX, 0
        if (controlled := element.get("aria-controls")) and is_question(element):
            self.controlled.update(controlled.split())
            is_read = cutter.pending or cutter.boxes[cutter.box].tag in elements.LABELLED_BY_BUTTON
            if tag == "button" and not is_read:
                return "summary", BOX, 0
        elif element.get("data-as") == "p":
            return "p", BOX, 0
        elif tag == "span" and element.get("data-line") is not None:
            return tag, kind, LINE
        elif any(map(element.get, TEX_ATTRIBUTES)):
            return tag, kind, elements.FORMULA
        return tag, kind, guess

    def look_closer(
        self, cutter: Cutter, element: Element, tag: str, kind: int, guess: int
    ) -> tuple[str, int]:
        """The tag and the kind to go on with. What has been read here as a whole is skipped."""
        if guess in (LINE, elements.OWN_LINE, elements.STYLED):
            return _as_line(cutter, element, tag, kind, guess)
        if guess == elements.ADDRESS and (address := elements.protected_address(element)):
            cutter.add_text(address)
            return tag, SKIP
        if guess == elements.CHECKBOX:
            box = cutter.boxes[cutter.box]
            opens_item = not cutter.pending and "li" in (box.tag, cutter.boxes[box.parent].tag)
            if opens_item and (mark := elements.task_mark(element)):
                cutter.add_run(mark, VERBATIM)
                cutter.add_run(" ", 0)
            return tag, SKIP
        if guess == elements.FORMULA and (not cutter.in_code or tag in ("math", "script")):
            formula = image_formula(element, "math") if kind == MEDIA else read_formula(element)
            cutter.add_formula(formula or "")
            return tag, kind if formula is None else SKIP
        if cutter.in_code:
            return tag, SKIP if guess == elements.COPY else kind
        if guess == elements.EDITOR and len(element) and "line" in element[0].get("class", ""):
            return "pre", PRE
        if (
            guess == elements.LISTING
            and tag in ("div", "code")
            and not cutter.pending
            and is_listing(element)
        ):
            return "pre", PRE
        if guess == elements.TABS and kind == BOX and (labels := labelled_panels(element)):
            self.tab_labels.update(labels)
            cutter.end_block()
            return tag, SKIP
        if (
            guess == elements.SIDENOTE
            and tag in ("span", "small", "d-footnote")
            and self._put_aside(cutter, element)
        ):
            return tag, SKIP
        if guess == elements.COUNTER and tag not in CELLS and len(element) < 4:
            text = text_of(element, 30)
            if not text:
                self._note_count_beside(element)
            return tag, SKIP if len(text) < 24 and any(map(str.isdigit, text)) else kind
        return tag, kind

    def _note_count_beside(self, icon: Element) -> None:
        """An eye stands for the word "views"."""
        tail, following = (icon.tail or "").strip(), icon.getnext()
        if is_count(tail):
            self.counted_tails.add(icon)
        elif not tail and following is not None and not len(following) and is_count(following.text or ""):
            self.counts.add(following)

    def opens(self, cutter: Cutter, box: Element, name: str) -> bool:
        """Whether a click shows the box, as content."""
        if found := is_panel(box, name, box.get("id") in self.controlled):
            cutter.layout.panels.add(box)
        return found

    def add_label(self, cutter: Cutter, panel: Element) -> None:
        cutter.layout.panels.add(panel)
        cutter.end_block()
        if label := self.tab_labels.pop(panel):
            cutter.add_run(label, BOLD)

    def _put_aside(self, cutter: Cutter, note: Element) -> bool:
        """Leaves a mark in the place of a note that stands in a sentence, unless the page also lists the note."""
        # The mark itself may have the class of a note.
        if not (self.takes_sidenotes and cutter.pending) or len(text_of(note, 20)) < 10:
            return False
        marks, last = cutter.layout.marks, len(cutter.runs) - 1
        if target := marks.get(last):
            if self._page_ids is None:
                self._page_ids = set(note.xpath("//@id", smart_strings=False))  # type: ignore[arg-type]
            if target in self._page_ids and not note.xpath(".//@id = $id", id=target):
                return True
        label = cutter.runs[last]
        if target not in self.sidenotes and LABEL.fullmatch(label) and not label.strip().isalpha():
            cutter.runs[last] = ""
        else:
            label = str(len(self.sidenotes) % 999 + 1)
        fragment = marks[len(cutter.runs)] = f" {len(self.sidenotes)}"  # no true id has a space
        cutter.add_run(label, RAISED)
        self.sidenotes[fragment] = note
        return True


def _as_line(cutter: Cutter, element: Element, tag: str, kind: int, guess: int) -> tuple[str, int]:
    """For an inline element that a class or a style may set apart from its neighbours."""
    if kind != INLINE or tag == "button":
        return tag, kind
    if tag == "code" and not cutter.in_code:
        return ("pre", PRE) if not cutter.pending and is_listing(element) else (tag, kind)
    if (
        cutter.in_code
        and guess != LINE
        and (element.text or "").strip().isdecimal()
        and is_line_number(element)
    ):
        return tag, SKIP
    gap = elements.gap_before(element) if guess == elements.STYLED else LINE_BREAK
    if gap == " " and cutter.pending and not cutter.in_code and cutter.runs[-1][-1:] not in "([“$":
        cutter.add_run(gap, cutter.style)
    if gap != LINE_BREAK or (guess == LINE and not cutter.in_code):
        return tag, kind
    if guess != LINE:
        cutter.end_line()
    return tag, kind if tag in elements.FLAG_TAGS else LINE
