"""A search form's parts, and whether it is safe to submit."""

import re
from collections.abc import Mapping

from crawler.html.forms.cues import cues_in
from crawler.html.forms.danger import danger_in
from crawler.html.forms.features import cues_of
from crawler.html.forms.form import Control, Form
from crawler.html.forms.login import button_after
from crawler.html.forms.submission import Submission
from crawler.lists.queries import Query
from crawler.model.entries import Entry
from crawler.util.redact import one_line

POST_CONFIDENCE = 0.85
_TOKEN_NAME = re.compile(r"csrf|xsrf|token|nonce|hash|viewstate|eventvalidation|ticket|sess|\bsid\b", re.I)
_TOKEN_VALUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.:-]{16}")
_EVERYTHING = re.compile(
    r"\W*(?:all|any|alle|tous|toutes|tod[oa]s|все)\b|.{0,4}(?:全部|所有|不限|すべて|전체)", re.I
)
_ORDERING = re.compile(r"sort|order|排序|per.?page|page.?size|limit|每页|每頁", re.IGNORECASE)
_MOST_OPTIONS = 200


def query_field(form: Form) -> Control | None:
    """Where the keywords go."""

    def fit(control: Control) -> int:
        cues = cues_of(control)
        named = 2 * bool(cues & {"search", "query"}) + ("query" in cues_in(control.name))
        return (
            named + 2 * (control.kind == "search") - 2 * bool(cues & {"place", "refine", "captcha", "email"})
        )

    return max((c for c in form.typed if c.name and c.kind in ("text", "search")), key=fit, default=None)


def search_button(form: Form) -> Control | bool:
    field = query_field(form)
    return button_after(form, field, "search") if field else True


def choices(form: Form) -> dict[str, list[str]]:
    """The values of each select and group of radio buttons that narrows the results."""
    found: dict[str, list[str]] = {}
    for control in form.controls:
        if control.name and not control.disabled and not _ORDERING.search(f"{control.name} {control.label}"):
            if control.kind == "select" and "setting" not in cues_in(control.name):
                found[control.name] = [value for value, _ in control.options]
            elif control.kind == "radio":
                found.setdefault(control.name, []).append(control.value)
    distinct = {name: list(dict.fromkeys(values))[:_MOST_OPTIONS] for name, values in found.items()}
    return {name: values for name, values in distinct.items() if len(values) > 1}


def widest(form: Form) -> dict[str, str]:
    """For the choices that have one, the value that leaves nothing out."""
    found: dict[str, str] = {}
    narrowing = choices(form)
    for control in form.controls:
        if control.name in narrowing:
            for value, text in control.options or [[control.value, control.label]]:
                is_default = value in control.selected or control.checked
                if (not value and is_default) or (control.kind == "select" and _EVERYTHING.match(text)):
                    found.setdefault(control.name, value)
    return found


def is_token(control: Control) -> bool:
    return control.kind == "hidden" and bool(
        control.hint == "token" or _TOKEN_NAME.search(control.name) or _TOKEN_VALUE.match(control.value[:100])
    )


def has_tokens(form: Form) -> bool:
    return any(map(is_token, form.controls))


def refusal(form: Form, named: bool = False) -> str | None:
    """Why the form is not submitted. One that the user has `named` needs no confidence, but must be harmless."""
    button = search_button(form)
    own = button.overrides if isinstance(button, Control) else {}
    if form.type != "search" and not (named and form.type == "other"):
        return "it is not a search form"
    if not own.get("action", form.action):
        return "it is not sent to an http or https URL"
    if danger := danger_in(form, button):
        return one_line(f"it could change something: {danger}")
    if not (query_field(form) or choices(form)):
        return "it has no named field to fill"
    if own.get("method", form.method) == "POST" and form.confidence < POST_CONFIDENCE and not named:
        return "it is sent by POST, and is not surely a search"
    return None


def search(form: Form, values: Mapping[str, str]) -> Submission:
    return form.submit(widest(form) | dict(values), search_button(form))


def entry_for(form: Form, form_page: str, query: Query, named: bool) -> Entry:
    if has_tokens(form):
        return query.by_way_of(form_page, form.method, form.action or "", query.values, named)
    return query.entry(search(form, query.values))
