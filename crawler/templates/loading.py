"""Templates from TOML. Every error names the template and the field."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from crawler.config.saved_text import decode, parse_toml
from crawler.errors import BadInputError
from crawler.model.sites import site_name
from crawler.templates.fields import Field
from crawler.templates.selectors import Selector
from crawler.templates.template import Template
from crawler.templates.values import TYPES

VERSION = 1
LONGEST_TEXT = 2**20

_HEAD_KEYS = ("version", "name", "url", "site")
_TEMPLATE_KEYS = (*_HEAD_KEYS, "fields", "records", "title", "body", "furniture", "next_page")
_SELECTOR_KEYS = ("css", "xpath", "label", "regex")
_FIELD_KEYS = (*_SELECTOR_KEYS, "fallback", "type", "list", "combine", "separator", "format", "decimal")
_GLOB = re.compile(r"^\*|/\*[/.\w*]")
_ENDS_IN_TEXT = re.compile(r"(?:::text|::attr\([^)]*\)|/text\(\)|/@[\w-]+)\s*$")


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{place}: {error}") from None


def load(text: str | bytes, name: str = "template") -> list[Template]:
    """The templates of one file: a single one at its top level, or several as `[[templates]]` blocks."""
    if len(text) > LONGEST_TEXT:
        raise BadInputError(f"{name}: a template file may hold at most {LONGEST_TEXT // 2**20} MiB")
    with _within(name):
        data = parse_toml(decode(text) if isinstance(text, bytes) else text, may_quote=True)
    if len(data) != 1 or next(iter(data)).lower() not in ("template", "templates"):
        return [from_table(data, name)]
    return from_blocks(next(iter(data.values())), name)


def from_blocks(blocks: Any, name: str) -> list[Template]:
    """From what stands under the key `templates`: a list of tables, tables by name, or one table."""
    if isinstance(blocks, list):
        return [
            from_table(block, f"{name}-{n}" if len(blocks) > 1 else name) for n, block in enumerate(blocks, 1)
        ]
    if isinstance(blocks, dict) and blocks.keys().isdisjoint(_TEMPLATE_KEYS):
        return [from_table(block, key) for key, block in blocks.items()]
    return [from_table(blocks, name)]


def from_table(table: Any, name: str = "template") -> Template:
    """A template from TOML that is already parsed, such as a block of a config file."""
    with _within(f"template {table.get('name', name) if isinstance(table, Mapping) else name}"):
        table = _table(table, _TEMPLATE_KEYS)
        if table.get("version", VERSION) != VERSION:
            raise BadInputError(
                f"it has version {table['version']!r}, and this release reads version {VERSION}"
            )
        if table.keys() <= set(_HEAD_KEYS):
            raise BadInputError(
                "it has no rule; give it [fields], [records], title, body, furniture or next_page"
            )
        rules: dict[str, Any] = {}
        for rule in ("title", "next_page", "body", "furniture"):
            with _within(rule):
                read = _element_selectors if rule in ("body", "furniture") else _selectors
                rules[rule] = read(table.get(rule, []))
        with _within("records"):
            rules["records"], rules["record_fields"] = _records(table.get("records", []))
        if site := _option(table, "site", str):
            rules["site"] = site_name(site)
        name = _option(table, "name", str) or name
        return Template(
            name, _pattern(_option(table, "url", str) or ""), _fields(table.get("fields", {})), **rules
        )


def _table(value: Any, known: tuple[str, ...]) -> dict[str, Any]:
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


def _option(table: Mapping[str, Any], key: str, kind: type) -> Any:
    if key in table and not isinstance(table[key], kind):
        wanted = "true or false" if kind is bool else "text in quotes"
        raise BadInputError(f"{key} must be {wanted}, not {table[key]!r:.60}")
    return table.get(key)


def _pattern(url: str) -> str:
    with _within("url"):
        if _GLOB.search(url):
            raise BadInputError(f"{url!r} is read as a regular expression; write .* for *")
        Selector(regex=url).check()
    return url.strip()


def _selectors(value: Any) -> tuple[Selector, ...]:
    found: list[Selector] = []
    for entry in value if isinstance(value, list) else [value]:
        if isinstance(entry, str):
            found.append(Selector.of(_filled(entry)))
        else:
            found += _spelt_out(_table(entry, _SELECTOR_KEYS))
    for selector in found:
        selector.check()
    return tuple(found)


def _spelt_out(table: dict[str, Any]) -> list[Selector]:
    regex = _option(table, "regex", str)
    kinds = [kind for kind in ("css", "xpath", "label") if kind in table]
    if len(kinds) > 1:
        raise BadInputError(f"give {kinds[0]} or {kinds[1]}, and put the other under fallback")
    if not kinds:
        return [Selector(regex=_filled(regex))]
    texts = table[kinds[0]] if isinstance(table[kinds[0]], list) else [table[kinds[0]]]
    return [Selector(**{kinds[0]: _filled(text)}, regex=regex) for text in texts]


def _filled(text: Any) -> str:
    if not isinstance(text, str) or not text.strip():
        raise BadInputError("expected a selector in quotes: css, xpath, label or regex")
    return text


def _element_selectors(value: Any) -> tuple[Selector, ...]:
    selectors = _selectors(value)
    for selector in selectors:
        if selector.label or selector.regex or _ENDS_IN_TEXT.search(selector.css or selector.xpath or ""):
            raise BadInputError(
                "this rule takes elements: give CSS or XPath that selects no text or attribute"
            )
    return selectors


def _records(value: Any) -> tuple[tuple[Selector, ...], dict[str, Field]]:
    if not isinstance(value, Mapping):
        return _element_selectors(value), {}
    table = _table(value, ("css", "xpath", "fallback", "fields"))
    first = {key: table[key] for key in ("css", "xpath") if key in table}
    if not first:
        raise BadInputError("give css or xpath, to select each record")
    selectors = _element_selectors(first) + _element_selectors(table.get("fallback", []))
    fields = _fields(table.get("fields", {}))
    for name, field in fields.items():
        if any((selector.xpath or "").lstrip("( ").startswith("/") for selector in field.selectors):
            raise BadInputError(f"field {name!r}: this XPath searches the whole page; begin it with a dot")
    return selectors, fields


def _fields(table: Any) -> dict[str, Field]:
    if not isinstance(table, Mapping):
        raise BadInputError("fields must be a table: [fields], then name = 'selector' on each line")
    fields = {}
    for name, value in table.items():
        with _within(f"field {name!r}"):
            fields[name] = _field(value) if isinstance(value, Mapping) else Field(_selectors(value))
    return fields


def _field(value: Mapping[str, Any]) -> Field:
    table = _table(value, _FIELD_KEYS)
    kind = (_option(table, "type", str) or "text").strip().lower().replace("-", "")
    if kind not in (*TYPES, "list"):
        raise BadInputError(f"unknown type {table['type']!r}; the types are {', '.join(TYPES)}, list")
    first = {key: table[key] for key in _SELECTOR_KEYS if key in table}
    selectors = (_selectors(first) if first else ()) + _selectors(table.get("fallback", []))
    if not selectors and kind not in ("phone", "email"):
        raise BadInputError("give css, xpath, label or regex")
    if table.get("decimal", ".") not in (".", ","):
        raise BadInputError("decimal must be '.' or ','")
    if date_format := _option(table, "format", str):
        _check_format(date_format, kind)
    return Field(
        selectors or (Selector(),),
        type="text" if kind == "list" else kind,
        many=bool(_option(table, "list", bool)) or kind == "list",
        combine=bool(_option(table, "combine", bool)),
        separator=_option(table, "separator", str),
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
