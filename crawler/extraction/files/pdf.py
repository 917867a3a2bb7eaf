"""The text layer of a PDF, as headings, paragraphs and tables, without its running heads."""

import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from crawler import limits
from crawler.errors import PageError
from crawler.extraction.files.parts import Part, document_of, headline, paragraph
from crawler.extraction.files.pdf_tables import Grid, centre_of, find_tables
from crawler.extraction.files.plain import join_lines, tidy
from crawler.html.dates import read_stamp
from crawler.model.document import Document

PAGES = 5000
_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents
_FILE_NAME = re.compile(
    r"^(?:microsoft \w+ - |untitled|无标题)|\.(?:docx?|pdf|indd|dvi|tex|qxd|wps|pptx?)$", re.I
)
_PAGE_NUMBER = re.compile(r"[-–— ]*\d{1,3}[-–— ]*")
_LIST_ITEM = re.compile(r"[•·▪●–-] |\d{1,3}[.)] ")
_CHAPTER = re.compile(
    r"第[一二三四五六七八九十百\d]{1,4}[章节部]|[一二三四五六七八九十]{1,3}、|\d{1,2}(?:\.\d{1,2}){0,3}\.? +\w"
)
_EDGE_LINES = 3
"""How many lines at a page's top, and at its bottom, may be running heads."""
_NUMBERED = re.compile(r"^\W*(?:第|page)? ?\d+ ?页?(?:\W*(?:of|共)? ?\d+ ?页?)?\W*$", re.I)
_TABLE_SECONDS = 10
_LARGER = 1.15
_LONGEST_HEADING = 120


class _Line(NamedTuple):
    text: str
    height: float
    y: float
    is_bold: bool = False
    table: list[Part] | None = None
    """If set, this stands for a whole table."""

    @property
    def width(self) -> int:
        return (len(self.text) + len(self.text.encode())) // 2


def parse_pdf(data: bytes) -> Document:
    import pypdfium2

    pages: list[list[_Line]] = []
    size = 0
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > PAGES:
                raise PageError(f"the PDF has more than {PAGES} pages")
            properties = {key: tidy(value) for key, value in pdf.get_metadata_dict().items()}
            tables_until = time.process_time() + _TABLE_SECONDS
            for index in range(len(pdf)):
                has_time = time.process_time() < tables_until
                with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                    pages.append(_lines(page, layer, find_tables(page, layer) if has_time else []))
                    size += layer.count_chars()
                if size > limits.BODY_BYTES:
                    raise PageError(f"the PDF holds more than {limits.BODY_BYTES} characters of text")
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        cause = "it needs a password" if "password" in str(error).lower() else "it is damaged or not a PDF"
        raise PageError(f"the PDF cannot be read: {cause}") from None

    usual = _usual_height(pages)
    parts = _parts(_without_running_heads(pages, usual), usual)
    title = " ".join(properties.get("Title", "").split())
    first = parts[0].text if len(parts) > 1 and not parts[0].markdown.startswith("|") else ""
    if not title or _FILE_NAME.search(title):
        title = first if len(first) <= 150 and not first.endswith((".", "。")) else ""
    document = document_of("pdf", title or None, parts[1:] if first and first == title else parts)
    document.author = properties.get("Author") if properties.get("Author") not in ("", "anonymous") else None
    document.published = read_stamp(properties.get("CreationDate", "").removeprefix("D:")[:8])
    if not parts:
        document.warnings.append("the PDF has no text layer: it may be a scan, which needs OCR")
    elif not has_time:
        document.warnings.append(f"after {_TABLE_SECONDS} s, the PDF's tables were read as plain lines")
    return document


def _lines(page: Any, layer: Any, grids: list[Grid]) -> list[_Line]:
    import pypdfium2.raw as pdfium

    lines, written = [], set()
    start, count, rotation = 0, layer.count_chars(), page.get_rotation()
    for line in layer.get_text_range().split("\r\n"):
        # `tidy` also drops PDFium's mark for a hyphen at a line's end; it has joined those lines itself.
        if text := " ".join(tidy(line).split()):
            first = min(start + len(line) - len(line.lstrip()), count - 1)
            last = min(start + len(line.rstrip()), count) - 1
            left, bottom, right, top = layer.get_charbox(first, loose=True)
            x, y = centre_of(layer, first, rotation)
            grid = next((grid for grid in grids if grid.cell_at(x, y)), None)
            is_inside = grid and grid.cell_at(*centre_of(layer, last, rotation))
            if not is_inside:
                is_bold = all(pdfium.FPDFText_GetFontWeight(layer, at) >= 600 for at in (first, last))
                lines.append(_Line(text, right - left if rotation % 180 else top - bottom, y, is_bold))
            if grid and grid not in written:
                written.add(grid)
                lines.append(_Line("", 0, y, table=grid.parts()))
        start += len(line) + 2
    return lines[:-1] if len(lines) > 3 and _PAGE_NUMBER.fullmatch(lines[-1].text) else lines


def _without_running_heads(pages: list[list[_Line]], usual: float) -> list[list[_Line]]:
    """Those are the outermost lines that come again at one height, with the same words or the next page's number.

    The first of each stays unless it is a page's number, since it may be all that names the project.
    """

    def keys(line: _Line, page: int) -> set[tuple[str, int]]:
        numbers = [
            found
            for found in re.finditer(r"(?<!\d)\d{1,4}(?!\d)", line.text)
            if abs(int(found[0]) - page) < 40
        ]
        counted = (
            f"{line.text[: one.start()]}\0{int(one[0]) - page}\0{line.text[one.end() :]}"
            for one in numbers[:4]
        )
        return {(text, round(line.y / 4)) for text in (line.text, *counted)}

    def edges(lines: list[_Line]) -> tuple[list[_Line], list[_Line]]:
        ordered = sorted(lines, key=lambda line: line.y)
        return ordered[:_EDGE_LINES], ordered[::-1][:_EDGE_LINES]

    counts = Counter[tuple[str, int]]()
    for page, lines in enumerate(pages):
        counts.update({key for edge in edges(lines) for line in edge for key in keys(line, page)})
    least, kept, seen = min(max(len(pages), 2), 3), [], set[tuple[str, int]]()
    for page, lines in enumerate(pages):
        running = set()
        for edge in edges(lines):
            same = []
            for line in edge[:-1]:
                if (
                    line.table
                    or line.height > _LARGER * usual
                    or max(counts[key] for key in keys(line, page)) < least
                ):
                    break
                same.append(line)
            # Forms and lists repeat their lines too, but a running head keeps its distance from the text.
            while same and abs(edge[len(same)].y - same[-1].y) <= 1.6 * same[-1].height:
                same.pop()
            for line in same:
                if not seen.isdisjoint(keys(line, page)) or _NUMBERED.search(line.text):
                    running.add(id(line))
                seen |= keys(line, page)
        kept.append([line for line in lines if id(line) not in running])
    return kept


def _usual_height(pages: list[list[_Line]]) -> float:
    heights = Counter[float]()
    for line in (line for lines in pages for line in lines):
        heights[round(line.height, 1)] += len(line.text)
    return max(heights, key=heights.__getitem__, default=0.0)


def _parts(pages: list[list[_Line]], usual: float) -> list[Part]:
    blocks = [block for lines in pages for block in _blocks(lines)]
    # The first block is mostly the title.
    sizes = sorted(
        {round(block[0].height) for block in blocks[1:] if _is_heading(block, usual)}, reverse=True
    )
    parts = []
    for block in blocks:
        text = join_lines([line.text for line in block])
        if block[0].table:
            parts += block[0].table
        elif _is_heading(block, usual):
            parts.append(headline(min(sum(size > round(block[0].height) for size in sizes) + 2, 5), text))
        else:
            parts.append(paragraph(text))
    return [part for part in parts if part.text]


def _is_heading(block: list[_Line], usual: float) -> bool:
    first, last = block[0], block[-1].text
    if first.table or sum(line.width for line in block) > _LONGEST_HEADING or last.endswith((*".,;。，；",)):
        return False
    is_numbered = (
        _CHAPTER.match(first.text) and (first.is_bold or not first.text[0].isdigit()) and first.width < 50
    )
    return any(map(str.isalpha, first.text)) and (first.height > _LARGER * usual or bool(is_numbered))


def _blocks(lines: list[_Line]) -> Iterator[list[_Line]]:
    """A PDF has only lines. One continues on the next if it runs to the margin, or both are as large."""
    texts = [line for line in lines if not line.table] or lines
    if not lines:
        return
    full = max(0.8 * sorted(line.width for line in texts)[len(texts) * 4 // 5], 30)
    large = 1.35 * median(line.height for line in texts)
    block = [lines[0]]
    for line, following in pairwise(lines):
        if line.table or following.table:
            continues = False
        elif max(line.height, following.height) > large:
            continues = abs(line.height - following.height) < 0.05 * line.height
        else:
            is_entry = _LIST_ITEM.match(following.text) or ". . ." in line.text or "....." in line.text
            is_chapter = _CHAPTER.match(following.text) and line.text.endswith((".", "。", "：", ":"))
            continues = line.width >= full and not (is_entry or is_chapter)
        if not continues:
            yield block
            block = []
        block.append(following)
    yield block
