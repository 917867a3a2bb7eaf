"""Selectors and fields from TOML."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from crawler.errors import BadInputError
from crawler.templates.fields import Field
from crawler.templates.selectors import Selector
from crawler.templates.values import TYPES

SELECTOR_KEYS = ("css", "xpath", "label", "json", "regex")
_FIELD_KEYS = (*SELECTOR_KEYS, "fallback", "type", "list", "combine", "separator", "format", "decimal")
_ENDS_IN_TEXT = re.compile(r"(?:::text|::attr\([^)]*\)|/text\(\)|/@[\w-]+)\s*$")


@contextmanager
def within(place: str) -> Iterator[None]:
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{place}: {error}") from None


def table_of(value: Any, known: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise BadInputError(f"expected a table, not {value!r:.60}")
    table = {}
    for key, entry in value.items():
        word = re.sub("[- ]", "_", key.strip().lower())
        if word not in known:
            close = get_close_matches(word, known, 1)
            advice = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
            raise BadInputError(f"unknown key {key!r}; {advice}")
        if word in table:
            raise BadInputError(f"{word} is given twice")
        table[word] = entry
    return table


def option(table: Mapping[str, Any], key: str, kind: type) -> Any:
    if key in table and not isinstance(table[key], kind):
        wanted = "true or false" if kind is bool else "text in quotes"
        raise BadInputError(f"{key} must be {wanted}, not {table[key]!r:.60}")
    return table.get(key)


def selectors_of(value: Any) -> tuple[Selector, ...]:
    found: list[Selector] = []
    for entry in value if isinstance(value, list) else [value]:
        if isinstance(entry, str):
            found.append(Selector.of(_filled(entry)))
        else:
            found += _spelt_out(table_of(entry, SELECTOR_KEYS))
    for selector in found:
        selector.check()
    return tuple(found)


def _spelt_out(table: dict[str, Any]) -> list[Selector]:
    regex = option(table, "regex", str)
    kinds = [kind for kind in ("css", "xpath", "label") if kind in table]
    if len(kinds) > 1:
        raise BadInputError(f"give {kinds[0]} or {kinds[1]}, and put the other under fallback")
    path = _filled(table["json"]) if "json" in table else None
    if path and "label" in kinds:
        raise BadInputError("give label or json, and put the other under fallback")
    if not kinds:
        return [Selector(regex=regex if path else _filled(regex), json=path)]
    texts = table[kinds[0]] if isinstance(table[kinds[0]], list) else [table[kinds[0]]]
    return [Selector(**{kinds[0]: _filled(text)}, regex=regex, json=path) for text in texts]


def _filled(text: Any) -> str:
    if not isinstance(text, str) or not text.strip():
        raise BadInputError("expected a selector in quotes: css, xpath, label or regex")
    return text


def element_selectors(value: Any) -> tuple[Selector, ...]:
    selectors = selectors_of(value)
    for selector in selectors:
        is_text = not selector.json and _ENDS_IN_TEXT.search(selector.css or selector.xpath or "")
        if selector.label or selector.regex or is_text:
            raise BadInputError(
                "this rule takes elements: give CSS or XPath that selects no text or attribute"
            )
    return selectors


def fields_of(table: Any) -> dict[str, Field]:
    if not isinstance(table, Mapping):
        raise BadInputError("fields must be a table: [fields], then name = 'selector' on each line")
    fields = {}
    for name, value in table.items():
        with within(f"field {name!r}"):
            fields[name] = _field(value) if isinstance(value, Mapping) else Field(selectors_of(value))
    return fields


def _field(value: Mapping[str, Any]) -> Field:
    table = table_of(value, _FIELD_KEYS)
    kind = (option(table, "type", str) or "text").strip().lower().replace("-", "")
    if kind not in (*TYPES, "list"):
        raise BadInputError(f"unknown type {table['type']!r}; the types are {', '.join(TYPES)}, list")
    first = {key: table[key] for key in SELECTOR_KEYS if key in table}
    selectors = (selectors_of(first) if first else ()) + selectors_of(table.get("fallback", []))
    if not selectors and kind not in ("phone", "email"):
        raise BadInputError("give css, xpath, label or regex, or json")
    if table.get("decimal", ".") not in (".", ","):
        raise BadInputError("decimal must be '.' or ','")
    if date_format := option(table, "format", str):
        _check_format(date_format, kind)
    return Field(
        selectors or (Selector(),),
        type="text" if kind == "list" else kind,
        many=bool(option(table, "list", bool)) or kind == "list",
        combine=bool(option(table, "combine", bool)),
        separator=option(table, "separator", str),
        format=date_format,
        decimal=table.get("decimal"),
    )


def _check_format(date_format: str, kind: str) -> None:
    try:
        datetime.strptime(datetime.fromisoformat("2001-02-03T04:05Z").strftime(date_format), date_format)
    except (ValueError, re.error):
        date_format = ""
    if kind != "date" or not re.search("%[Yy]", date_format):
        raise BadInputError("format is for type = 'date', and is written with a year, like '%d/%m/%Y'")
