"""The text layer of a PDF."""

import re
import threading
from contextlib import closing
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from crawler import limits
from crawler.errors import PageError, missing_extra
from crawler.extraction.files.plain import tidy
from crawler.extraction.metadata.language import CJK
from crawler.html.dates import read_stamp
from crawler.model.document import Document

PAGES = 5000
_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents
_FILE_NAME = re.compile(
    r"^(?:microsoft \w+ - |untitled|无标题)|\.(?:docx?|pdf|indd|dvi|tex|qxd|wps|pptx?)$", re.I
)
_CJK_END = re.compile(f"[{CJK}，、；。]$")
_PAGE_NUMBER = re.compile(r"[-–— ]*\d{1,3}[-–— ]*")
_LIST_ITEM = re.compile(r"[•·▪●–-] |\d{1,3}[.)] ")


def parse_pdf(data: bytes) -> Document:
    try:
        import pypdfium2
    except ImportError:
        raise PageError(str(missing_extra("Reading a PDF", "documents"))) from None

    pages: list[str] = []
    size = 0
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > PAGES:
                raise PageError(f"the PDF has more than {PAGES} pages")
            properties = {key: tidy(value) for key, value in pdf.get_metadata_dict().items()}
            for index in range(len(pdf)):
                with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                    pages.append(_paragraphs(_lines(layer)))
                size += len(pages[-1])
                if size > limits.BODY_BYTES:
                    raise PageError(f"the PDF holds more than {limits.BODY_BYTES} characters of text")
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        cause = "it needs a password" if "password" in str(error).lower() else "it is damaged or not a PDF"
        raise PageError(f"the PDF cannot be read: {cause}") from None

    text = "\n\n".join(filter(None, pages))
    title = " ".join(properties.get("Title", "").split())
    first, _, rest = text.partition("\n\n")
    if not title or _FILE_NAME.search(title):
        title = first if rest and len(first) <= 150 and not first.endswith((".", "。")) else ""
    return Document(
        title=title or None,
        text=rest if first == title else text,
        author=properties.get("Author") if properties.get("Author") not in ("", "anonymous") else None,
        published=read_stamp(properties.get("CreationDate", "").removeprefix("D:")[:8]),
        source_type="pdf",
        extractor="pdf",
        warnings=[] if text else ["the PDF has no text layer: it may be a scan, which needs OCR"],
    )


class _Line(NamedTuple):
    text: str
    height: float

    @property
    def width(self) -> int:
        return (len(self.text) + len(self.text.encode())) // 2


def _lines(layer: Any) -> list[_Line]:
    lines = []
    start, count = 0, layer.count_chars()
    for line in layer.get_text_range().split("\r\n"):
        # `tidy` also drops PDFium's mark for a hyphen at a line's end; it has joined those lines itself.
        if text := " ".join(tidy(line).split()):
            _, bottom, _, top = layer.get_charbox(
                min(start + len(line) - len(line.lstrip()), count - 1), loose=True
            )
            lines.append(_Line(text, top - bottom))
        start += len(line) + 2
    return lines[:-1] if len(lines) > 3 and _PAGE_NUMBER.fullmatch(lines[-1].text) else lines


def _paragraphs(lines: list[_Line]) -> str:
    """A PDF has only lines. One continues on the next if it runs to the margin, or both are as large."""
    if not lines:
        return ""
    full = max(0.8 * sorted(line.width for line in lines)[len(lines) * 4 // 5], 30)
    large = 1.35 * median(line.height for line in lines)
    parts = []
    for line, following in pairwise(lines):
        if max(line.height, following.height) > large:
            continues = abs(line.height - following.height) < 0.05 * line.height
        else:
            is_entry = _LIST_ITEM.match(following.text) or ". . ." in line.text or "....." in line.text
            continues = line.width >= full and not is_entry
        parts += [line.text, "\n\n" if not continues else "" if _CJK_END.match(line.text[-1]) else " "]
    return "".join(parts) + lines[-1].text
