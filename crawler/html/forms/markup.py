"""Reads a page's <form> elements, and the controls that belong to each."""

import re
from collections.abc import Iterator
from itertools import islice

from crawler.html.forms.form import SUBMITS, Control, Form
from crawler.html.forms.submission import MULTIPART, PLAIN, URLENCODED, sending_encoding
from crawler.html.nodes import UNSEEN, text_of
from crawler.html.page import Element, Page
from crawler.model.urls import take_credentials

CONTROL_TAGS = ("input", "select", "textarea", "button")
MOST_CONTROLS = 2000
"""Of one form, and options of one select. The rest are left out."""
_KINDS = frozenset(
    """hidden text search tel url email password date month week time datetime-local number range color
    checkbox radio file submit image reset button""".split()  # noqa: SIM905
)
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|left\s*:\s*-\d{3}", re.IGNORECASE)
_HINTS = ("id", "class", "autocomplete", "role", "src", "onclick")
_LABELS = ("placeholder", "aria-label", "title", "alt")


def owned_controls(tree: Element) -> dict[Element, list[Element]]:
    """Each <form> in document order, with its controls."""
    owned: dict[Element, list[Element]] = {form: [] for form in tree.iter("form")}
    if not owned:
        return owned
    by_id = {form.get("id"): form for form in reversed(owned)}
    inside: dict[Element, Element] = {}
    # Innermost first, and each stretch of the page once, however deeply forms are nested.
    for form in reversed(owned):
        if next(form.iterancestors("form"), None) is None:
            inside |= dict.fromkeys(form.iter(*CONTROL_TAGS), form)
    unclosed = None
    for element in tree.iter("form", *CONTROL_TAGS):
        if element.tag == "form":
            # A browser keeps a form open across the end of a cell or a row, where libxml2 closes it.
            is_cut = all(
                control.get("type") == "hidden" for control in islice(element.iter(*CONTROL_TAGS), 50)
            )
            in_table = next(element.iterancestors("table"), None) is not None
            unclosed = element if is_cut and in_table else None
            continue
        named = element.get("form")
        owner = by_id.get(named) if named else inside.get(element)
        if owner is not None and not named:
            owner = next(element.iterancestors("form"))
        elif not named and unclosed is not None:
            table = next(unclosed.iterancestors("table"))
            owner = unclosed if table in element.iterancestors("table") else None
        if owner is not None and len(owned[owner]) < MOST_CONTROLS:
            owned[owner].append(element)
    return owned


def labels_of(tree: Element) -> dict[str, Element]:
    return {label.get("for", ""): label for label in tree.iter("label") if label.get("for")}


def read_form(page: Page, element: Element, controls: list[Element], labels: dict[str, Element]) -> Form:
    """The form, not yet classified."""
    accepted = map(sending_encoding, element.get("accept-charset", "").replace(",", " ").split())
    form = Form(
        action_of(page, element.get("action")),
        _method(element.get("method")),
        _enctype(element.get("enctype")),
        next(filter(None, accepted), None) or sending_encoding(page.encoding) or "utf-8",
        [_control(page, control, labels) for control in controls],
    )
    last_checked = {c.name: c for c in form.controls if c.kind == "radio" and c.checked}
    for control in form.controls:
        if control.kind == "radio":
            control.checked = last_checked.get(control.name) is control
    return form


def action_of(page: Page, written: str | None) -> str | None:
    """An empty action is the page's own URL, whatever <base> says."""
    url = page.absolute(written) if written and written.strip() else page.url and page.absolute(page.url)
    return take_credentials(url)[0] if url else None


def _method(written: str | None) -> str:
    return "POST" if (written or "").strip().lower() == "post" else "GET"


def _enctype(written: str | None) -> str:
    written = (written or "").strip().lower()
    return written if written in (MULTIPART, PLAIN) else URLENCODED


def _control(page: Page, element: Element, labels: dict[str, Element]) -> Control:
    tag, kind = element.tag, element.get("type", "").strip().lower()
    if tag == "input":
        kind = kind if kind in _KINDS else "text"
    else:
        kind = (kind if kind in ("reset", "button") else "submit") if tag == "button" else str(tag)
    control = Control(
        kind,
        element.get("name", ""),
        element.get("value", "on" if kind in ("checkbox", "radio") else ""),
        checked=element.get("checked") is not None,
        disabled=element.get("disabled") is not None or _in_disabled_fieldset(element),
    )
    if kind == "hidden":
        return control
    control.hint = " ".join(value[-100:] for name in _HINTS if (value := element.get(name)))
    control.label = " ".join(filter(None, _label_parts(element, kind, labels)))[:200]
    control.unseen = element.get("hidden") is not None or bool(_UNSEEN.search(element.get("style", "")))
    if kind == "textarea":
        control.value = (element.text or "").replace("\r\n", "\n").removeprefix("\n")
    elif kind == "select":
        _read_options(element, control)
    elif kind == "file":
        control.value = ""
    elif kind in SUBMITS:
        if tag == "input" and element.get("value") is None:
            control.value = "Submit"
        if (written := element.get("formaction")) is not None:
            control.overrides["action"] = action_of(page, written) or ""
        for name, read in (("method", _method), ("enctype", _enctype)):
            if element.get(f"form{name}") is not None:
                control.overrides[name] = read(element.get(f"form{name}"))
    return control


def _in_disabled_fieldset(element: Element) -> bool:
    return any(box.get("disabled") is not None for box in islice(element.iterancestors("fieldset"), 5))


def _read_options(element: Element, control: Control) -> None:
    chosen: list[str | None] = []
    for option in islice(element.iter("option"), MOST_CONTROLS):
        text = " ".join("".join(map(str, option.itertext())).split())
        value, group = option.get("value", text), option.getparent()
        is_off = option.get("disabled") is not None or (
            group is not None and group.tag == "optgroup" and group.get("disabled") is not None
        )
        if not is_off:
            control.options.append([value, text[:100]])
        if option.get("selected") is not None:
            chosen.append(None if is_off else value)
    if element.get("multiple") is None:
        is_menu = element.get("size", "1").strip() in ("", "0", "1")
        chosen = chosen[-1:] or [value for value, _ in control.options[:is_menu]]
    control.selected = [value for value in chosen if value is not None]


def _label_parts(element: Element, kind: str, labels: dict[str, Element]) -> Iterator[str | None]:
    yield from (element.get(name) for name in _LABELS)
    if kind in ("submit", "image", "button", "reset"):
        yield text_of(element, 200, " ") or element.get("value")
        yield from (icon.get("alt") or icon.get("class") for icon in islice(element.iterdescendants(), 2))
        return
    label = labels.get(element.get("id", ""))
    if label is None:
        label = next((up for up in islice(element.iterancestors(), 3) if up.tag == "label"), None)
    if label is not None:
        yield text_of(label, 200, " ")
    else:
        yield (element.tail or "").strip() if kind in ("checkbox", "radio") else _text_before(element)


def _text_before(element: Element) -> str:
    """The words in front of a control that has no <label>: in its cell, or in the cell before."""
    for node in (element, *islice(element.iterancestors(), 2)):
        if node.tag == "form":
            break
        for before in islice(node.itersiblings(preceding=True), 3):
            if text := (before.tail or "").strip():
                return text[-60:]
            if before.get("type") != "hidden" and next(before.iter(*CONTROL_TAGS), None) is not None:
                return ""
            if before.tag not in UNSEEN and (text := text_of(before, 400, " ")):
                return text[-60:]
        parent = node.getparent()
        if parent is not None and (text := (parent.text or "").strip()):
            return text[-60:]
    return ""
