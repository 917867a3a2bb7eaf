"""What the commands and the web console do with a crawl's templates. Every result is plain JSON data."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from crawler.archive.snapshots import load_downloads
from crawler.config.options import crawl_name
from crawler.errors import BadInputError, PageError
from crawler.extraction import extract_structured, kind_of
from crawler.html.page import Page
from crawler.model.urls import digest, resolve
from crawler.recipes.pages import list_on
from crawler.runs.backends import Backends
from crawler.runs.control import existing_run
from crawler.runs.keys import Keys
from crawler.runs.templates import template_rows, write_templates
from crawler.store.base import Row, Store
from crawler.store.schema import PAGES, PARTS, VISITS
from crawler.templates import Template, TemplateSet, induce
from crawler.templates.loading import load
from crawler.util.redact import one_line, without_secrets

MOST_TEMPLATES = 1000
_SOURCE_FIELDS = ["url", "change", "content_type", "encoding", "_snapshot", "_header"]
_SHOWN = ("url", "title", "fields", "records", "next_page", "text", "warnings")


def list_templates(backends: Backends, crawl: str) -> list[dict[str, Any]]:
    """In the order in which they are tried: `name`, `url`, `site`, `fields`, `record_fields`, `toml`, `saved_at`,
    and `source`, which is `saved`, `config`, `induced` or `browser`."""
    rows = template_rows(backends.store, crawl_name(crawl)) if backends.store_exists else {}
    return [
        _described(template) | {key: rows[template.name][key] for key in ("toml", "source", "saved_at")}
        for template in TemplateSet.from_toml({name: row["toml"] for name, row in rows.items()})
    ]


def get_template(backends: Backends, crawl: str, name: str) -> dict[str, Any]:
    templates = {template["name"]: template for template in list_templates(backends, crawl)}
    if name not in templates:
        others = f"; it has: {', '.join(sorted(templates)[:10])}" if templates else ""
        raise BadInputError(one_line(f"the crawl '{crawl}' has no template '{name}'{others}", 500))
    return templates[name]


def save_templates(
    backends: Backends, crawl: str, toml: str, name: str = "template", source: str = "saved"
) -> list[dict[str, Any]]:
    """Stores the templates of one text, in place of any with their names. `name` is for one that gives none.

    A single template is kept as it was typed, comments included. Live workers have it within a second.
    """
    crawl, templates = crawl_name(crawl), list(TemplateSet(load(toml, name)))
    texts = {template.name: template.to_toml() for template in templates}
    if len(templates) == 1:
        texts[templates[0].name] = _as_typed(toml.removeprefix("\ufeff"), templates[0])
    if len(texts.keys() | template_rows(backends.store, crawl).keys()) > MOST_TEMPLATES:
        raise BadInputError(f"a crawl holds at most {MOST_TEMPLATES} templates")
    write_templates(backends.store, crawl, texts, source)
    return [_described(template) | {"toml": texts[template.name]} for template in templates]


def _as_typed(toml: str, template: Template) -> str:
    for text in (toml, f"name = {json.dumps(template.name, ensure_ascii=False)}\n{toml}"):
        try:
            if load(text, f"not {template.name}") == [template]:
                return text
        except BadInputError:
            break
    return template.to_toml()


def remove_template(backends: Backends, crawl: str, name: str) -> None:
    get_template(backends, crawl, name)
    write_templates(backends.store, crawl_name(crawl), {name: None}, "saved")


def learn_template(
    backends: Backends,
    crawl: str,
    examples: Iterable[tuple[str, Mapping[str, str | Sequence[str]]]],
    name: str = "learnt",
    url: str | None = None,
) -> dict[str, Any]:
    """From stored pages, each given by its URL or id, and the values wanted from them. It is not saved."""
    pages = [(stored_page(backends, crawl, page), values) for page, values in examples]
    template = Template.learn(pages, name=name, url=url)
    return _described(template) | {"toml": template.to_toml(), "warnings": list(template.warnings)}


def apply_template(
    backends: Backends, crawl: str, toml: str, pages: Sequence[str] | None = None, limit: int = 10
) -> list[dict[str, Any]]:
    """What a template takes from the stored `pages` (URLs or ids), else from the first `limit` that it matches.

    Nothing is changed. Each result is that of `try_on`.
    """
    templates = TemplateSet(load(toml))
    if pages is not None:
        return [try_on(templates, stored_page(backends, crawl, page)) for page in pages]
    existing_run(backends, crawl)
    return [try_on(templates, page) for page in islice(_html_pages(backends.store, crawl, templates), limit)]


def try_on(templates: TemplateSet, page: Page) -> dict[str, Any]:
    """The fields of the page's record that a template bears on, with `template`, and `missing`: the rules that
    found nothing. A single template is applied whatever the page's URL."""
    template, warnings = templates.match(page.url or ""), []
    if template is None:
        if len(templates) != 1:
            raise BadInputError(
                f"none of the {len(templates)} templates matches {page.url or 'a page with no URL'}"
            )
        (template,) = templates
        if page.url:
            warnings.append(
                f"a crawl would not use the template here: its url or site does not match {page.url}"
            )
    if kind_of(page) != "html" and not template.reads_data:
        raise PageError(
            f"{page.url or 'the page'} is not HTML, and the template has no json rule to read it by"
        )
    document, found = extract_structured(page, template=template.to_toml())
    document.warnings += warnings
    # A recipe shows its rows on a saved answer, and its first request on the list's own page.
    step = list_on(page, document, found.recipe, is_drawn=False).next if found.recipe else None
    shown = {name: getattr(document, name) for name in _SHOWN}
    if step and kind_of(page) == "html":
        shown["request"] = {"url": step.url} | {
            k: v for k, v in step.request.items() if k not in ("query", "key")
        }
    return {"template": template.name, "missing": found.filled[2] if found.filled else []} | shown


def induce_templates(backends: Backends, crawl: str, *, save: bool = False) -> list[dict[str, Any]]:
    """The groups of stored pages, largest first: `name`, `url`, `pages`, `examples`, `saved`, and `toml`, or None
    with a `reason`. Saving replaces earlier induced templates, but none that a user wrote or edited."""
    existing_run(backends, crawl)
    stored = template_rows(backends.store, crawl)
    groups = [
        {"name": group.name, "url": group.url, "pages": group.pages, "examples": list(group.examples)}
        | {"toml": group.template and group.template.to_toml(), "reason": group.reason}
        | {
            "saved": bool(save and group.template)
            and stored.get(group.name, {}).get("source") in (None, "induced")
        }
        for group in induce(_html_pages(backends.store, crawl))
    ]
    if texts := {str(group["name"]): str(group["toml"]) for group in groups if group["saved"]}:
        write_templates(backends.store, crawl, texts, "induced")
    return groups


def stored_page(backends: Backends, crawl: str, page: str) -> Page:
    """The snapshot of a record, or of an article's later part, by its URL or id."""
    existing_run(backends, crawl)
    store, url = backends.store, resolve(page)
    key = Keys.load(store, crawl).id_of(url) if url else page
    series = store.get(VISITS, [key], ["series"]).get(key, {}).get("series")
    table, row_id = (PARTS, digest(series, key)) if series else (PAGES, key)
    rows = [
        row
        for row in store.get(table, [row_id], [*_SOURCE_FIELDS, "crawl"]).values()
        if row["crawl"] == crawl
    ]
    for found in _pages_of(store, rows):
        return found
    raise BadInputError(f"the crawl '{crawl}' has no snapshot of {one_line(without_secrets(page), 200)}")


def _html_pages(store: Store, crawl: str, templates: TemplateSet | None = None) -> Iterator[Page]:
    for rows in store.batches(PAGES, {"crawl": crawl}, 20, _SOURCE_FIELDS):
        wanted = [
            row
            for row in rows
            if row["change"] != "gone"
            and "html" in (row["content_type"] or "")
            and (templates is None or templates.match(row["url"]))
        ]
        yield from _pages_of(store, wanted)


def _pages_of(store: Store, rows: Sequence[Row]) -> Iterator[Page]:
    downloads = load_downloads(store, rows)
    for row in rows:
        if download := downloads.get(row["_id"]):
            yield Page(download.body, download.url, download.media_type, row["encoding"])


def _described(template: Template) -> dict[str, Any]:
    return {
        "name": template.name,
        "url": template.url,
        "site": template.site or None,
        "fields": list(template.fields),
        "record_fields": list(template.record_fields),
    }
