"""The record: one for each document, with the same fields in every store, export and feed."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from crawler.model.urls import digest

Record = dict[str, Any]

RECORD_FIELDS = (
    *("id", "crawl", "url", "aliases", "canonical", "content_hash", "duplicate_of"),
    *("type", "depth", "found_on", "source", "status", "content_type", "encoding"),
    *("change", "version", "first_seen", "fetched_at", "changed_at"),
    *("title", "text", "markdown", "html", "author", "published", "lang", "word_count"),
    *("keywords", "summary", "category"),
    *("page_type", "source_type", "extractor", "warnings"),
    *("lead_image", "media", "related_links", "fields", "records", "next_page", "parts", "structured"),
    *("attachments", "attached_to", "file_name"),
)


def page_id(crawl: str, key: str) -> str:
    return digest(crawl, key)


def record_of(stored: Mapping[str, Any]) -> Record:
    """A stored page without the store's own fields, whose names start with an underscore."""
    return {name: stored.get(name) for name in RECORD_FIELDS} | {
        name: value for name, value in stored.items() if not name.startswith("_")
    }


def now() -> str:
    """The time as records state it. Such strings sort in time order."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")
