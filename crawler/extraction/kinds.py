"""What kind of file a response holds. Servers mislabel files, so the bytes have their say."""

import re
import zipfile
from io import BytesIO
from weakref import WeakKeyDictionary

from crawler.html import sniff
from crawler.html.file_names import MEDIA_TYPES
from crawler.html.page import Page

COMPOUND = b"\xd0\xcf\x11\xe0"
"""How the files of Office before 2007 begin."""
UNTOLD = "office"
"""The kind of an office file that is too damaged, or too well encrypted, to show whose it is."""
_READ = ("pdf", "doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "odp", "rtf", "csv", "zip")
_KINDS = {MEDIA_TYPES[kind]: kind for kind in _READ} | {
    **dict.fromkeys((*sniff.WEB_PAGES, "application/vnd.wap.xhtml+xml"), "html"),
    **dict.fromkeys(("text/plain", "text/markdown", "text/x-markdown", "text/x-rst"), "text"),
    **dict.fromkeys((sniff.OLE, sniff.PACKAGE), UNTOLD),
    "application/x-pdf": "pdf",
}
_STREAMS = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
_MAIN_PART = re.compile(r"(word)/document\d*\.xml|(xl)/workbook\.(?:xml|bin)|(ppt)/presentation\.xml")
_FOLDERS = {"word": "docx", "xl": "xlsx", "ppt": "pptx"}
_WEB_PAGE = re.compile(rb"\s*<(?:!doctype )?html", re.I)
_FOUND: WeakKeyDictionary[Page, str] = WeakKeyDictionary()


def kind_of(page: Page) -> str:
    """ "html", "text", "other", or the usual ending of a file that can be read."""
    return _KINDS.get(media_type_of(page), "other")


def media_type_of(page: Page) -> str:
    if page not in _FOUND:
        _FOUND[page] = _media_type_of(page)
    return _FOUND[page]


def _media_type_of(page: Page) -> str:
    declared = sniff.declared_type(page.content_type)
    if isinstance(page.body, str):
        return declared or "text/html"
    head = page.body[: sniff.HEAD_BYTES]
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-"):
        return MEDIA_TYPES["pdf"]
    # An error page may come under the type of the file that was asked for.
    if _KINDS.get(declared) in ("pdf", "docx", "xlsx", "pptx", "zip") and _WEB_PAGE.match(head):
        return "text/html"
    found = sniff.media_type_of(declared, head, (page.url or "").partition("?")[0])
    if head.startswith(b"PK\x03\x04"):
        return _of_zip(page.body) or found
    return (_of_compound(page.body) or found) if head.startswith(COMPOUND) else found


def _of_zip(data: bytes) -> str | None:
    """None if it is damaged."""
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            names = archive.namelist()
            if "mimetype" in names and archive.getinfo("mimetype").compress_type == zipfile.ZIP_STORED:
                with archive.open("mimetype") as stream:
                    stated = sniff.declared_type(stream.read(100).decode("latin-1"))
                return stated.removesuffix("-template") or None
    except Exception:  # zipfile has many errors for a broken file
        return None
    if main := next(filter(None, map(_MAIN_PART.fullmatch, names)), None):
        return MEDIA_TYPES[_FOLDERS[main[main.lastindex or 0]]]
    return "application/ofd" if "OFD.xml" in names else MEDIA_TYPES["zip"]


def _of_compound(data: bytes) -> str | None:
    import olefile

    try:
        with olefile.OleFileIO(BytesIO(data)) as file:
            return next((MEDIA_TYPES[kind] for name, kind in _STREAMS.items() if file.exists(name)), None)
    except Exception:  # so has olefile
        return None
