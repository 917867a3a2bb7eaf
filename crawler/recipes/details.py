"""A row whose page is a shell: the request for its content, and the page that the answer makes."""

from collections.abc import Mapping
from dataclasses import asdict
from html import escape
from typing import Any

from lxml import etree

from crawler.errors import PageError
from crawler.html.page import Page
from crawler.lists import Record
from crawler.model.urls import url_key
from crawler.templates.recipe import Detail
from crawler.templates.requests import built_in
from crawler.templates.rows import value_in
from crawler.templates.selectors import Selector
from crawler.templates.template import Template
from crawler.templates.texts import Scope

_RULES = ("title", "published", "author", "body")


def detail_request(detail: Detail, record: Record, row: Scope, origin: str) -> dict[str, Any] | None:
    """An entry's `url` and `request`. It has the key of the row's own URL, so it is that page."""
    names = [name for name in detail.request.names if built_in(name) is None]
    values = {name: value_in(name, record.fields, row) for name in names}
    sent = None if None in values.values() else detail.request.send(values, origin)
    if sent is None or record.url is None:
        return None
    rules = {
        rule: [{key: text for key, text in asdict(selector).items() if text} for selector in selectors]
        for rule in _RULES
        if (selectors := getattr(detail, rule))
    }
    request = sent[0].request_with(sent[1]) | {"key": url_key(record.url)}
    return {"url": sent[0].url, "request": request | {"detail": {"page": record.url, "rules": rules}}}


def detail_page(answer: Page, detail: Mapping[str, Any]) -> bytes:
    """HTML, which is read, stored and read again like a page that a browser has drawn."""
    rules: dict[str, Any] = {
        rule: tuple(Selector(**keys) for keys in given) for rule, given in detail["rules"].items()
    }
    values = Template(**rules).read(answer)
    if not values.body and not values.title:
        raise PageError("the answer has neither title nor body where the list's recipe looks for them")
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
    return html.encode("utf-8", "replace")
