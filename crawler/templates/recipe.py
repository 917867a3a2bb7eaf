"""The description of a list: its request, its rows, their links, and what asks for the next page.

A template holds one as `[list]`, a generator has its keys among its own, and the browser learns one.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from crawler.html.dates import iso_date, read_stamp
from crawler.html.page import Page
from crawler.lists.data_rows import data_record
from crawler.lists.record import Record
from crawler.lists.rows import element_record
from crawler.templates.fields import Field
from crawler.templates.requests import Request, built_in
from crawler.templates.rows import link_of, read_fields, select_rows
from crawler.templates.selectors import Selector
from crawler.templates.texts import Scope


@dataclass(frozen=True, slots=True)
class Count:
    """A page number or an offset. With a `format` it is text, in JSON too."""

    first: int = 1
    step: int = 1
    format: str | None = None

    def at(self, index: int) -> int | str:
        number = self.first + index * self.step
        return self.format % number if self.format else number


@dataclass(frozen=True, slots=True)
class Cursor:
    """A value that each answer gives for the next request."""

    selector: Selector
    first: str | int | None = None


@dataclass(frozen=True, slots=True)
class Detail:
    """Where the page of a row gets its content, and the rules that read it."""

    request: Request
    title: tuple[Selector, ...] = ()
    published: tuple[Selector, ...] = ()
    author: tuple[Selector, ...] = ()
    body: tuple[Selector, ...] = ()


@dataclass(frozen=True, slots=True)
class Recipe:
    """With no `request`, the rows are on the page itself. With no `rows`, they are found without rules.

    `tokens` are read from the list's page. `links` are what else that page leads to once a script has drawn it;
    with `render`, it is drawn in every run.
    """

    request: Request | None = None
    rows: tuple[Selector, ...] = ()
    fields: Mapping[str, Field] = dataclasses.field(default_factory=dict)
    link: str | None = None
    next: Mapping[str, Count | Cursor] = dataclasses.field(default_factory=dict)
    next_page: tuple[Selector, ...] = ()
    tokens: Mapping[str, Field] = dataclasses.field(default_factory=dict)
    detail: Detail | None = None
    links: tuple[str, ...] = ()
    render: bool = False
    learnt: bool = False

    def read(self, page: Page, scope: Scope, problems: dict[str, str]) -> list[tuple[Record, Scope]]:
        """`page` is the list's own, which links resolve against; `scope` is what holds the rows."""
        return [(self.record(page, row, problems), row) for row in select_rows(self.rows, scope, problems)]

    def record(self, page: Page, row: Scope, problems: dict[str, str]) -> Record:
        record = element_record(page, row.root) if row.data is None else data_record(page, row.data)
        own = read_fields(self.fields, page, row, problems)
        record.fields |= {name: value for name, value in own.items() if value not in (None, [])}
        for written in (str(own[name]) for name in ("date", "published") if own.get(name)):
            if day := iso_date(written) or read_stamp(written):
                record.fields["published"] = day
        if pattern := self.link or ("{url}" if "url" in own else None):
            record.url = link_of(pattern, page, own, row) or (record.url if row.data is None else None)
        return record

    def first_values(self, page: Page, problems: dict[str, str]) -> dict[str, Any]:
        """A token with a cursor's name is that cursor's first value."""
        tokens = read_fields(self.tokens, page, Scope.of(page), problems) if self.tokens else {}
        return {
            name: r.at(0) if isinstance(r, Count) else _first_of(r) for name, r in self.next.items()
        } | tokens

    def values_after(self, index: int, values: Mapping[str, Any], answer: Scope) -> dict[str, Any] | None:
        """The values of request `index` + 1. None where a cursor is missing, as it is at the end."""
        found = dict(values)
        for name, rule in self.next.items():
            if isinstance(rule, Count):
                found[name] = rule.at(index + 1)
                continue
            selector = rule.selector
            is_typed = selector == replace(Selector(), json=selector.json)
            given = selector.results(answer) if is_typed else selector.values(answer)
            if not given or given[-1] in ("", False, values.get(name)) or isinstance(given[-1], dict):
                return None
            found[name] = given[-1]
        return found


def _first_of(cursor: Cursor) -> str | int | None:
    """A cursor that is a time starts from `{now}`."""
    first = cursor.first
    return built_in(first[1:-1]) or first if isinstance(first, str) and first.startswith("{") else first
