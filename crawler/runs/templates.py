"""A crawl's templates in the store, where every worker finds them. They may be there before its first run."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from crawler.model.records import now
from crawler.model.urls import digest, url_key
from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import CRAWLS, TEMPLATES

if TYPE_CHECKING:
    from crawler.templates import TemplateSet
    from crawler.templates.recipe import Recipe

LEARNT = "browser"
"""The `source` of a template that holds a learnt recipe."""
_STALE = timedelta(days=7)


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


def _recipe_name(url: str) -> str:
    return f"list-{digest(url_key(url))[:10]}"


def write_recipe(store: Store, crawl: str, url: str, recipe: "Recipe | None") -> None:
    """Keeps what the browser has learnt of the list at `url`; None forgets it. A user's correction stays."""
    from crawler.templates import Template

    name = _recipe_name(url)
    key = digest(crawl, name)
    if store.get(TEMPLATES, [key]).get(key, {}).get("source", LEARNT) == LEARNT:
        pattern = "^" + re.sub(r"[.?*+()\[\]{}|^$\\]", r"\\\g<0>", url) + "$"
        write_templates(
            store, crawl, {name: Template(name, pattern, recipe=recipe).to_toml() if recipe else None}, LEARNT
        )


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
        rows = template_rows(store, crawl)
        self._learnt = {name: row for name, row in rows.items() if row["source"] == LEARNT}
        if written := {name: row["toml"] for name, row in rows.items() if name not in self._learnt}:
            from crawler import templates

            # A learnt recipe that a user has saved is the user's.
            self._set = templates.TemplateSet(
                replace(one, recipe=replace(one.recipe, learnt=False)) if one.recipe else one
                for one in templates.TemplateSet.from_toml(written)
            )
            self.rules = {template.name: template.to_toml() for template in self._set}

    def for_url(self, url: str) -> str | None:
        """The TOML of the template that this page is read with, and with it the recipe that was learnt for the page."""
        template = self._set.match(url) if self._set else None
        row = self._learnt.get(_recipe_name(url)) if self._learnt else None
        if row is None or (template and template.recipe):
            return self.rules[template.name] if template else None
        from crawler.templates import Template

        learnt = Template.from_toml(row["toml"])
        assert learnt.recipe
        # A menu changes, and a list of one page grows, without anything ceasing to fit.
        may_age = learnt.recipe.links or not (learnt.recipe.next or learnt.recipe.next_page)
        if may_age and datetime.now(UTC) - datetime.fromisoformat(row["saved_at"]) > _STALE:
            return self.rules[template.name] if template else None
        return (replace(template, recipe=learnt.recipe) if template else learnt).to_toml()

    def reads_data(self, url: str) -> bool:
        """Whether a template wants this URL's response even if it is JSON or XML."""
        template = self._set.match(url) if self._set else None
        return bool(template and template.reads_data)
