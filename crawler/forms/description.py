"""Describes a page's forms for the crawl to keep."""

import json
import re
from typing import Any

from crawler.forms.search_form import choices, is_token, query_field
from crawler.html.form_signatures import FORMS_A_PAGE
from crawler.html.forms.finder import forms_of
from crawler.html.forms.form import Form
from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.model.urls import digest, host_of, url_key

_MOST_BYTES = 2**20
_DIGITS = re.compile(r"\d+")
_DISPATCH = re.compile(r"m|c|a|mod|module|act|action|do|option|controller|route|app|type|db|channel", re.I)


def describe(page: Page, text: str) -> list[dict[str, Any]]:
    """What a crawl keeps of each form. `text` is the page's main text."""
    title = " ".join((page.tree.findtext(".//title") or "").split())[:200]
    forms = forms_of(page, FORMS_A_PAGE)
    words = f"{title}\n{text[:1500]}\n{text_of(page.tree, 1500, ' ')}" if forms else ""
    described = [
        {"key": _key(form, page), "type": form.type, "title": title, "form": _without_secrets(form).to_dict()}
        | ({"text": words} if form.type in ("search", "other") else {})
        for form in forms
    ]
    return [one for one in described if len(json.dumps(one)) <= _MOST_BYTES]


def _key(form: Form, page: Page) -> str:
    host = host_of(form.action or page.url or "")
    if form.type != "search":
        names = sorted({_DIGITS.sub("", c.name) for c in form.controls if c.kind != "hidden"})
        return digest(host, form.type, form.method, *names)
    place = url_key(form.action).partition("?")[0] if form.action else host
    if page.url and place == url_key(page.url).partition("?")[0]:
        place = host + _DIGITS.sub("", place.partition(host)[2])
    field, narrowing = query_field(form), sorted(choices(form))
    dispatch = [
        f"{c.name}={c.value}" for c in form.controls if c.kind == "hidden" and _DISPATCH.fullmatch(c.name)
    ]
    shape = [field.name, str(bool(narrowing))] if field else narrowing
    return digest(place, form.method, *shape, *dispatch)


def _without_secrets(form: Form) -> Form:
    """Tokens are fetched anew for each query, and what other forms hold may be the visitor's own data."""
    is_searchable = form.type in ("search", "other") and not any(c.kind == "password" for c in form.controls)
    room = 5000
    for control in form.controls:
        if is_token(control):
            control.value, control.hint = "", "token"
        elif not is_searchable or control.kind in ("textarea", "email"):
            control.value, control.options, control.selected = "", [], []
        control.value, control.options = control.value[:2000], control.options[:room]
        room -= len(control.options)
    return form
