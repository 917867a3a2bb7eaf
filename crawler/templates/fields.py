"""A field: where to look, in order of preference, and what type to make of it."""

from dataclasses import dataclass

from crawler.html.page import Page
from crawler.templates.selectors import Selector
from crawler.templates.texts import Scope
from crawler.templates.values import Value, convert


@dataclass(frozen=True, slots=True)
class Field:
    """The first selector that gives a value wins; with `combine`, all of them add theirs."""

    selectors: tuple[Selector, ...]
    type: str = "text"
    many: bool = False
    combine: bool = False
    separator: str | None = None
    format: str | None = None
    decimal: str | None = None

    def read(self, page: Page, scope: Scope) -> tuple[list[Value], str | None]:
        """The distinct values; if there is none, also a text that was found but is of another type."""
        values: list[Value] = []
        refused = None
        for selector in self.selectors:
            texts = selector.values(scope, links=self.type == "url")
            if self.separator:
                texts = [
                    part.strip() for text in texts for part in text.split(self.separator) if part.strip()
                ]
            values += [
                value for text in texts for value in convert(text, self.type, page, self.format, self.decimal)
            ]
            if values and not self.combine:
                break
            if texts and selector != Selector():
                refused = refused or texts[0]
        return list(dict.fromkeys(values)), None if values else refused
