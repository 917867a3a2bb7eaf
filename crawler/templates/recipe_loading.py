"""A recipe from its table of TOML."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote_plus

from crawler.errors import BadInputError
from crawler.templates.recipe import Count, Cursor, Detail, Recipe
from crawler.templates.requests import NAME, Request, built_in
from crawler.templates.rule_loading import (
    SELECTOR_KEYS,
    element_selectors,
    fields_of,
    option,
    selectors_of,
    table_of,
    within,
)

REQUEST_KEYS = ("url", "method", "headers", "form", "json")
ROW_KEYS = ("rows", "fields", "link", "next", "next_page", "detail")
_DETAIL_RULES = ("title", "published", "author", "body")


def recipe_of(value: Any, known: Collection[str] = (), is_checked: bool = False) -> Recipe:
    """`known` are the names that a generator's parameters fill. One that `is_checked` may have any."""
    table = table_of(value, (*REQUEST_KEYS, *ROW_KEYS, "tokens", "links", "render", "learnt"))
    rules: dict[str, Any] = {}
    readers = {"rows": element_selectors, "next_page": selectors_of, "fields": fields_of, "tokens": fields_of}
    for key, read in (readers | {"next": _next, "detail": _detail, "links": _links}).items():
        if key in table:
            with within(key):
                rules[key] = read(table[key])
    request = request_of(table) if not table.keys().isdisjoint(REQUEST_KEYS) else None
    rules |= {key: bool(option(table, key, bool)) for key in ("render", "learnt")}
    recipe = Recipe(request, link=option(table, "link", str), **rules)
    if not recipe.rows and (request is None or recipe.link or recipe.fields or recipe.detail):
        raise BadInputError("give rows, such as rows = { json = 'data.items' } or rows = 'ul.news li'")
    names = request.names if request else set()
    if not is_checked and (unused := recipe.next.keys() - names):
        raise BadInputError(f"next has {min(unused)!r}, and the request has no {{{min(unused)}}}")
    if not is_checked and (
        missing := {n for n in names - {*recipe.next, *recipe.tokens, *known} if built_in(n) is None}
    ):
        raise BadInputError(f"the request has {{{min(missing)}}}, and neither next nor tokens has that name")
    return recipe


def request_of(table: Mapping[str, Any]) -> Request:
    if not (url := (option(table, "url", str) or "").strip()):
        raise BadInputError("give the request's url")
    if re.match(r"(?!https?:)[a-z]+:|(?:https?:)?//[^/]*[{@]", url, re.IGNORECASE):
        raise BadInputError("the url is an http(s) URL or a path, with a fixed host and no password")
    if "form" in table and "json" in table:
        raise BadInputError("give form or json, not both")
    has_body = "form" in table or "json" in table
    method = (option(table, "method", str) or ("POST" if has_body else "GET")).strip().upper()
    if method != "POST" and (has_body or method != "GET"):
        raise BadInputError(f"the method is POST{'' if has_body else ' or GET'}, not {method!r}")
    return Request(
        url,
        method,
        headers_of(table.get("headers", {})),
        _form(table.get("form")),
        json_of(table.get("json")),
    )


def headers_of(value: Any) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise BadInputError("headers is a table of names and values")
    for name, text in value.items():
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or re.search(r"[^ -~]", str(text)):
            raise BadInputError(f"the header {name!r} has a character that no header may hold")
    return {name: str(text) for name, text in value.items()}


def json_of(value: Any) -> str | None:
    """TOML has no null, so a body may also be given as the text of its JSON."""
    try:
        data = json.loads(value) if isinstance(value, str) else value
        return None if value is None else json.dumps(data, ensure_ascii=False, default=str)
    except (ValueError, RecursionError) as error:
        raise BadInputError(
            f'json is a table, or JSON with each name in quotes, as "{{page}}": {error}'
        ) from None


def _form(value: Any) -> str | None:
    if not isinstance(value, Mapping):
        if isinstance(value, str | None):
            return value
        raise BadInputError("form is a table of names and values")

    def escaped(text: Any) -> str:
        parts = NAME.split(str(text).lower() if isinstance(text, bool) else str(text))
        return "".join(f"{{{part}}}" if n % 2 else quote_plus(part) for n, part in enumerate(parts))

    return "&".join(f"{quote_plus(name)}={escaped(text)}" for name, text in value.items())


def _next(value: Any) -> dict[str, Count | Cursor]:
    if not isinstance(value, Mapping):
        raise BadInputError("expected a table, such as page = { from = 1 } or cursor = { json = 'next' }")
    rules: dict[str, Count | Cursor] = {}
    for name, given in value.items():
        with within(name):
            table = table_of(given, (*SELECTOR_KEYS, "from", "step", "format"))
            first, step, form = table.get("from"), table.get("step", 1), option(table, "format", str)
            if where := {key: table[key] for key in SELECTOR_KEYS if key in table}:
                rules[name] = Cursor(
                    selectors_of(where)[0], first if isinstance(first, int | None) else str(first)
                )
            elif not all(re.fullmatch(r"-?\d{1,18}", str(number)) for number in (first, step)) or not int(
                step
            ):
                raise BadInputError("give from, and a step other than 0, as whole numbers")
            elif form and not re.fullmatch(r"[^%]*%(?:0\d\d?)?d[^%]*", form):
                raise BadInputError(f"the format {form!r} is not one such as %d or %04d")
            else:
                rules[name] = Count(int(str(first)), int(step), form)
    return rules


def _detail(value: Any) -> Detail:
    table = table_of(value, (*REQUEST_KEYS, *_DETAIL_RULES))
    if "body" not in table:
        raise BadInputError("give the body, such as body = { json = 'content' }")
    return Detail(request_of(table), **{rule: selectors_of(table.get(rule, [])) for rule in _DETAIL_RULES})


def _links(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(link, str) for link in value):
        raise BadInputError("expected a list of URLs")
    return tuple(value)
