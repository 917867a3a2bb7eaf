"""Gathers runs of text into blocks, and blocks into boxes, as the walk meets them."""

from crawler.extraction.body import blocks
from crawler.extraction.body.blocks import CELLS, LINE_BREAK, Block, Box, Layout
from crawler.extraction.body.runs import BLANK, mark_formulas, tidy_prose, with_scripts
from crawler.html.page import Element
from crawler.html.strings import squeeze
from crawler.html.visibility import HEADINGS

# Named again so that they are C numbers when compiled.
_FLAGS, _EMPHASIS, _SCRIPTS = blocks.FLAGS, blocks.BOLD | blocks.ITALIC, blocks.RAISED | blocks.LOWERED
_CLOSE_BOX, _CLOSE_LINE = -1, -2
_LINE_ENDS = ("\n", LINE_BREAK)


class Cutter:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.boxes, self.ends, self.blocks = layout.boxes, layout.ends, layout.blocks
        self.runs, self.styles, self.elements = layout.runs, layout.styles, layout.elements
        # For each open element, what its end does: a style to return to, or a _CLOSE_*.
        self.stack: list[int] = []
        self.box = self.style = 0
        self.last_needed = 0  # later boxes hold nothing so far
        self.in_code = False
        self.line_start = -1  # the run at which a line of code opened, if it counts even when empty
        # The block being read. `pending` says that it has runs, and `scripted` that some are raised or lowered.
        self.start = self.linked = self.emphasised = 0
        self.opener = ""
        self.pending = self.scripted = False

    def open_box(self, element: Element, tag: str, name: str, hidden: bool, is_code: bool) -> None:
        if self.in_code:
            self.open_line(tag in ("tr", "td"))
            return
        self.stack.append(_CLOSE_BOX)
        self.end_block()
        self.boxes.append(Box(element, tag, name, self.box, hidden, len(self.blocks)))
        self.box, self.in_code, self.opener = len(self.ends), is_code, ""
        self.ends.append(0)

    def open_line(self, may_be_empty: bool) -> None:
        self.stack.append(_CLOSE_LINE)
        self.line_start = len(self.runs) if may_be_empty else -1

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
        elif not self.in_code:
            self.end_line()
        elif self.pending and (self.runs[-1][-1:] not in _LINE_ENDS or self.line_start == len(self.runs)):
            tail, after = element.tail, element.getnext()
            is_ended = tail.startswith("\n") if tail else after is not None and after.tag == "br"
            if not is_ended or element.tag in ("tr", "td"):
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
        if style > 0 and style & _SCRIPTS:
            self.scripted = True

    def add_formula(self, formula: str) -> None:
        # A picture of the formula often follows its MathML.
        if not formula or (self.pending and "".join(self.runs[-2:]).rstrip().endswith(formula)):
            return
        is_block = formula.startswith("$$") and not self.in_code and self.boxes[self.box].tag not in HEADINGS
        if is_block:
            self.end_block()
        elif self.pending and self.runs[-1].endswith("$"):
            self.add_run(" ", 0)
        self.add_run(formula, blocks.VERBATIM)
        if is_block:
            self.end_block()

    def at_line_start(self) -> bool:
        if not self.pending:
            return True
        last = self.runs[-1].rstrip(" ")
        return not last or last.endswith(_LINE_ENDS)

    def end_line(self) -> None:
        if (
            self.pending
            and self.runs[-1].rstrip(" ")[-1:] != LINE_BREAK
            and not (self.in_code and self.at_line_start())
        ):
            self.add_run(LINE_BREAK, 0)

    def end_block(self) -> None:
        if not self.pending:
            return
        start, end = self.start, len(self.runs)
        text = self.runs[start] if end - start == 1 else "".join(self.runs[start:])
        if self.in_code:
            text = _tidy_code(text)
        else:
            if ("\\" in text or ("$" in text and text.count("$") > 1)) and mark_formulas(self.layout, start):
                end, self.scripted = len(self.runs), True
            text = squeeze(with_scripts(self.runs[start:], self.styles[start:]) if self.scripted else text)
            text = tidy_prose(text) if LINE_BREAK in text else text.strip(BLANK)
            if text.startswith("$") and blocks.VERBATIM in self.styles[start:]:
                self.layout.formulas.append(len(self.blocks))
        block = Block(text, self.box, start, end, self.linked, self.emphasised, self.opener)
        if text:
            self.blocks.append(block)
        elif min(self.styles[start:]) < 0:
            self.layout.pictures.append((len(self.blocks), block))
        self.last_needed = len(self.ends) - 1
        self.start, self.linked, self.emphasised, self.opener = end, 0, 0, ""
        self.pending = self.scripted = False


def _tidy_code(text: str) -> str:
    """Without empty lines at either end, but with the first line's indentation."""
    text = text.replace(LINE_BREAK, "\n").replace("\r", "\n").replace("\xa0", " ").rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
