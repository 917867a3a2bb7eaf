"""The templates of a config file: `[[templates]]` blocks or names of files, for the crawl or under one site."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler.errors import BadInputError
from crawler.inputs.config import read_config
from crawler.inputs.files import read_text
from crawler.model.sites import site_name

if TYPE_CHECKING:
    from crawler.templates import Template


def take_templates(values: dict[str, Any], path: Path) -> dict[str, str]:
    """Removes them from the file's values, and returns each one's TOML by its name."""
    sites = values.get("sites")
    tables = [("", values), *(sites.items() if isinstance(sites, dict) else ())]
    texts: dict[str, str] = {}
    for site, table in tables:
        for key in ("templates", "template"):
            try:
                for template in _templates(table.pop(key), site, path.parent) if key in table else ():
                    if template.name in texts:
                        raise BadInputError(
                            f"two templates are named {template.name!r}; give each its own name"
                        )
                    texts[template.name] = template.to_toml()
            except BadInputError as error:
                raise BadInputError(f"in the config file {path}, {error}") from None
    return texts


def _templates(given: Any, site: str, folder: Path) -> Iterator["Template"]:
    from crawler.templates.loading import from_blocks

    entries = [given] if isinstance(given, str) else given
    if isinstance(entries, list) and all(isinstance(entry, str) for entry in entries):
        files = [folder / os.path.expanduser(entry) for entry in entries]
        found = [template for file in files for template in read_templates(file)]
    else:
        found = from_blocks(given, site or "config")
    return (replace(template, site=site_name(site)) if site else template for template in found)


def read_templates(path: Path) -> list["Template"]:
    """The templates of a file. One with no name is named after the file."""
    from crawler.templates.loading import load

    return load(read_text(path, "template file"), path.stem)


def template_texts(path: Path) -> list[tuple[str, str]]:
    """The TOML in a template file or a config file, each with the name for a template that has none."""
    from crawler.templates.loading import is_config

    if not is_config(text := read_text(path, "template file")):
        return [(text, path.stem)]
    if not (texts := take_templates(read_config(path), path)):
        raise BadInputError(f"the config file {path} holds no template")
    return [(text, name) for name, text in texts.items()]
