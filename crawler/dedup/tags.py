"""What a page has beside its text: its headline, and the files and pictures that it names."""

import re
from collections.abc import Mapping
from typing import Any

from crawler.dedup.exact import content_hash
from crawler.model.urls import digest

Page = Mapping[str, Any]

FIELDS = ("url", "title", "text", "markdown", "content_hash", "fields", "media", "attachments")
"""The fields of a record that tell it from its twins. All but `url` and `text` may be absent."""

_SHORT = 300  # bytes of UTF-8: about 50 words, or 100 Chinese characters
_TARGET = re.compile(r"\]\(<?(https?://[^\s)>]+)")


def tag_of(page: Page) -> str:
    """Short identical texts are copies only where their tags are equal too. A longer text has an empty one."""
    if not is_short(page):
        return ""
    return digest(content_hash(page.get("title") or ""), *sorted(map(file_name, targets_of(page))))[:12]


def is_short(page: Page) -> bool:
    return len(page["text"]) < _SHORT and len(page["text"].encode()) < _SHORT


def urls_of(page: Page, key: str) -> set[str]:
    return {entry["url"] for entry in page.get(key) or ()}


def targets_of(page: Page) -> set[str]:
    return {
        *urls_of(page, "attachments"),
        *urls_of(page, "media"),
        *_TARGET.findall(page.get("markdown") or ""),
    }


def file_name(url: str) -> str:
    return url.rstrip("/").rpartition("/")[2]
