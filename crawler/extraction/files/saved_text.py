"""Office files that are text: RTF, CSV, and the HTML that many an "Export to Word" sends."""

import csv
import email
import email.policy
import re
from io import StringIO
from itertools import groupby

from w3lib.encoding import read_bom

from crawler.extraction.files.office import workbook
from crawler.extraction.files.parts import Part, cell, document_of, from_html, paragraph, table
from crawler.extraction.files.plain import tidy
from crawler.extraction.files.xml_documents import parse_xml
from crawler.html.page import Page
from crawler.model.document import Document

# striprtf ends a cell with "|", which text may hold too. These private characters mark cells and rows instead.
_CELL, _ROW = "\ue000", "\ue001"
_OFFICE_XML = re.compile(rb"mso-application|<(?:\w+:)?(?:Workbook|wordDocument|package)\s")


def parse_rtf(data: bytes) -> Document:
    from striprtf.striprtf import rtf_to_text

    source = re.sub(
        r"\\(cell|row)(?![a-z])",
        lambda end: f"{{{_CELL if end[1] == 'cell' else _ROW}}}",
        data.decode("latin-1"),
    )
    source = re.sub(r"\\trowd(?![a-z])", lambda _: rf"\trowd{{{_ROW}}}", source)
    text = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    # RTF spells a rare character as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    parts: list[Part] = []
    stretches = filter(lambda one: one.strip() or _CELL in one, text.split(_ROW))
    for is_table, group in groupby(stretches, lambda stretch: _CELL in stretch):
        if is_table:
            parts += table([cell(tidy(one)) for one in row.split(_CELL)] for row in group)
        else:
            parts += (paragraph(" ".join(line.split())) for line in tidy("\n".join(group)).splitlines())
    return document_of("rtf", None, parts)


def parse_csv(page: Page, kind: str = "csv") -> Document:
    text = page.text.replace("\0", "")
    if stated := re.match(r"sep=(.)\r?\n", text):
        separator, text = stated[1], text[stated.end() :]
    else:
        # By the lines that agree, so that a title above the header does not decide.
        lines = [re.sub(r'"[^"]*"', "", line) for line in text[:50_000].splitlines()[:50]]

        def agreement(mark: str) -> tuple[int, int]:
            counts = [line.count(mark) for line in lines if mark in line]
            return max(((counts.count(count), count) for count in counts), default=(0, 0))

        separator = max("\t;,|", key=agreement)
    return workbook(kind, [("", csv.reader(StringIO(text, newline=""), delimiter=separator))])


def parse_saved_text(page: Page, kind: str) -> Document:
    """A .doc or .xls file that is not in Office's own format."""
    assert isinstance(page.body, bytes)
    head = page.body[:4096]
    if b"\0" in head and not read_bom(head)[0]:
        raise ValueError("it is binary")
    if _OFFICE_XML.search(head):
        return parse_xml(page.body.lstrip(), kind)
    if head.lstrip().lower().startswith(b"mime-version:"):
        message = email.message_from_bytes(page.body.lstrip(), policy=email.policy.default)
        part = next(part for part in message.walk() if part.get_content_type() == "text/html")
        return from_html(kind, Page(bytes(part.get_payload(decode=True)), page.url, part["Content-Type"]))
    if "<" in page.text[:200]:
        # The table is changed for writing, so this is a tree of its own.
        return from_html(kind, Page(page.text, page.url))
    if kind == "xls":
        return parse_csv(page, kind)
    return document_of(kind, None, [paragraph(line.strip()) for line in tidy(page.text).splitlines()])
