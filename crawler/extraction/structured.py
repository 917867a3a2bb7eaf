"""A page's structure: a template's values, a list's records, its pager and its place in an article."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from crawler.html.page import Page
from crawler.lists import Pager, Part, find_part, records_of
from crawler.model.document import Document

if TYPE_CHECKING:
    from crawler.templates import Reading, Template

_LISTS = ("navigation", "forum")


@dataclass(slots=True)
class Structure:
    """What a crawl needs beyond the Document."""

    turns: dict[str, int] = field(default_factory=dict)
    """The other pages of this list, thread or article: how many pages ahead each is, or behind."""
    part: Part | None = None
    filled: list[Any] = field(default_factory=list)
    """[the template's name, the rules that found something, those that did not]."""


@lru_cache(maxsize=256)
def loaded_template(toml: str) -> "Template":
    from crawler.templates import Template

    return Template.from_toml(toml)


def add_structure(
    page: Page, document: Document, read: "tuple[Template, Reading] | None" = None, follows: str | None = None
) -> Structure:
    """A template's rules decide, even where they find nothing; then what a user's parser has filled in."""
    found, pager = Structure(), Pager(page)
    document.next_page = document.next_page or pager.next
    has_rows = bool(document.records)
    if read:
        template, values = read
        document.fields |= values.fields
        document.warnings += values.warnings
        if template.records:
            document.records, has_rows = values.records, True
        if template.next_page:
            document.next_page = values.next_page
        rules = values.filled.items()
        found.filled = [
            template.name,
            *([name for name, has in rules if has == side] for side in (True, False)),
        ]
    if document.page_type in _LISTS and not has_rows:
        document.records = [record.to_dict() for record in records_of(page)]

    if document.next_page == pager.next:
        found.turns = pager.turns
    elif document.next_page:
        found.turns = {document.next_page: 1}
    if (found.turns or follows) and document.page_type not in _LISTS:
        pager.next = document.next_page
        found.part = find_part(page, pager, None if found.turns else follows)
    return found
