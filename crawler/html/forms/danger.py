"""Whether submitting a form might change something."""

import re

from crawler.html.forms.cues import cues_in, plain
from crawler.html.forms.features import cues_of
from crawler.html.forms.form import Control, Form
from crawler.model.urls import split

_CHANGES = frozenset({"change", "buy", "send", "subscribe", "register", "comment", "login", "recover"})
# Unlike the cues, these are never nouns, so the word "search" beside one excuses nothing.
_DEED = re.compile(
    r"\b(?:del|delete|remove|purge|erase|destroy|wipe|and replace|save|create|(?:un)?subscribe|notify)\b"
    r"|^replace\b|^(?:archive|sign|ban|block|approve|reject|follow|add|vote)$|^(?:删除|刪除|清空|清除|保存|订阅|訂閱|创建)"
)
_VERB_FIELD = re.compile(r"_?(?:a|ac|act|action|do|op|cmd|task|mode|method)", re.IGNORECASE)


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
