"""From a page to its Document. No I/O."""

from collections.abc import Collection, Sequence

from crawler.document import Document
from crawler.extraction.body import find_body, render_body
from crawler.parsing.page import Element, Page

__all__ = ["extract", "extract_page", "kind_of"]


def extract(
    html: bytes | str,
    url: str | None = None,
    *,
    content_type: str | None = None,
    encoding: str | None = None,
    extractor: str = "auto",
) -> Document:
    return extract_page(Page(html, url, content_type, encoding), extractor)


def extract_page(
    page: Page,
    extractor: str = "auto",
    *,
    parsers: Sequence[str] = (),
    title: str | None = None,
    body: Sequence[Element] = (),
    furniture: Collection[Element] = (),
) -> Document:
    title = title or page.tree.findtext(".//title")
    found = (
        render_body(page, body, title, "template")
        if body
        else find_body(page, title, extractor, furniture=furniture)
    )
    return Document(
        url=page.url,
        content_type=page.media_type or "text/html",
        encoding=page.encoding,
        title=title,
        text=found.text,
        markdown=found.markdown,
        html=found.html,
        page_type=found.page_type,
        extractor=found.extractor,
    )


def kind_of(page: Page) -> str:
    return "html" if not page.media_type or "html" in page.media_type else "other"
