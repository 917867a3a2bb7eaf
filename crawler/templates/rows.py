"""Rules applied to a page or to data: its fields, its rows, and the link of each row."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from crawler.errors import BadInputError
from crawler.html.data import fragment_of, is_markup
from crawler.html.page import Element, Page
from crawler.lists.data_rows import address_of
from crawler.templates.fields import Field
from crawler.templates.selectors import Selector, search
from crawler.templates.texts import Scope

PLACE = re.compile(r"\{([^{}]+)\}")
_HINTS = {"date": "; if it is one, give the field a format such as '%d/%m/%Y'"}


def read_fields(
    fields: Mapping[str, Field], page: Page, scope: Scope, problems: dict[str, str]
) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, field in fields.items():
        try:
            values, refused = field.read(page, scope)
        except BadInputError as error:
            values, refused = [], None
            problems.setdefault(name, str(error))
        if refused and name != "next_page":
            problems.setdefault(name, f"no {field.type} in {refused[:60]!r}{_HINTS.get(field.type, '')}")
        found[name] = values if field.many else next(iter(values), None)
    return found


def select(
    selectors: tuple[Selector, ...], scope: Scope, rule: str, problems: dict[str, str]
) -> Iterable[list[Any]]:
    """What each selector finds: elements, or data."""
    for selector in selectors:
        try:
            yield selector.results(scope)
        except BadInputError as error:
            problems.setdefault(rule, str(error))


def select_rows(selectors: tuple[Selector, ...], scope: Scope, problems: dict[str, str]) -> list[Scope]:
    found = next(filter(None, select(selectors, scope, "records", problems)), [])
    if all(isinstance(row, Element) for row in found):
        return [Scope(row) for row in outermost(found)]
    return [Scope(fragment_of(row)) if is_markup(row) else Scope.of_data(row) for row in found]


def outermost(elements: list[Element]) -> list[Element]:
    covered: set[Element] = set()
    kept = []
    for element in elements:
        if element not in covered:
            kept.append(element)
            covered.update(element.iter())
    return kept


def value_in(name: str, fields: Mapping[str, Any], row: Scope) -> Any:
    """A `{name}` of a row is one of its fields, or else a JMESPath in its data."""
    if fields.get(name) is not None or row.data is None:
        return fields.get(name)
    try:
        return search(name, row.data)
    except BadInputError:
        return None


def link_of(pattern: str, page: Page, fields: Mapping[str, Any], row: Scope) -> str | None:
    """None if the row lacks a value. One that opens the pattern is an address, and any other is escaped."""
    values = {name: value_in(name, fields, row) for name in PLACE.findall(pattern)}
    if any(value in (None, "") or isinstance(value, dict | list) for value in values.values()):
        return None

    def spelt(place: re.Match[str]) -> str:
        safe = "" if "?" in pattern[: place.start()] else "/"
        value = str(values[place[1]])
        return quote(value, safe=safe, errors="replace") if place.start() else value

    return address_of(page, PLACE.sub(spelt, pattern))
