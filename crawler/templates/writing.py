"""Templates as TOML that a person can read and correct: one line a rule."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import tomlkit

from crawler.templates.fields import Field
from crawler.templates.loading import VERSION
from crawler.templates.recipe import Count, Cursor, Recipe
from crawler.templates.requests import Request
from crawler.templates.selectors import Selector
from crawler.templates.template import RULES, Template

_WIDTH = 100


def write_blocks(templates: Iterable[Template]) -> str:
    """Several in one text, which can also stand in a config file."""
    return "\n".join(f"[[templates]]\n{write(template, 'templates.')}" for template in templates)


def write(template: Template, prefix: str = "") -> str:
    head: dict[str, Any] = {"version": VERSION, "name": template.name, "url": template.url}
    if template.site:
        head["site"] = template.site
    for rule in RULES:
        if selectors := getattr(template, rule):
            head[rule] = _short(selectors)
    sections = [_section(None, head)]
    if template.fields or not template.recipe:
        sections.append(_section(f"{prefix}fields", _fields(template.fields)))
    if template.records:
        link = {"link": template.record_link} if template.record_link else {}
        sections.append(_section(f"{prefix}records", _spelt_out(template.records) | link))
        if template.record_fields:
            sections.append(_section(f"{prefix}records.fields", _fields(template.record_fields)))
    if template.recipe:
        sections.append(write_recipe(template.recipe, prefix))
    return "\n".join(sections)


def write_recipe(recipe: Recipe, prefix: str = "") -> str:
    head = _request(recipe.request) if recipe.request else {}
    head |= {"rows": _short(recipe.rows), "link": recipe.link, "next_page": _short(recipe.next_page)}
    head |= {"links": list(recipe.links), "render": recipe.render, "learnt": recipe.learnt}
    tables = {
        "": {key: value for key, value in head.items() if value},
        ".next": {name: _next(rule) for name, rule in recipe.next.items()},
        ".tokens": _fields(recipe.tokens),
        ".fields": _fields(recipe.fields),
    }
    if detail := recipe.detail:
        rules = {rule: _short(getattr(detail, rule)) for rule in ("title", "published", "author", "body")}
        tables[".detail"] = {key: value for key, value in (_request(detail.request) | rules).items() if value}
    return "\n".join(_section(f"{prefix}list{name}", table) for name, table in tables.items() if table)


def _request(request: Request) -> dict[str, Any]:
    return asdict(request) | {"method": request.method if request.method != "GET" else None}


def _next(rule: Count | Cursor) -> dict[str, Any]:
    if isinstance(rule, Cursor):
        return _keys(rule.selector) | ({} if rule.first is None else {"from": rule.first})
    return {"from": rule.first, "step": rule.step} | ({"format": rule.format} if rule.format else {})


def _section(title: str | None, table: Mapping[str, Any]) -> str:
    lines = [f"[{title}]"] if title else []
    for key, value in table.items():
        text = _value(value)
        if isinstance(value, list) and len(text) > _WIDTH:
            text = "[\n" + "".join(f"    {_value(entry)},\n" for entry in value) + "]"
        lines.append(f"{tomlkit.key(key).as_string()} = {text}")
    return "\n".join(lines) + "\n"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return (
            "{ "
            + ", ".join(f"{tomlkit.key(key).as_string()} = {_value(entry)}" for key, entry in value.items())
            + " }"
        )
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str) and "'" not in value and value.isprintable():
        return f"'{value}'"
    if isinstance(value, str):  # tomlkit writes ESC as \e, which tomllib does not know
        escaped = (c if c.isprintable() and c not in '"\\' else _escape(c) for c in value)
        return f'"{"".join(escaped)}"'
    return str(value).lower()


def _escape(character: str) -> str:
    code = ord(character)
    return f"\\{character}" if character in '"\\' else f"\\u{code:04X}" if code < 2**16 else f"\\U{code:08X}"


def _keys(selector: Selector) -> dict[str, Any]:
    return {key: text for key, text in asdict(selector).items() if text is not None}


def _short(selectors: tuple[Selector, ...]) -> Any:
    texts = [selector.css or selector.xpath or "" for selector in selectors]
    forms = [
        text if Selector.of(text) == selector else _keys(selector)
        for text, selector in zip(texts, selectors, strict=True)
    ]
    return forms[0] if len(forms) == 1 else forms


def _spelt_out(selectors: tuple[Selector, ...]) -> dict[str, Any]:
    return _keys(selectors[0]) | ({"fallback": _short(selectors[1:])} if selectors[1:] else {})


def _fields(fields: Mapping[str, Field]) -> dict[str, Any]:
    return {name: _field(field) for name, field in fields.items()}


def _field(field: Field) -> Any:
    if field == Field(field.selectors) or not field.selectors:
        return _short(field.selectors)
    plain_list = field.many and field.type == "text"
    options = {
        "type": "list" if plain_list else field.type != "text" and field.type,
        "list": field.many and not plain_list,
        "combine": field.combine,
        "separator": field.separator,
        "format": field.format,
        "decimal": field.decimal,
    }
    return _spelt_out(field.selectors) | {key: value for key, value in options.items() if value}
