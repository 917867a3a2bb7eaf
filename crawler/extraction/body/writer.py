"""Chosen blocks written out as text, Markdown and HTML, inside the lists, quotes and tables they stood in.

The HTML is built from a fixed set of tags and from escaped text: nothing of the page's own markup is copied.
"""

import re
from collections.abc import Sequence

from crawler.extraction import markup
from crawler.extraction.body.blocks import CODE_TAGS, Block, Box, Layout
from crawler.extraction.body.inline import Inlines
from crawler.extraction.body.listings import language_of
from crawler.extraction.body.tables import Table, read_table
from crawler.html.page import Page
from crawler.html.strings import escape_html
from crawler.html.visibility import HEADINGS

_FRAMES = frozenset({"ul", "ol", "li", "blockquote", "dl", "dt", "dd", "table"})
_LISTS = ("ul", "ol")
_DEEPEST = 16  # frames inside frames; each one indents every line in it
_ID = re.compile(r"[^\s\x00-\x1f]{1,200}")


class _Frame:
    def __init__(self, tag: str, table: Table | None = None, count: int = 0) -> None:
        self.tag, self.table = tag, table
        self.count = count  # of a list: its last item's number
        self.indent = self.label = ""
        self.step = 1
        self.value: int | None = None  # of an item that states its number


class Writer:
    def __init__(
        self,
        page: Page,
        layout: Layout,
        blocks: Sequence[Block],
        headline: str | None,
        notes: dict[int, str],
        heading: Block | None,
    ) -> None:
        """`notes` has the label for the first run of each block of a footnote. `heading` shows the headline."""
        self.inlines = Inlines(page, layout)
        self._layout, self._boxes = layout, layout.boxes
        self._text: list[str] = []
        self._markdown: list[str] = []
        self._html: list[str] = []
        self._open: tuple[_Frame, ...] = ()
        self._table: Table | None = None
        self._frames_by_box: dict[int, tuple[_Frame, ...]] = {0: ()}
        self._ids: dict[int, str] = {}
        if headline := " ".join((headline or "").split()):
            html = f"<h1{self._id(heading) if heading else ''}>{escape_html(headline)}</h1>"
            self._add((), "", markup.heading(1, markup.escape_text(headline)), html)
        self._write_all(_join_listings(layout.boxes, blocks), notes)

    def _write_all(self, blocks: list[Block], notes: dict[int, str]) -> None:
        frames = self._frames(0)
        note, depth = _Frame("note"), 0
        for block in blocks:
            table_frames, frames = frames, self._frames(block.box)
            if notes and block.start in notes:
                # A note leaves the list or the table that it stood in.
                if note.label != notes[block.start]:
                    note, depth = _Frame("note"), len(frames)
                    note.label = notes[block.start]
                frames = (note, *frames[depth:])
            table = frames[-1].table if frames else None
            cell = table.cell_of.get(block.box) if table else None
            if table is not self._table:
                self._end_table(table_frames)
            if cell is None:  # in a table, a caption or stray text: browsers too put it before the rows
                self._write(block, frames[:-1] if table else frames)
                continue
            self._table = table
            if self._boxes[block.box].tag in CODE_TAGS and block.text:
                markdown, html = markup.code_span(block.text), f"<code>{escape_html(block.text)}</code>"
            else:
                markdown, html = self.inlines.write(block)
            if markdown:
                cell.add(block.text, markdown, html)
        self._end_table(frames)
        self._enter(())

    def written(self) -> tuple[str, str, str]:
        return "".join(self._text[1:]), "".join(self._markdown[1:]), "".join(self._html).strip()

    def _frames(self, number: int) -> tuple[_Frame, ...]:
        """The lists, items and quotes around a box, outermost first; a table of data comes last."""
        boxes, unknown = self._boxes, []
        while number not in self._frames_by_box:
            unknown.append(number)
            number = boxes[number].parent
        frames = self._frames_by_box[number]
        for number in reversed(unknown):
            box = boxes[number]
            if box.tag in _FRAMES and len(frames) < _DEEPEST and not (frames and frames[-1].table):
                if box.tag == "table":
                    table = read_table(self._layout, number)
                    frames = (*frames, _Frame("table", table)) if table else frames
                else:
                    if box.tag in _LISTS and frames and frames[-1].tag in _LISTS:
                        frames = self._item_before(frames)
                    frames = (*frames, _frame(box))
            self._frames_by_box[number] = frames
        return frames

    def _item_before(self, frames: tuple[_Frame, ...]) -> tuple[_Frame, ...]:
        """A list that stands directly in a list belongs to the item before it."""
        depth = len(frames)
        if len(self._open) > depth and self._open[depth - 1] is frames[-1] and self._open[depth].tag == "li":
            return self._open[: depth + 1]
        return frames

    def _end_table(self, frames: tuple[_Frame, ...]) -> None:
        if self._table is not None:
            text, markdown, html = self._table.written()
            self._add(frames[:-1], text, markdown, html)
            self._table = None

    def _write(self, block: Block, frames: tuple[_Frame, ...]) -> None:
        box = self._boxes[block.box]
        tag = box.tag
        if tag in CODE_TAGS and block.text:
            language = language_of(box.element)
            marked = f' class="language-{language}"' if language else ""
            html = f"<pre><code{marked}>{escape_html(block.text)}</code></pre>"
            self._add(frames, block.text, markup.code_block(block.text, language), html)
            return
        markdown, html = self.inlines.write(block)
        if not markdown:
            return
        html = html.replace("\n", "<br>")
        if tag in HEADINGS and block.text:
            self._add(
                frames,
                block.text,
                markup.heading(int(tag[1]), markdown),
                f"<{tag}{self._id(block)}>{html}</{tag}>",
            )
            return
        alone = self._layout.ends[block.box] - box.start == 1
        if not (alone and block.text and frames and frames[-1].tag == tag != "blockquote"):
            html = f"<p>{html}</p>"
        self._add(frames, block.text, markup.escape_line_starts(markdown).replace("\n", "  \n"), html)

    def _id(self, heading: Block) -> str:
        """The heading's own id, else that of an anchor in it or of the section that it opens."""
        if not self._ids:
            self._ids = {run: name for name, run in self._layout.ids.items()}
        name = self._boxes[heading.box].element.get("id")
        for run in range(heading.start, heading.end):
            name = name or self._ids.get(run)
        return f' id="{markup.escape_attribute(name)}"' if name and _ID.fullmatch(name) else ""

    def _add(self, frames: tuple[_Frame, ...], text: str, markdown: str, html: str) -> None:
        if not markdown:
            return
        gap = "\n\n"
        if frames or self._open:
            if frames and frames[0].label and not (self._open and self._open[0] is frames[0]):
                text, markdown = f"[{frames[0].label}] {text}", markup.footnote(markdown)
                mark = f"<sup>{frames[0].label}</sup> "
                html = f"<p>{mark}{html[3:]}" if html.startswith("<p>") else mark + html
            gap, first, indent = self._enter(frames)
            markdown = first + (markdown.replace("\n", "\n" + indent) if indent else markdown)
        else:
            self._html.append("\n")
        if text:
            self._text += ("\n" if gap == "\n" else "\n\n", text)
        self._markdown += (gap, markdown)
        self._html.append(html)

    def _enter(self, frames: tuple[_Frame, ...]) -> tuple[str, str, str]:
        """Closes and opens frames. Gives the gap, and the starts of its first and later lines."""
        shared = 0
        while shared < min(len(frames), len(self._open)) and frames[shared] is self._open[shared]:
            shared += 1
        self._html += [f"</{frame.tag}>" for frame in reversed(self._open[shared:]) if not frame.label]
        self._html.append("\n")
        first = indent = "".join([frame.indent for frame in frames[:shared]])
        gap = f"\n{indent.rstrip()}\n"
        for depth in range(shared, len(frames)):
            frame, outer = frames[depth], frames[depth - 1] if depth else None
            if frame.label:
                frame.indent = indent = "    "
                first = f"[^{frame.label}]: "
                continue
            numbered = ""
            marker = "> " if frame.tag == "blockquote" else ""
            if frame.tag == "li":
                marker = "- "
                if outer is not None and outer.tag == "ol":
                    outer.count = outer.count + outer.step if frame.value is None else frame.value
                    marker = f"{max(outer.count, 0)}. "
                    if frame.value is not None or outer.step < 0:
                        numbered = f' value="{outer.count}"'
                # Items follow each other, and a list its item, without an empty line.
                nested = depth == shared + 1 and depth > 1 and frames[depth - 2].tag == "li"
                if (depth == shared and depth and outer and outer.tag in _LISTS) or (
                    nested and marker in ("- ", "1. ")
                ):
                    gap = "\n"
            frame.indent = marker if frame.tag == "blockquote" else " " * len(marker)
            first += marker
            indent += frame.indent
            if frame.tag == "ol" and frame.count and frame.step > 0:
                numbered = f' start="{frame.count + 1}"'
            self._html.append(f"<{frame.tag}{numbered}>")
        self._open = frames
        return gap, first, indent


def _frame(box: Box) -> _Frame:
    frame = _Frame(box.tag)
    if box.tag == "li":
        frame.value = _number(box.element.get("value"))
    elif box.tag == "ol":
        first = _number(box.element.get("start"))
        if box.element.get("reversed") is not None:
            frame.step = -1
            first = len(box.element.findall("li")) if first is None else first
        frame.count = (1 if first is None else first) - frame.step
    return frame


def _number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 8 else None


def _join_listings(boxes: list[Box], blocks: Sequence[Block]) -> list[Block]:
    """Pieces of code that are set as <code>, one below the other, are one listing with the output among them."""
    joined: list[Block] = []
    pieces: list[str] = []
    last: Box | None = None
    for block in blocks:
        box = boxes[block.box]
        if (
            last
            and box.tag == "pre" == last.tag
            and box.parent == last.parent
            and "code" in (box.element.tag, last.element.tag)
        ):
            pieces.append(block.text)
        else:
            if len(pieces) > 1:
                joined[-1] = joined[-1].with_text("\n".join(pieces))
            joined.append(block)
            pieces = [block.text]
        last = box
    if len(pieces) > 1:
        joined[-1] = joined[-1].with_text("\n".join(pieces))
    return joined
