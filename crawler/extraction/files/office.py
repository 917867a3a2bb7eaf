"""Microsoft Office's files, and those that WPS writes in the same formats. office-oxide reads them as HTML."""

import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from io import BytesIO
from typing import Any

from lxml import etree

from crawler.errors import PageError
from crawler.extraction.files.packages import unpacked
from crawler.extraction.files.parts import (
    CELLS,
    Part,
    cell,
    document_of,
    from_html,
    headline,
    paragraph,
    table,
    table_of,
)
from crawler.extraction.files.plain import tidy
from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.model.document import Document

XML_BYTES = 100 * 2**20
_HTML_CHARACTERS = 20 * 2**20
_TXO, _CONTINUE = 0x01B6, 0x003C
_CUT_SHEET = re.compile(r"<p>\[\d+ of \d+ rows not shown")


def parse_office(data: bytes, kind: str) -> Document:
    import office_oxide

    if data.startswith(b"PK"):
        data = unpacked(data, kind, XML_BYTES).getvalue()
    is_workbook = kind.startswith("xls")
    try:
        with office_oxide.Document.from_bytes(data, kind) as file:  # type: ignore[arg-type]
            html = file.to_html()
    except office_oxide.OfficeOxideError as error:
        if "password" in str(error):
            raise PageError(f"the {kind.upper()} file cannot be read: it needs a password") from None
        if kind == "doc":
            return _plain_word(data)
        if not is_workbook:
            raise
        return _whole_workbook(data, kind)
    if is_workbook and (_CUT_SHEET.search(html) or len(html) > _HTML_CHARACTERS):
        return _whole_workbook(data, kind)
    if len(html) > _HTML_CHARACTERS:
        raise PageError(f"the {kind.upper()} file holds more than {_HTML_CHARACTERS >> 20} MiB of text")
    page = Page(f"<body>{html}")
    # A picture's caption here is its description for screen readers, which is mostly a path.
    etree.strip_elements(page.tree, "figure", "img", with_tail=False)
    if is_workbook:
        return document_of(kind, None, [*_sheets(page), *(_text_boxes(data) if kind == "xls" else ())])
    for heading in list(page.tree.iter("h1", "h2")):
        if kind.startswith("ppt") and re.fullmatch(r"Slide \d+", heading.text or ""):
            heading.text = ""  # The converter numbers the slides that have no title.
    return from_html(kind, page)


def _plain_word(data: bytes) -> Document:
    """A second reader, which needs less of the file to be in order, and gives only paragraphs."""
    from legacy_doc import extract_text

    return document_of(
        "doc", None, [paragraph(line.strip()) for line in tidy(extract_text(data).text).splitlines()]
    )


def _text_boxes(data: bytes) -> Iterator[Part]:
    """Neither library reads those of a .xls file. A TxO record's text is in the Continue records after it."""
    import olefile

    with suppress(OSError), olefile.OleFileIO(BytesIO(data)) as file:
        stream, at, missing, text = file.openstream("Workbook").read(), 0, 0, ""
        while at + 4 <= len(stream):
            record, size = struct.unpack_from("<HH", stream, at)
            body, at = stream[at + 4 : at + 4 + size], at + 4 + size
            if record == _CONTINUE and len(text) < missing and body:
                text += body[1:].decode("utf-16-le" if body[0] & 1 else "latin-1", "replace")
                continue
            if text:
                yield paragraph(" ".join(tidy(text).split()))
            missing, text = int.from_bytes(body[10:12], "little") if record == _TXO else 0, ""


def _sheets(page: Page) -> Iterator[Part]:
    name: list[Part] = []
    names = {text_of(heading) for heading in page.tree.iterfind("body/h2")}
    for element in page.tree.iterfind("body/*"):
        if element.tag == "h2":
            name = [headline(2, text_of(element))]
        elif element.tag != "table" and ((text := text_of(element)) in names or "&[" in text):
            continue  # a printed page's header or footer
        elif text_of(element, 9):
            yield from [
                *name,
                *(table_of(element) if element.tag == "table" else [paragraph(text_of(element))]),
            ]
            name = []


def _whole_workbook(data: bytes, kind: str) -> Document:
    """calamine knows no number formats, but reads every row, and older and binary workbooks too."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = (book.get_sheet_by_name(name) for name in names)
        return workbook(kind, ((sheet.name, sheet.iter_rows()) for sheet in sheets if sheet.height))


def workbook(kind: str, sheets: Iterable[tuple[str, Iterable[Iterable[Any]]]]) -> Document:
    """From each sheet's name and its rows of values."""
    parts, room = list[Part](), CELLS
    for name, rows in sheets:
        cells = []
        for row in rows:
            values = list(row)
            while values and values[-1] == "":
                values.pop()
            if (room := room - len(values)) < 0:
                break
            cells.append([cell(_shown(value)) for value in values])
        if any(cells):
            parts += [headline(2, name), *table(cells)]
        if room < 0:
            break
    document = document_of(kind, None, parts)
    if room < 0:
        document.warnings.append(f"only the first {CELLS} cells were read")
    return document


def _shown(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, float):
        return f"{value:.15g}" if abs(value) < 1e15 else f"{value:.0f}"
    return value.isoformat() if isinstance(value, date) else str(value)
