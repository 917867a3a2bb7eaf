"""The text layer of a PDF."""

import re
import threading
from contextlib import closing

from crawler import limits
from crawler.document import Document
from crawler.errors import PageError, missing_extra
from crawler.extraction.files.plain import tidy
from crawler.extraction.metadata.dates import read_stamp
from crawler.extraction.metadata.language import CJK

PAGES = 5000
_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents
_FILE_NAME = re.compile(
    r"^(?:microsoft \w+ - |untitled|无标题)|\.(?:docx?|pdf|indd|dvi|tex|qxd|wps|pptx?)$", re.I
)
_CJK_END = re.compile(f"[{CJK}，、；。]$")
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
                    # PDFium marks a hyphen at a line's end with one of these, and has joined the lines.
                    pages.append(tidy(layer.get_text_range().replace("\ufffe", "").replace("\x02", "")))
                size += len(pages[-1])
                if size > limits.BODY_BYTES:
                    raise PageError(f"the PDF holds more than {limits.BODY_BYTES} characters of text")
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        cause = "it needs a password" if "password" in str(error).lower() else "it is damaged or not a PDF"
        raise PageError(f"the PDF cannot be read: {cause}") from None

    text = "\n\n".join(_paragraphs(page) for page in pages if page)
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


def _paragraphs(page: str) -> str:
    """A PDF has only lines. One that runs to the margin continues on the next."""
    lines = [line.strip() for line in page.split("\n") if line.strip()]
    widths = [len(line) + (len(line.encode()) - len(line)) // 2 for line in lines]
    full = max(0.8 * sorted(widths)[len(widths) * 4 // 5], 30)
    parts = []
    for line, width, following in zip(lines, widths, [*lines[1:], ""], strict=True):
        ends = width < full or _LIST_ITEM.match(following)
        parts += [line, "\n\n" if ends else "" if _CJK_END.match(line[-1]) else " "]
    return "".join(parts[:-1])
