"""The TOML config file."""

from pathlib import Path
from typing import Any

from crawler.config.options import SiteOptions, option_name
from crawler.config.saved_text import parse_toml
from crawler.errors import BadInputError
from crawler.inputs.files import read_text

_SITE_KEYS = (*SiteOptions.model_fields, "templates", "template", "generators")


def read_config(path: Path) -> dict[str, Any]:
    """The file's keys under the options' own names, not yet validated."""
    text = read_text(path, "config file")
    try:
        table = parse_toml(text, may_quote=False)
    except BadInputError as error:
        raise BadInputError(f"the config file {path} is {error}") from None
    values = _named(table, path)
    if isinstance(values.get("sites"), dict):
        values["sites"] = _sites(values["sites"], path)
    return values


def _named(table: dict[str, Any], path: Path) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for key, value in table.items():
        if option_name(key) in named:
            raise BadInputError(f"the config file {path} sets '{option_name(key)}' twice")
        named[option_name(key)] = value
    return named


def _sites(tables: dict[str, Any], path: Path, prefix: str = "") -> dict[str, Any]:
    """Joins `[sites.example.org]`, which TOML reads as nested tables, back into a host."""
    sites: dict[str, Any] = {}
    for label, table in tables.items():
        if not isinstance(table, dict):
            raise BadInputError(
                f"in {path}, '{label}' must stand under a table such as [sites.\"example.org\"]"
            )
        inner = {
            key: value
            for key, value in table.items()
            if isinstance(value, dict) and option_name(key) not in _SITE_KEYS and _is_site(value)
        }
        if own := {key: value for key, value in table.items() if key not in inner}:
            sites[prefix + label] = _named(own, path)
        sites |= _sites(inner, path, f"{prefix}{label}.")
    return sites


def _is_site(table: dict[str, Any]) -> bool:
    return any(option_name(key) in _SITE_KEYS or isinstance(table[key], dict) for key in table)
