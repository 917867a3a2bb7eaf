"""What kind of file a response holds. Servers mislabel files, so the first bytes have their say."""

import re

from crawler.parsing.page import Page

MEDIA_TYPES = {
    "html": "text/html",
    "text": "text/plain",
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
_KINDS = {media_type: kind for kind, media_type in MEDIA_TYPES.items()} | {
    "application/xhtml+xml": "html",
    "application/vnd.wap.xhtml+xml": "html",
    "application/x-pdf": "pdf",
    "text/markdown": "text",
    "text/x-markdown": "text",
    "text/x-rst": "text",
}
_UNLABELLED = (
    "",
    "application/octet-stream",
    "binary/octet-stream",
    "application/unknown",
    "unknown/unknown",
    "*/*",
)
_BOMS = (b"\xff\xfe", b"\xfe\xff")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PICTURES_AND_ARCHIVES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(
    r"<(?:!doctype html|html|head|body|title|meta|script|div|p|br|h[1-6]|a|table|span|ul|ol|img|pre|b|font"
    r"|article|main|section|blockquote)[\s/>]",
    re.I,
)
_SNIFFED = 2048


def kind_of(page: Page) -> str:
    """One of "html", "text", "pdf", "docx" and "other"."""
    body, labelled = page.body, _KINDS.get(page.media_type)
    if isinstance(body, str):
        return "text" if labelled == "text" else "html" if labelled or not page.media_type else "other"
    head = body[:_SNIFFED]
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(b"PK\x03\x04"):
        return "docx" if labelled == "docx" or b"word/document" in body else "other"
    if head.startswith(_PICTURES_AND_ARCHIVES):
        return "docx" if labelled == "docx" else "other"
    if labelled in ("html", "text"):
        return labelled
    start = head.decode("utf-16" if head.startswith(_BOMS) else "utf-8-sig", "ignore").lstrip()
    if labelled or "xml" in page.media_type:
        # An error page sent under the name of the file that was asked for, or XHTML sent as XML.
        is_html = re.match(r"(?:<\?xml[^>]*>\s*)?<(?:!doctype )?html", start, re.I)
        return "html" if is_html else labelled or "other"
    if page.media_type not in _UNLABELLED:
        return "other"
    if start.startswith("<?xml"):
        return "html" if "<html" in start.lower() else "other"
    if start.startswith("<") or not start:
        return "html"
    if not head.startswith(_BOMS) and _BINARY.search(head):
        return "other"
    return "html" if _MARKUP.search(start) else "text"


def media_type_of(page: Page, kind: str) -> str:
    """The server's label, unless the bytes showed that the page is of another kind."""
    if _KINDS.get(page.media_type, "other") == kind:
        return page.media_type or "application/octet-stream"
    return MEDIA_TYPES.get(kind, "application/octet-stream")
