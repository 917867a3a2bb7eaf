"""A page's forms, each with its type."""

from itertools import islice

from crawler.html.forms.classifier import classify
from crawler.html.forms.features import features_of, zones_of
from crawler.html.forms.form import Form
from crawler.html.forms.markup import labels_of, owned_controls, read_form
from crawler.html.page import Element, Page


def find_forms(html: bytes | str, url: str | None = None) -> list[Form]:
    """One for each <form>, in document order."""
    return forms_of(Page(html, url))


def forms_of(page: Page, most: int | None = None) -> list[Form]:
    """`find_forms` for a parsed page."""
    owned = owned_controls(page.tree)
    labels = labels_of(page.tree) if owned else {}
    first = islice(owned.items(), most)
    return [typed(read_form(page, element, controls, labels), element) for element, controls in first]


def typed(form: Form, element: Element) -> Form:
    form.type, form.confidence = classify(form, features_of(form, zones_of(form, element)))
    return form
