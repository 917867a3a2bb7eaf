"""A search form's parts, and whether it is safe to submit."""

import re
from collections.abc import Mapping

from crawler.forms.queries import Query
from crawler.html.forms.cues import cues_in, plain
from crawler.html.forms.features import cues_of
from crawler.html.forms.form import Control, Form
from crawler.html.forms.login import button_after
from crawler.html.forms.submission import Submission
from crawler.model.entries import Entry
from crawler.model.urls import split
from crawler.util.redact import one_line

POST_CONFIDENCE = 0.85
_CHANGES = frozenset({"change", "buy", "send", "subscribe", "register", "comment", "login", "recover"})
# Unlike the cues, these are never nouns, so the word "search" beside one excuses nothing.
_DEED = re.compile(
    r"\b(?:del|delete|remove|purge|erase|destroy|wipe|and replace|save|create|(?:un)?subscribe|notify)\b"
    r"|^replace\b|^(?:archive|sign|ban|block|approve|reject|follow|add|vote)$|^(?:删除|刪除|清空|清除|保存|订阅|訂閱|创建)"
)
_TOKEN_NAME = re.compile(r"csrf|xsrf|token|nonce|hash|viewstate|eventvalidation|ticket|sess|\bsid\b", re.I)
_TOKEN_VALUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.:-]{16}")
_VERB_FIELD = re.compile(r"_?(?:a|ac|act|action|do|op|cmd|task|mode|method)", re.IGNORECASE)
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


def danger_in(form: Form, button: Control | bool) -> str | None:
    """Why submitting might change something. This does not rest on the classifier."""
    seen = [c for c in form.controls if not c.disabled]
    if kind := next(
        (c.kind for c in seen if c.kind in ("password", "file", "textarea", "email", "tel")), None
    ):
        return f"it has a field of the kind '{kind}'"
    for control in form.typed:
        cues = cues_of(control)
        if cues & {"email", "password", "captcha", "comment"} and not cues & {"search", "query"}:
            return f"its field '{control.name}' is not one of a search"
    pressed = button if isinstance(button, Control) else next(iter(form.buttons), None) if button else None
    if pressed and (
        _is_change(cues_in(pressed.label) or cues_in(pressed.name), ("search", "refine", "order"))
        or _DEED.search(plain(pressed.label or pressed.name))
    ):
        return f"its button says '{pressed.label or pressed.name}'"
    for control in seen:
        if (verb := _verb_of(control)) is not None:
            return f"it can send {control.name}={verb}"
    action = (pressed and pressed.overrides.get("action")) or form.action or "http://-/"
    return "its address names a change" if _names_change(form, action) else None


def _verb_of(control: Control) -> str | None:
    """A value by which the control asks for a change. A harvest tries every option, not only the chosen one."""
    is_sent = control.kind == "hidden" or (control.kind == "checkbox" and control.checked)
    if is_sent and control.value not in ("", "0", "false") and _DEED.fullmatch(plain(control.name)):
        return control.value
    if control.kind not in ("hidden", "select", "radio") or not _VERB_FIELD.fullmatch(control.name):
        return None
    verb = " ".join(control.selected) or control.value
    if control.kind != "radio" and (
        verb.lower() in ("put", "patch") or _is_change(cues_in(verb), ("search",))
    ):
        return verb
    options = control.options or [[control.value, control.label]]
    return next((value for value, text in options if _DEED.search(plain(f"{value} {text}"))), None)


def _names_change(form: Form, action: str) -> bool:
    _, _, path, query = split(action)
    steps = path.rstrip("/").split("/")
    cues = cues_in(f"{steps[-1]} {query if form.method == 'POST' else ''}")
    if "search" in cues:
        return False
    # A list of comments or members is searched at its own address, so a noun there says little of a GET
    # that calls itself a search.
    says_search = any(cues_of(c) & {"search", "refine"} for c in form.controls if c.kind != "hidden")
    verbs = {"change", "send"} if form.method == "GET" and (says_search or not form.typed) else _CHANGES
    deeds = (step for step in map(plain, steps) if step not in ("archive", "block", "del"))
    return bool(cues & verbs) or any(map(_DEED.fullmatch, deeds))


def _is_change(cues: set[str], unless: tuple[str, ...]) -> bool:
    return "change" in cues or bool(cues & _CHANGES and cues.isdisjoint(unless))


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
