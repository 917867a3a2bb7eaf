"""What one page says, apart from any crawl."""

from dataclasses import dataclass, field, fields
from typing import Any


@dataclass(slots=True)
class Document:
    """The content fields of a record. Every value is plain JSON data."""

    url: str | None = None
    canonical: str | None = None
    content_type: str | None = None
    encoding: str | None = None

    title: str | None = None
    text: str = ""
    markdown: str = ""
    html: str = ""
    author: str | None = None
    published: str | None = None
    lang: str | None = None
    word_count: int = 0
    keywords: list[str] = field(default_factory=list)
    summary: str | None = None
    category: str | None = None

    page_type: str = "article"
    source_type: str = "web_page"
    extractor: str | None = None
    warnings: list[str] = field(default_factory=list)

    lead_image: str | None = None
    media: list[dict[str, str]] = field(default_factory=list)
    related_links: list[dict[str, str]] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    records: list[dict[str, Any]] = field(default_factory=list)
    next_page: str | None = None
    parts: list[str] = field(default_factory=list)
    structured: list[dict[str, Any]] = field(default_factory=list)
    attachments: list[dict[str, Any]] = field(default_factory=list)

    dateline: str | None = field(default=None, kw_only=True, repr=False)
    """Where `published` is None, a date that depends on the time of fetching, as written. It is not stored."""

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in DOCUMENT_FIELDS}


DOCUMENT_FIELDS = tuple(f.name for f in fields(Document) if f.name != "dateline")
