"""The request for the content of a row whose page is a shell."""

from dataclasses import asdict
from typing import Any

from crawler.lists import Record
from crawler.model.urls import url_key
from crawler.templates.recipe import Detail
from crawler.templates.requests import built_in
from crawler.templates.rows import value_in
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
