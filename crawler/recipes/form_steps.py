"""The next page of an ordinary list whose pager submits a form."""

import re

from crawler.html.forms.danger import danger_in
from crawler.html.forms.form import Form
from crawler.html.forms.markup import labels_of, owned_controls, read_form
from crawler.html.forms.submission import Submission
from crawler.html.handlers import ACTION, code_of
from crawler.html.nodes import text_of
from crawler.html.page import Element, Page
from crawler.lists.queries import same_place
from crawler.model.urls import origin_of

POSTBACK = re.compile(
    r"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*['"]([^'"]*)['"]\s*,\s*['"]([^'"]*)['"]"""
)
PAGE_FIELD = re.compile(
    r"(?:.*[._$])?(?:p|pn|pg|(?:cur|curr|current|to|go)?_?page_?(?:no|num|number|index|now)?)", re.IGNORECASE
)


def form_step(page: Page, control: Element | None, number: int) -> Submission | None:
    """What the next `control` sends; without one, the postback for page `number`. It stays on the page's site."""
    control = _numbered_postback(page, number) if control is None else control
    owned = owned_controls(page.tree) if control is not None else {}
    if control is None or not owned:
        return None
    labels, code = labels_of(page.tree), code_of(control)
    for element, controls in owned.items():
        form = read_form(page, element, controls, labels)
        if not (form.action and page.url and origin_of(form.action) == origin_of(page.url)):
            continue
        if call := POSTBACK.search(code):
            # Such a form wraps the whole page, login box and all, and only the event says what is done.
            if any(field.name == "__VIEWSTATE" for field in form.controls):
                return form.submit({"__EVENTTARGET": call[1], "__EVENTARGUMENT": call[2]}, False)
        elif (
            sent := _pressed(form, control) if control in controls and not code else _paged(page, form, code)
        ):
            return sent
    return None


def _numbered_postback(page: Page, number: int) -> Element | None:
    """A GridView has no "next", and after ten numbers only dots."""
    for link in page.tree.iter("a") if "PostBack" in page.text else ():
        if (call := POSTBACK.search(code := code_of(link))) and not ACTION.search(code):
            is_numbered = text_of(link, 20).strip("[] ") == str(number) and "pag" in code.lower()
            if is_numbered or call[2] in (f"Page${number}", "Page$Next"):
                return link
    return None


def _pressed(form: Form, control: Element) -> Submission | None:
    named = (control.get("name", ""), control.get("value", ""))
    button = next((button for button in form.buttons if (button.name, button.value) == named), None)
    if button is None or not button.name or button.overrides or danger_in(form, button):
        return None
    return form.submit({}, button)


def _paged(page: Page, form: Form, code: str) -> Submission | None:
    """A search box elsewhere on the page may have a page field too."""
    field = next((field for field in form.controls if PAGE_FIELD.fullmatch(field.name[-40:])), None)
    has_box = any(typed is not field for typed in form.typed)
    if field is None or danger_in(form, False) or (has_box and not same_place(form.action, page.url)):
        return None
    following = str(int(field.value) + 1) if re.fullmatch(r"\d{1,6}", field.value, re.ASCII) else None
    numbers = re.findall(r"(?<![\w.])\d{1,6}(?![\w.])", code)
    value = following if following in numbers or not numbers else numbers[0] if len(numbers) == 1 else None
    return form.submit({field.name: value}, False) if value and code else None
