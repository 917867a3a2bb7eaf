"""Articles of WeChat's official accounts."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone

from crawler.extraction.body import render_body
from crawler.extraction.metadata import Metadata
from crawler.html.dates import read_date
from crawler.html.nodes import text_of
from crawler.html.page import Element, Page
from crawler.model.document import Document

_ARTICLE_URL = re.compile(r"https?://(?:[\w-]+\.)*weixin\.qq\.com(?::\d+)?/s(?:[/?#]|$)", re.I)
_CREATED = re.compile(r"""\b(?:var ct|create_time|oriCreateTime) ?[=:] ?["']?(\d{10})\b""")
_BEIJING = timezone(timedelta(hours=8))


def is_wechat_article(url: str | None) -> bool:
    return _ARTICLE_URL.match(url or "") is not None


def parse_wechat(page: Page, title: str | None, body: Sequence[Element]) -> Document | None:
    """None if the page holds no article, as when it was deleted or WeChat asks for verification."""
    parts = {element.get("id"): element for element in page.tree.xpath("//*/@id/..")}  # type: ignore[union-attr]

    def shown(name: str) -> str | None:
        return text_of(parts[name]) or None if name in parts else None  # type: ignore[arg-type]

    if "js_content" not in parts:
        return None
    metadata = Metadata(page, title or shown("activity-name"))
    roots: Sequence[Element] = body or [parts["js_content"]]  # type: ignore[list-item]
    document = metadata.document(
        render_body(page, roots, metadata.title.text, "template" if body else "wechat")
    )
    document.source_type = "wechat_article"
    document.author = next(metadata.declared.meta("author"), None) or shown("js_name") or document.author
    # A script writes the date into the page, so a page that was not rendered has only the timestamp.
    created = _CREATED.search(page.text)
    stamped = datetime.fromtimestamp(int(created[1]), _BEIJING).date().isoformat() if created else None
    document.published = read_date(shown("publish_time") or "") or stamped or document.published
    return document
