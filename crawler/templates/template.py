"""A template, and what it reads from a page."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from crawler.errors import BadInputError
from crawler.html.data import fragment_of, is_markup, unescaped
from crawler.html.page import Element, Page
from crawler.lists.data_rows import data_record
from crawler.lists.record import Record
from crawler.templates.fields import Field
from crawler.templates.recipe import Recipe
from crawler.templates.rows import link_of, outermost, read_fields, select, select_rows
from crawler.templates.selectors import Selector
from crawler.templates.texts import Scope
from crawler.templates.values import Value

Example = tuple[bytes | str | Page, Mapping[str, str | Sequence[str]]]
RULES = ("title", "published", "author", "body", "next_page", "furniture")
_VALUE_RULES = {"title": "text", "published": "date", "author": "text", "next_page": "url"}


@dataclass(slots=True)
class Reading:
    """What a template takes from one page.

    `fields` has one value a field (None if not found), or a list for a list field. `records` are
    dicts with `text`, `url` and `fields`. `body` and `furniture` are elements of `page.tree`, for the
    extractor; the rest is JSON data. `filled` says of each rule whether it found anything.
    """

    fields: dict[str, Any] = dataclasses.field(default_factory=dict)
    records: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    title: str | None = None
    published: str | None = None
    author: str | None = None
    body: list[Element] = dataclasses.field(default_factory=list)
    furniture: list[Element] = dataclasses.field(default_factory=list)
    next_page: str | None = None
    filled: dict[str, bool] = dataclasses.field(default_factory=dict)
    warnings: list[str] = dataclasses.field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Template:
    """Rules for the pages whose URL has a match for the regular expression `url`. It can be pickled.

    With `site`, only that host's pages. `warnings` are left by learning, where a rule does not reproduce every example.
    """

    name: str = "template"
    url: str = ""
    fields: Mapping[str, Field] = dataclasses.field(default_factory=dict)
    records: tuple[Selector, ...] = ()
    record_fields: Mapping[str, Field] = dataclasses.field(default_factory=dict)
    title: tuple[Selector, ...] = ()
    body: tuple[Selector, ...] = ()
    furniture: tuple[Selector, ...] = ()
    next_page: tuple[Selector, ...] = ()
    site: str = ""
    warnings: tuple[str, ...] = dataclasses.field(default=(), compare=False)
    published: tuple[Selector, ...] = ()
    author: tuple[Selector, ...] = ()
    record_link: str | None = None
    recipe: Recipe | None = None

    @classmethod
    def learn(
        cls, examples: Iterable[Example], *, name: str = "learnt", url: str | None = None
    ) -> "Template":
        """A template from pages and the values wanted from each: `[(html, {"price": ["$53,310"]}), ...]`.

        An empty list says that the page lacks the field. Where the pages are `Page`s with URLs, `url`
        defaults to their common shape. Raises BadInputError, naming the example, for a value that is not
        on its page.
        """
        from crawler.templates.learning import learn

        return learn(examples, name, url)

    @classmethod
    def from_toml(cls, text: str | bytes, name: str = "template") -> "Template":
        """Raises BadInputError, naming the field, for a bad rule. `name` is used if the text gives none."""
        from crawler.templates.loading import load

        templates = load(text, name)
        if len(templates) != 1:
            raise BadInputError(f"{name}: expected one template, found {len(templates)}")
        return templates[0]

    def to_toml(self) -> str:
        from crawler.templates.writing import write

        return write(self)

    def apply(self, html: bytes | str, url: str | None = None) -> dict[str, list[Value]]:
        """Every value of every field, whatever the page's URL."""
        page = Page(html, url)
        scope = Scope.of(page)
        return {name: field.read(page, scope)[0] for name, field in self.fields.items()}

    def read(self, page: Page) -> Reading:
        """Applies every rule. A rule that fails on this page leaves a warning, and the others still count."""
        reading = Reading()
        scope = Scope.of(page)
        problems: dict[str, str] = {}
        reading.fields = read_fields(self.fields, page, scope, problems)
        overrides = {rule: Field(getattr(self, rule), kind) for rule, kind in _VALUE_RULES.items()}
        for rule, value in read_fields(overrides, page, scope, problems).items():
            setattr(reading, rule, value)
        body = next(filter(None, select(self.body, scope, "body", problems)), [])
        reading.body = outermost([part if isinstance(part, Element) else _as_element(part) for part in body])
        boilerplate = select(self.furniture, scope, "furniture", problems)
        reading.furniture = [node for nodes in boilerplate for node in nodes if isinstance(node, Element)]
        reading.records = [
            self._record(page, row, problems) for row in select_rows(self.records, scope, problems)
        ]
        reading.filled = self._filled(reading)
        reading.warnings = [f"template {self.name}, {rule}: {problem}" for rule, problem in problems.items()]
        return reading

    def _record(self, page: Page, row: Scope, problems: dict[str, str]) -> dict[str, Any]:
        fields = read_fields(self.record_fields, page, row, problems)
        if row.data is None:
            hrefs = (link.get("href", "#") for link in row.root.iter("a"))
            links = (page.absolute(href) for href in hrefs if href[:1] != "#")
            record = Record(row.text, next(filter(None, links), None))
        else:
            record = data_record(page, row.data)
        if self.record_link:
            record.url = link_of(self.record_link, page, fields, row)
        elif isinstance(url := fields.get("url"), str):
            record.url = page.absolute(url) or url
        return record.to_dict() | {"fields": fields or record.fields}

    @property
    def reads_data(self) -> bool:
        """Whether it has a use for a response of JSON or XML."""
        rules = [
            *(getattr(self, rule) for rule in RULES),
            self.records,
            self.recipe.rows if self.recipe else (),
        ]
        rules += [field.selectors for field in self.fields.values()]
        return any(selector.json for selectors in rules for selector in selectors)

    def _filled(self, reading: Reading) -> dict[str, bool]:
        # A last page has no next page, and furniture may go, so neither says anything about a redesign.
        filled = {
            f"({rule})": bool(getattr(reading, rule))
            for rule in ("title", "published", "author", "body", "records")
            if getattr(self, rule)
        }
        filled |= {name: value not in (None, []) for name, value in reading.fields.items()}
        for name in self.record_fields:
            filled[f"records.{name}"] = any(row["fields"][name] not in (None, []) for row in reading.records)
        return filled


def _as_element(value: Any) -> Element:
    """A body that was data: HTML, which some sites escape once more, or lines of text."""
    text = value if is_markup(value) else unescaped(str(value))
    return fragment_of(
        text if is_markup(text) else "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())
    )
