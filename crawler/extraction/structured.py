"""A page's structure: a template's values, a list's records, its pager and its place in an article."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from crawler.html.data import linked_data
from crawler.html.page import Page
from crawler.lists import Pager, Part, find_part, records_of
from crawler.lists.script_pagers import written_turns
from crawler.model.document import Document

if TYPE_CHECKING:
    from crawler.templates import Reading, Template
    from crawler.templates.recipe import Recipe

_LISTS = ("navigation", "forum")


@dataclass(slots=True)
class Structure:
    """What a crawl needs beyond the Document."""

    turns: dict[str, int] = field(default_factory=dict)
    """The other pages of this list, thread or article: how many pages ahead each is, or behind."""
    part: Part | None = None
    filled: list[Any] = field(default_factory=list)
    """[the template's name, the rules that found something, those that did not]."""
    recipe: "Recipe | None" = None


@lru_cache(maxsize=256)
def loaded_template(toml: str) -> "Template":
    from crawler.templates import Template

    return Template.from_toml(toml)


def add_structure(
    page: Page, document: Document, read: "tuple[Template, Reading] | None" = None, follows: str | None = None
) -> Structure:
    """A template's rules decide, even where they find nothing; then what a user's parser has filled in."""
    found, pager = Structure(), Pager(page)
    written = {} if pager.next else written_turns(page) or {}
    document.next_page = _absolute(page, document.next_page) or pager.next or next(iter(written), None)
    document.structured = document.structured or linked_data(page)
    has_rows = bool(document.records)
    if read:
        _apply(document, found, *read)
        has_rows = has_rows or bool(read[0].records)
    if document.page_type in _LISTS and not has_rows:
        document.records = [record.to_dict() for record in records_of(page, pager)]

    if document.next_page == pager.next:
        found.turns = pager.turns
    elif document.next_page in written:
        found.turns = pager.turns | written
    elif document.next_page:
        found.turns = {document.next_page: 1}
    if (found.turns or follows) and document.page_type not in _LISTS:
        pager.next = document.next_page
        found.part = find_part(page, pager, None if found.turns else follows)
    return found


def add_file_structure(
    page: Page, document: Document, read: "tuple[Template, Reading] | None" = None
) -> Structure:
    """For what is no web page: only a template or a user's parser gives it rows and a next page."""
    found = Structure()
    document.next_page = _absolute(page, document.next_page)
    if read:
        _apply(document, found, *read)
    if document.next_page:
        found.turns = {document.next_page: 1}
    return found


def _absolute(page: Page, href: str | None) -> str | None:
    return (page.absolute(href) or href) if href and page.url else href


def _apply(document: Document, found: Structure, template: "Template", values: "Reading") -> None:
    document.fields |= values.fields
    document.warnings += values.warnings
    document.published = values.published or document.published
    document.author = values.author or document.author
    if template.records:
        document.records = values.records
    if template.next_page:
        document.next_page = values.next_page
    if (rules := values.filled.items()) or not template.recipe:
        found.filled = [
            template.name,
            *([name for name, has in rules if has == side] for side in (True, False)),
        ]
    found.recipe = template.recipe
