"""The next page of results where no link leads to it: a submit button, or a script that submits a form."""

import re
from collections.abc import Iterator

from crawler.html.forms.danger import danger_in
from crawler.html.forms.form import Control, Form
from crawler.html.forms.markup import labels_of, owned_controls, read_form
from crawler.html.forms.submission import Submission
from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.lists.queries import Query, same_place
from crawler.recipes.form_steps import PAGE_FIELD, POSTBACK

NEXT = re.compile(
    r"[\W_]*(?:next(?:[ _-]?(?:page|results?|\d{1,3}))*|more results|weiter|nächste(?: seite)?|(?:page )?suivante?"
    r"|siguiente|próxima|successiva|volgende|далее|следующая|[下后後]一?[页頁]|次へ|次のページ|다음)[\W_]*|[>›→]",
    re.IGNORECASE,
)


def next_by_form(page: Page, query: Query) -> Submission | None:
    """Only a harmless form is sent, and only to the place that these results came from."""
    owned = owned_controls(page.tree)
    labels = labels_of(page.tree) if owned else {}
    forms = [read_form(page, element, controls, labels) for element, controls in owned.items()]
    forms = [form for form in forms if same_place(form.action, page.url)]
    for form, values, button in _ways_on(page, forms, query.page + 1) if forms else ():
        if danger_in(form, button) is None and (not isinstance(button, Control) or _stays(button, page)):
            # Not every site writes the query back into its form.
            blank = {c.name for c in form.typed if not c.value} & query.values.keys()
            return form.submit({name: query.values[name] for name in blank} | values, button)
    return None


def _stays(button: Control, page: Page) -> bool:
    return same_place(button.overrides.get("action", page.url), page.url)


def _ways_on(
    page: Page, forms: list[Form], number: int
) -> Iterator[tuple[Form, dict[str, str], Control | bool]]:
    buttons = [(form, button) for form in forms for button in form.buttons]
    yield from ((form, {}, button) for form, button in buttons if NEXT.fullmatch(button.label[:40]))
    yield from ((form, {}, button) for form, button in buttons if button.label == str(number))
    for element in page.tree.iter("a", "button", "input"):
        script = f"{element.get('href', '')} {element.get('onclick', '')}"[:500]
        text = text_of(element, 40, " ") or element.get("value", "")[:40]
        if "(" not in script or element.get("disabled") is not None:
            continue
        if not (NEXT.fullmatch(text) or text.strip("[] ") == str(number)):
            continue
        for form in forms:
            names = [control.name for control in form.controls]
            if (call := POSTBACK.search(script)) and "__VIEWSTATE" in names:
                yield form, {"__EVENTTARGET": call[1], "__EVENTARGUMENT": call[2]}, False
            elif str(number) in re.findall(r"\d+", script):
                yield from ((form, {n: str(number)}, False) for n in names if PAGE_FIELD.fullmatch(n[-40:]))
