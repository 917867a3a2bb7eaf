"""The public faces of templates, forms, records and pagers.

They check what a caller passes, and show only what docs/api.md promises, so the packages behind them may change.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from crawler import lists, templates
from crawler.errors import BadInputError, check_type
from crawler.html import forms
from crawler.html.page import Page, check_page
from crawler.model.urls import resolve


def find_records(html: bytes | str, url: str | None = None) -> list[lists.Record]:
    """The records of the page's main list, table or thread, in page order; none if it has only menus."""
    return lists.records_of(_page(html, url))


def find_next_page(html: bytes | str, url: str | None = None) -> str | None:
    """The absolute URL of the next page of this list, thread or article, or None."""
    return lists.Pager(_page(html, url)).next


def find_forms(html: bytes | str, url: str | None = None) -> list["Form"]:
    """One for each <form>, in document order."""
    return [
        Form(form.type, form.confidence, form.method, form.action, _defaults(form))
        for form in forms.forms_of(_page(html, url))
    ]


@dataclass(frozen=True, slots=True)
class Form:
    type: str
    """`search`, `login`, `registration`, `comment` or `other`."""
    confidence: float
    method: str
    action: str | None
    """An absolute URL; None if it is not http(s), or is relative on a page with no URL."""
    fields: dict[str, list[str]]
    """By name, what a browser sends if nothing is filled in."""


def _defaults(form: forms.Form) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {control.name: [] for control in form.controls if control.name}
    for name, value in form.pairs():
        fields.setdefault(name, []).append(value)
    return fields


class Template:
    """Rules that take named values from the pages of one site. `learn` and `from_toml` make one."""

    def __init__(self, _rules: templates.Template | None = None, /) -> None:
        if not isinstance(_rules, templates.Template):
            raise BadInputError("a template is made by Template.learn or Template.from_toml")
        self._rules = _rules

    @classmethod
    def learn(
        cls,
        examples: Iterable[tuple[bytes | str, Mapping[str, str | Sequence[str]]]],
        *,
        name: str = "learnt",
        url: str | None = None,
    ) -> Self:
        """From pages and the values wanted from each: `[(html, {"price": ["$53,310"]}), ...]`.

        An empty list says that the page lacks the field. `url` is a regular expression: the pages it is for.
        """
        check_type("examples", examples, Iterable, "a list of pairs")
        check_type("name", name, str, "text")
        check_type("url", url, str | None, "a regular expression")
        return cls(templates.Template.learn(examples, name=name, url=url))

    @classmethod
    def from_toml(cls, text: bytes | str) -> Self:
        check_type("a template", text, bytes | str, "bytes or str")
        return cls(templates.Template.from_toml(text))

    def to_toml(self) -> str:
        return self._rules.to_toml()

    def apply(self, html: bytes | str, url: str | None = None) -> dict[str, list[str | int | float]]:
        """Every distinct value of every field, whatever the page's URL."""
        page = _page(html, url)
        return self._rules.apply(page.body, page.url)

    @property
    def warnings(self) -> list[str]:
        """Where a learnt rule does not reproduce every example."""
        return list(self._rules.warnings)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Template) and self._rules == other._rules

    def __repr__(self) -> str:
        return f"Template.from_toml({self.to_toml()!r})"


def _page(html: bytes | str, url: str | None) -> Page:
    check_page(html, url)
    # What is no http(s) URL, such as a file's name, resolves no link.
    return Page(html, resolve(url) if url else None)
