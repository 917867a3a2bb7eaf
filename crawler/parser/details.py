"""The page that the answer to a row's own request makes."""

from collections.abc import Mapping
from html import escape
from typing import Any

from lxml import etree

from crawler.html.page import Page
from crawler.parser.reading import Download
from crawler.templates.selectors import Selector
from crawler.templates.template import Template


def detail_download(answer: Download, detail: Mapping[str, Any]) -> Download | None:
    """HTML, which is read, stored and read again like a page that a browser has drawn."""
    rules: dict[str, Any] = {
        rule: tuple(Selector(**keys) for keys in given) for rule, given in detail["rules"].items()
    }
    values = Template(**rules).read(Page(answer.body, detail["page"], answer.content_type))
    if not values.body and not values.title:
        return None
    declared = {"article:published_time": values.published, "author": values.author}
    head = "".join(
        f'<meta name="{name}" content="{escape(text)}">' for name, text in declared.items() if text
    )
    for part in values.body:
        part.tag = "div" if part.tag == "body" else part.tag
    body = "".join(etree.tostring(part, method="html", encoding=str, with_tail=False) for part in values.body)
    title = escape(values.title or "")
    html = (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>{head}</head>'
        f"<body><article><h1>{title}</h1>{body}</article></body></html>"
    )
    return Download(
        detail["page"], html.encode("utf-8", "replace"), "text/html; charset=utf-8", "text/html", drawn=()
    )
