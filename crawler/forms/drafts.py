"""Writes a form as a query generator, for its user to edit."""

import re
from collections.abc import Sequence

import tomlkit

from crawler.errors import BadInputError
from crawler.forms.search_form import (
    choices,
    has_tokens,
    is_token,
    query_field,
    refusal,
    search_button,
    widest,
)
from crawler.html.forms.form import Control, Form


def draft(form: Form, form_page: str, keywords: Sequence[str]) -> str:
    if reason := refusal(form, named=True):
        raise BadInputError(f"that form makes no generator: {reason}")
    button, field, options = search_button(form), query_field(form), choices(form)
    own = button.overrides if isinstance(button, Control) else {}
    method, action = own.get("method", form.method), own.get("action", form.action or "")
    action = action if method == "POST" else action.partition("?")[0]
    generator = tomlkit.table()
    generator.update(url=action.replace("{", "%7B").replace("}", "%7D"), method=method)
    generator["encoding"] = {"gb18030": "gbk"}.get(form.encoding, form.encoding)
    left_out = {control.name for control in form.controls if is_token(control)}
    if has_tokens(form):
        generator["form_page"] = form_page
        left_out = {control.name for control in form.controls if control.kind in _OF_THE_PAGE}
    params = tomlkit.table()
    for name, value in form.pairs(widest(form), button):
        if field and name == field.name:
            params[name] = list(keywords) or ["word"]
        elif name not in left_out:
            params[name] = item = tomlkit.item(value)
            if name in options:
                item.comment(f"or {tomlkit.item(options[name][:50]).as_string()}")
    generator["params"] = params
    tables = tomlkit.aot()
    tables.append(generator)
    # TOML allows these control characters as they are, but a terminal would obey them.
    return re.sub(r"[\x80-\x9f]", lambda c: f"\\u{ord(c[0]):04x}", tomlkit.dumps({"generators": tables}))


_OF_THE_PAGE = ("hidden", "submit", "image")
