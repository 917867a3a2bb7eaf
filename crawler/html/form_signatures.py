"""Notices a page's forms without reading them."""

import re
from itertools import islice

from crawler.html.page import Element, Page

FORMS_A_PAGE = 50
_DIGITS = re.compile(r"\d+")


def form_signatures(page: Page) -> list[str]:
    """Equal for a form that a site repeats on its pages. Every crawled page pays for this."""
    return [_signature(page, form) for form in page.index.of("form")[:FORMS_A_PAGE]]


def _signature(page: Page, form: Element) -> str:
    names, may_search = [], True
    for control in islice(form.iter("input", "select", "textarea"), 30):
        names.append(control.get("name", ""))
        may_search = (
            may_search and control.tag != "textarea" and control.get("type") not in ("password", "email")
        )
    # Each article's comment form has its own address, and they are all one form.
    action = (form.get("action") or page.url or "").partition("?")[0] if may_search else ""
    return _DIGITS.sub("", " ".join([action, *names])[:2000])
