"""A crawl's templates in the store, where every worker finds them. They may be there before its first run."""

import secrets
from collections.abc import Mapping
from typing import TYPE_CHECKING

from crawler.model.records import now
from crawler.model.urls import digest
from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import CRAWLS, TEMPLATES

if TYPE_CHECKING:
    from crawler.templates import TemplateSet


def template_rows(store: Store, crawl: str) -> dict[str, Row]:
    """By name. A row has `name`, `toml`, `source` and `saved_at`."""
    rows = sorted(store.scan(TEMPLATES, {"crawl": crawl}), key=lambda row: row["name"])
    return {row["name"]: row for row in rows}


def write_templates(store: Store, crawl: str, texts: Mapping[str, str | None], source: str) -> None:
    """Saves each text under its name; None removes that template."""
    common = {"crawl": crawl, "source": source, "saved_at": now()}
    rows = [{"_id": digest(crawl, name), "name": name, "toml": text} | common for name, text in texts.items()]
    store.put(TEMPLATES, [row for row in rows if row["toml"] is not None])
    if removed := [row["_id"] for row in rows if row["toml"] is None]:
        store.delete(TEMPLATES, {"_id": AnyOf(removed)})
    # Live workers read the crawl's row twice a second anyway.
    store.update(CRAWLS, {crawl: {"templates": secrets.token_hex(8)}})


def adopt_config(store: Store, crawl: str, texts: Mapping[str, str] | None) -> None:
    """Stores a config file's templates, and removes those that an earlier one gave. None is no config file."""
    if texts is None:
        return
    stored = template_rows(store, crawl)
    changes: dict[str, str | None] = {name: None for name, row in stored.items() if row["source"] == "config"}
    if changes := changes | dict(texts):
        write_templates(store, crawl, changes, "config")


class CrawlTemplates:
    """The templates as they were stored at one moment."""

    def __init__(self, store: Store, crawl: str) -> None:
        self.rules: dict[str, str] = {}
        """Each template without its comments and layout, which have no bearing on what it reads."""
        self._set: TemplateSet | None = None
        if rows := template_rows(store, crawl):
            from crawler import templates

            self._set = templates.TemplateSet.from_toml({name: row["toml"] for name, row in rows.items()})
            self.rules = {template.name: template.to_toml() for template in self._set}

    def for_url(self, url: str) -> str | None:
        """The TOML of the template that this page is read with."""
        template = self._set.match(url) if self._set else None
        return self.rules[template.name] if template else None
