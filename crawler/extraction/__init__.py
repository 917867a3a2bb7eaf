"""From a page to its Document, routed by URL and content type. No I/O."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from w3lib.encoding import resolve_encoding

from crawler.errors import BadInputError, CrawlerError, PageError, check_type
from crawler.extraction.attachments import find_attachments
from crawler.extraction.body import find_body, render_body
from crawler.extraction.files.plain import literal_html, literal_markdown, parse_text
from crawler.extraction.garbled import garbling_warning
from crawler.extraction.kinds import kind_of, media_type_of
from crawler.extraction.metadata import Metadata, describe_text
from crawler.extraction.parsers import Parser, load_parser, parse_with
from crawler.extraction.structured import Structure, add_file_structure, add_structure, loaded_template
from crawler.extraction.wechat import is_wechat_article, parse_wechat
from crawler.html.page import Element, Page, check_page
from crawler.html.relative_dates import resolve_date
from crawler.html.strings import has_any
from crawler.model.document import Document
from crawler.util.turns import end_stage

if TYPE_CHECKING:
    from crawler.templates import Template

__all__ = ["Document", "Page", "Parser", "extract", "extract_page", "is_thin", "kind_of", "load_parser"]

THIN_CHARACTERS = 50
_CONTROLS = "".join(map(chr, (*range(9), *range(0x0E, 0x20), 0x7F, 0xFFFE, 0xFFFF)))


def extract(
    html: bytes | str,
    url: str | None = None,
    *,
    content_type: str | None = None,
    encoding: str | None = None,
    extractor: str = "auto",
    parsers: Sequence[str] = (),
    fetched_at: datetime | str | None = None,
) -> Document:
    """The Document of a web page, a plain text, a PDF, an office file or a zip. An empty page gives empty text.

    `content_type` is the Content-Type header, and `encoding` overrides the charset that the page declares.
    `fetched_at`, a datetime or its ISO form, settles dates such as "3 hours ago".
    """
    check_options(extractor, encoding, parsers)
    check_page(html, url)
    check_type("content_type", content_type, str | None, "text")
    moment = _moment(fetched_at)
    try:
        document = extract_structured(Page(html, url or None, content_type, encoding), extractor, parsers)[0]
        if document.dateline and moment:
            document.published = document.published or resolve_date(document.dateline, moment, document.lang)
        return document
    except CrawlerError:
        raise
    except Exception as error:
        raise PageError(f"the page cannot be read ({error!r})") from error


def _moment(fetched_at: datetime | str | None) -> datetime | None:
    check_type("fetched_at", fetched_at, datetime | str | None, "a datetime or its ISO form")
    try:
        return datetime.fromisoformat(fetched_at) if isinstance(fetched_at, str) else fetched_at
    except ValueError:
        raise BadInputError(
            f"fetched_at is a time such as 2026-03-05T09:30+08:00, not {fetched_at!r}"
        ) from None


def check_options(extractor: str, encoding: str | None, parsers: Sequence[str]) -> None:
    if extractor not in ("auto", "trafilatura"):
        raise BadInputError(f"the extractor is 'auto' or 'trafilatura', not {extractor!r}")
    check_type("encoding", encoding, str | None, "a name")
    if encoding and resolve_encoding(encoding) is None:
        raise BadInputError(f"{encoding!r} is not an encoding that browsers know")
    if not isinstance(parsers, list | tuple) or not all(isinstance(path, str) for path in parsers):
        raise BadInputError("parsers is a list of import paths, such as ['myproject.parsers.Recipes']")
    for path in parsers:
        load_parser(path)


def extract_structured(
    page: Page,
    extractor: str = "auto",
    parsers: Sequence[str] = (),
    template: str | None = None,
    follows: str | None = None,
) -> tuple[Document, Structure]:
    """`extract_page` with the page's records and paging, read with the `template` whose TOML is given.

    `follows` is the page whose pager led to this one.
    """
    if kind_of(page) != "html":
        if template and loaded_template(template).reads_data and kind_of(page) in ("other", "text"):
            return _data(page, loaded_template(template))
        document = extract_page(page, extractor, parsers=parsers)
        return document, add_file_structure(page, document)
    if template is None:
        document = extract_page(page, extractor, parsers=parsers)
        return document, add_structure(page, document, None, follows)
    values = loaded_template(template).read(page)
    document = extract_page(
        page, extractor, parsers=parsers, title=values.title, body=values.body, boilerplate=values.furniture
    )
    if values.fields and not parsers:
        document.fields = {}  # a template's fields are the user's own choice of columns
    return document, add_structure(page, document, (loaded_template(template), values), follows)


def _data(page: Page, template: "Template") -> tuple[Document, Structure]:
    """A response of JSON or XML. Its text is the template's body, or else its rows."""
    values = template.read(page)
    blank = Page("", page.url)
    document = Metadata(blank, values.title).document(
        render_body(blank, values.body, values.title, "template")
    )
    document.url, document.content_type, document.encoding = page.url, media_type_of(page), page.encoding
    if not values.body:
        document.text = "\n".join(" ".join(row["text"].split()) for row in values.records) or page.text
        document.page_type = "navigation" if values.records else document.page_type
        document.markdown = literal_markdown(document.title, document.text)
        document.html = literal_html(document.title, document.text)
    _drop_controls(document)
    describe_text(document)
    return document, add_file_structure(page, document, (template, values))


def extract_page(
    page: Page,
    extractor: str = "auto",
    *,
    parsers: Sequence[str] = (),
    title: str | None = None,
    body: Sequence[Element] = (),
    boilerplate: Collection[Element] = (),
) -> Document:
    """Raises PageError for an unreadable file. `title`, `body` and `boilerplate` come from a template."""
    kind = kind_of(page)
    media_type = media_type_of(page)
    document = parse_with(parsers, page, media_type)
    if document is None:
        document = (
            _web_page(page, extractor, title, body, boilerplate)
            if kind == "html"
            else _file(page, kind, media_type)
        )
    document.url = page.url
    _drop_controls(document)
    document.content_type = media_type
    if document.text:
        document.markdown = document.markdown or literal_markdown(document.title, document.text)
        document.html = document.html or literal_html(document.title, document.text)
    end_stage()
    describe_text(document)
    end_stage()
    if kind == "html":
        document.attachments = document.attachments or find_attachments(page, document)
    if kind in ("html", "text"):
        document.encoding = page.encoding
        if warning := garbling_warning(page, f"{document.title or ''} {document.text}"):
            document.warnings.append(warning)
    if is_thin(document):
        document.warnings.append(
            f"thin text: {len(document.text.strip())} characters, under {THIN_CHARACTERS}"
        )
    end_stage()
    return document


def _drop_controls(document: Document) -> None:
    """They show nothing, yet a terminal obeys them and XML refuses them."""
    if has_any(document.title or "", _CONTROLS) or has_any(document.markdown or document.text, _CONTROLS):
        for name in ("title", "text", "markdown", "html"):
            if value := getattr(document, name):
                setattr(document, name, re.sub(f"[{_CONTROLS}]", "", value))


def is_thin(document: Document) -> bool:
    return len(document.text.strip()) < THIN_CHARACTERS


def _web_page(
    page: Page, extractor: str, title: str | None, body: Sequence[Element], boilerplate: Collection[Element]
) -> Document:
    metadata = Metadata(page, title)
    end_stage()
    url = page.url or next(metadata.declared.meta("og:url"), None)
    if is_wechat_article(url) and (article := parse_wechat(page, title, body)):
        return article
    if body:
        return metadata.document(render_body(page, body, metadata.title.text, "template"))
    return metadata.document(find_body(page, metadata.title.text, extractor, boilerplate=boilerplate))


def _file(page: Page, kind: str, media_type: str) -> Document:
    if kind == "text":
        return parse_text(page)
    if kind == "other" or not isinstance(page.body, bytes):
        raise PageError(
            f"no parser takes {media_type}: Siftnet reads web pages, text, PDF, office files and zips"
        )
    from crawler.extraction.files.readers import read_file

    return read_file(page, page.body, kind)
