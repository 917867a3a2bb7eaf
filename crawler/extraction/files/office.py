"""Microsoft Office's files, and those that WPS writes in the same formats. office-oxide reads them as HTML."""

import re
from collections.abc import Iterable, Iterator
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
from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.model.document import Document

XML_BYTES = 100 * 2**20
_HTML_CHARACTERS = 20 * 2**20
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
    return document_of(kind, None, list(_sheets(page))) if is_workbook else from_html(kind, page)


def _sheets(page: Page) -> Iterator[Part]:
    name: list[Part] = []
    for element in page.tree.iterfind("body/*"):
        if element.tag == "h2":
            name = [headline(2, text_of(element))]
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
