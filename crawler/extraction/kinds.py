"""What kind of file a response holds. Servers mislabel files, so the first bytes have their say."""

import re

from crawler.html import sniff
from crawler.html.page import Page

MEDIA_TYPES = {"html": "text/html", "text": "text/plain", "pdf": "application/pdf", "docx": sniff.DOCX}
_KINDS = {media_type: kind for kind, media_type in MEDIA_TYPES.items()} | {
    "application/xhtml+xml": "html",
    "application/vnd.wap.xhtml+xml": "html",
    "application/x-pdf": "pdf",
    "text/markdown": "text",
    "text/x-markdown": "text",
    "text/x-rst": "text",
}
_WEB_PAGE = re.compile(rb"\s*<(?:!doctype )?html", re.I)


def kind_of(page: Page) -> str:
    """One of "html", "text", "pdf", "docx" and "other"."""
    return _KINDS.get(media_type_of(page), "other")


def media_type_of(page: Page) -> str:
    declared = sniff.declared_type(page.content_type)
    if isinstance(page.body, str):
        return declared or MEDIA_TYPES["html"]
    head = page.body[: sniff.HEAD_BYTES]
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-"):
        return MEDIA_TYPES["pdf"]
    # An error page may come under the type of the file that was asked for.
    if _KINDS.get(declared) in ("pdf", "docx") and _WEB_PAGE.match(head):
        return MEDIA_TYPES["html"]
    found = sniff.media_type_of(declared, head)
    return sniff.DOCX if found == "application/zip" and b"word/document.xml" in page.body else found
