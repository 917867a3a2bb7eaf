"""Templates from TOML. Every error names the template and the field."""

import re
from collections.abc import Mapping
from typing import Any

from crawler.config.saved_text import decode, parse_toml
from crawler.errors import BadInputError
from crawler.model.sites import site_name
from crawler.templates.fields import Field
from crawler.templates.recipe_loading import recipe_of
from crawler.templates.rule_loading import (
    element_selectors,
    fields_of,
    option,
    selectors_of,
    table_of,
    within,
)
from crawler.templates.selectors import Selector
from crawler.templates.template import RULES, Template

VERSION = 1
LONGEST_TEXT = 2**20

_HEAD_KEYS = ("version", "name", "url", "site")
_TEMPLATE_KEYS = (*_HEAD_KEYS, "fields", "records", "list", *RULES)
_GLOB = re.compile(r"^\*|/\*[/.\w*]")


def load(text: str | bytes, name: str = "template") -> list[Template]:
    """The templates of one file: a single one at its top level, or several as `[[templates]]` blocks."""
    if len(text) > LONGEST_TEXT:
        raise BadInputError(f"{name}: a template file may hold at most {LONGEST_TEXT // 2**20} MiB")
    with within(name):
        data = parse_toml(decode(text) if isinstance(text, bytes) else text, may_quote=True)
    if len(data) != 1 or next(iter(data)).lower() not in ("template", "templates"):
        return [from_table(data, name)]
    return from_blocks(next(iter(data.values())), name)


def is_config(text: str) -> bool:
    """Whether it has templates, or sites that may have some, beside a crawl's options."""
    try:
        keys = (
            {key.lower() for key in parse_toml(text, may_quote=True)} if len(text) <= LONGEST_TEXT else set()
        )
    except BadInputError:
        return False
    return "sites" in keys or (len(keys) > 1 and not keys.isdisjoint(("template", "templates")))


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
    with within(f"template {table.get('name', name) if isinstance(table, Mapping) else name}"):
        table = table_of(table, _TEMPLATE_KEYS)
        if table.get("version", VERSION) != VERSION:
            raise BadInputError(
                f"it has version {table['version']!r}, and this release reads version {VERSION}"
            )
        if table.keys() <= set(_HEAD_KEYS):
            raise BadInputError(
                "it has no rule; give it [fields], [records], [list], title, body, furniture or next_page"
            )
        rules: dict[str, Any] = {}
        for rule in RULES:
            with within(rule):
                read = element_selectors if rule in ("body", "furniture") else selectors_of
                rules[rule] = read(table.get(rule, []))
        with within("records"):
            rules["records"], rules["record_fields"], rules["record_link"] = _records(
                table.get("records", [])
            )
        with within("list"):
            rules["recipe"] = recipe_of(table["list"]) if "list" in table else None
        if site := option(table, "site", str):
            rules["site"] = site_name(site)
        name = option(table, "name", str) or name
        return Template(
            name, _pattern(option(table, "url", str) or ""), fields_of(table.get("fields", {})), **rules
        )


def _pattern(url: str) -> str:
    with within("url"):
        if _GLOB.search(url):
            raise BadInputError(f"{url!r} is read as a regular expression; write .* for *")
        Selector(regex=url).check()
    return url.strip()


def _records(value: Any) -> tuple[tuple[Selector, ...], dict[str, Field], str | None]:
    if not isinstance(value, Mapping):
        return element_selectors(value), {}, None
    table = table_of(value, ("css", "xpath", "json", "fallback", "fields", "link"))
    first = {key: table[key] for key in ("css", "xpath", "json") if key in table}
    if not first:
        raise BadInputError("give css or xpath, or json, to select each record")
    selectors = element_selectors(first) + element_selectors(table.get("fallback", []))
    fields = fields_of(table.get("fields", {}))
    for name, field in fields.items():
        if any((selector.xpath or "").lstrip("( ").startswith("/") for selector in field.selectors):
            raise BadInputError(f"field {name!r}: this XPath searches the whole page; begin it with a dot")
    return selectors, fields, option(table, "link", str)
