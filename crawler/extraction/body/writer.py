"""Chosen blocks written out as text, Markdown and HTML, inside the lists, quotes and tables they stood in.

The HTML is built from a fixed set of tags and from escaped text: nothing of the page's own markup is copied.
"""

import re
from collections.abc import Sequence

from crawler.extraction import markup
from crawler.extraction.body.blocks import CODE_TAGS, Block, Layout
from crawler.extraction.body.inline import Inlines
from crawler.extraction.body.tables import Table, read_table
from crawler.extraction.markup import escape_html
from crawler.html.page import Page
from crawler.html.visibility import HEADINGS

_FRAMES = frozenset({"ul", "ol", "li", "blockquote", "dl", "dt", "dd", "table"})
_LISTS = ("ul", "ol")
_DEEPEST = 16  # frames inside frames; each one indents every line in it
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s?)([\w+#]{1,20})")
_NO_LANGUAGE = ("default", "none", "text", "plaintext")


class _Frame:
    def __init__(self, tag: str, table: Table | None = None, count: int = 0) -> None:
        self.tag, self.table = tag, table
        self.count = count  # of a list: its last item's number
        self.indent = ""


class Writer:
    def __init__(self, page: Page, layout: Layout, blocks: Sequence[Block], headline: str | None) -> None:
        self.inlines = Inlines(page, layout)
        self._layout = layout
        self._text: list[str] = []
        self._markdown: list[str] = []
        self._html: list[str] = []
        self._open: tuple[_Frame, ...] = ()
        self._table: Table | None = None
        self._frames_by_box: dict[int, tuple[_Frame, ...]] = {0: ()}
        if headline := " ".join((headline or "").split()):
            self._add(
                (), "", markup.heading(1, markup.escape_text(headline)), f"<h1>{escape_html(headline)}</h1>"
            )
        frames = self._frames(0)
        for block in blocks:
            table_frames, frames = frames, self._frames(block.box)
            table = frames[-1].table if frames else None
            cell = table.cell_of.get(block.box) if table else None
            if table is not self._table:
                self._end_table(table_frames)
            if cell is None:  # in a table, a caption or stray text: browsers too put it before the rows
                self._write(block, frames[:-1] if table else frames)
                continue
            self._table = table
            markdown, html = self.inlines.write(block)
            if markdown:
                cell.add(block.text, markdown, html)
        self._end_table(frames)
        self._enter(())

    def written(self) -> tuple[str, str, str]:
        return "".join(self._text[1:]), "".join(self._markdown[1:]), "".join(self._html).strip()

    def _frames(self, number: int) -> tuple[_Frame, ...]:
        """The lists, items and quotes around a box, outermost first; a table of data comes last."""
        boxes, unknown = self._layout.boxes, []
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
                elif box.tag == "ol":
                    start = box.element.get("start", "")
                    first = int(start) if start.isdecimal() and len(start) < 8 else 1
                    frames = (*frames, _Frame("ol", count=first - 1))
                else:
                    frames = (*frames, _Frame(box.tag))
            self._frames_by_box[number] = frames
        return frames

    def _end_table(self, frames: tuple[_Frame, ...]) -> None:
        if self._table is not None:
            text, markdown, html = self._table.written()
            self._add(frames[:-1], text, markdown, html)
            self._table = None

    def _write(self, block: Block, frames: tuple[_Frame, ...]) -> None:
        tag = self._layout.boxes[block.box].tag
        if tag in CODE_TAGS and block.text:
            language = self._language(block.box)
            marked = f' class="language-{language}"' if language else ""
            html = f"<pre><code{marked}>{escape_html(block.text)}</code></pre>"
            self._add(frames, block.text, markup.code_block(block.text, language), html)
            return
        markdown, html = self.inlines.write(block)
        if not markdown:
            return
        html = html.replace("\n", "<br>")
        if tag in HEADINGS and block.text:
            self._add(frames, block.text, markup.heading(int(tag[1]), markdown), f"<{tag}>{html}</{tag}>")
            return
        alone = self._layout.ends[block.box] - self._layout.boxes[block.box].start == 1
        if not (alone and block.text and frames and frames[-1].tag == tag != "blockquote"):
            html = f"<p>{html}</p>"
        self._add(frames, block.text, markup.escape_line_starts(markdown).replace("\n", "  \n"), html)

    def _language(self, number: int) -> str:
        boxes = self._layout.boxes
        box = boxes[number]
        code = next(box.element.iterchildren("code"), None)
        inner = "" if code is None else code.get("class", "")
        names = f"{inner} {box.name} {boxes[box.parent].name} {boxes[boxes[box.parent].parent].name}"
        found = _LANGUAGE.search(names) if "-" in names or ":" in names else None
        return found[1] if found and found[1] not in _NO_LANGUAGE else ""

    def _add(self, frames: tuple[_Frame, ...], text: str, markdown: str, html: str) -> None:
        if not markdown:
            return
        gap = "\n\n"
        if frames or self._open:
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
        self._html += [f"</{frame.tag}>" for frame in reversed(self._open[shared:])]
        self._html.append("\n")
        first = indent = "".join([frame.indent for frame in frames[:shared]])
        gap = f"\n{indent.rstrip()}\n"
        for depth in range(shared, len(frames)):
            frame, outer = frames[depth], frames[depth - 1] if depth else None
            marker = "> " if frame.tag == "blockquote" else ""
            if frame.tag == "li":
                marker = "- "
                if outer is not None and outer.tag == "ol":
                    outer.count += 1
                    marker = f"{outer.count}. "
                # Items follow each other, and a list its item, without an empty line.
                nested = depth == shared + 1 and depth > 1 and frames[depth - 2].tag == "li"
                if (depth == shared and depth and outer and outer.tag in _LISTS) or (
                    nested and marker in ("- ", "1. ")
                ):
                    gap = "\n"
            frame.indent = marker if frame.tag == "blockquote" else " " * len(marker)
            first += marker
            indent += frame.indent
            numbered = f' start="{frame.count + 1}"' if frame.tag == "ol" and frame.count else ""
            self._html.append(f"<{frame.tag}{numbered}>")
        self._open = frames
        return gap, first, indent
