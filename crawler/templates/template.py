"""A template, and what it reads from a page."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from crawler.errors import BadInputError
from crawler.html.nodes import lines_of
from crawler.html.page import Element, Page
from crawler.templates.fields import Field
from crawler.templates.selectors import Selector
from crawler.templates.texts import Scope
from crawler.templates.values import Value

Example = tuple[bytes | str | Page, Mapping[str, str | Sequence[str]]]
_HINTS = {"date": "; if it is one, give the field a format such as '%d/%m/%Y'"}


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
        scope = Scope(page.tree, page.text)
        return {name: field.read(page, scope)[0] for name, field in self.fields.items()}

    def read(self, page: Page) -> Reading:
        """Applies every rule. A rule that fails on this page leaves a warning, and the others still count."""
        reading = Reading()
        scope = Scope(page.tree, page.text)
        problems: dict[str, str] = {}
        reading.fields = _read_fields(self.fields, page, scope, problems)
        overrides = {"title": Field(self.title), "next_page": Field(self.next_page, "url")}
        found = _read_fields(overrides, page, scope, problems)
        reading.title, reading.next_page = found["title"], found["next_page"]
        reading.body = _outermost(next(filter(None, _select(self.body, page, "body", problems)), []))
        reading.furniture = [
            node for nodes in _select(self.furniture, page, "furniture", problems) for node in nodes
        ]
        for row in _outermost(next(filter(None, _select(self.records, page, "records", problems)), [])):
            links = (
                page.absolute(href) for link in row.iter("a") if (href := link.get("href", "#"))[:1] != "#"
            )
            fields = _read_fields(self.record_fields, page, Scope(row), problems)
            url = fields["url"] if isinstance(fields.get("url"), str) else next(filter(None, links), None)
            reading.records.append({"text": "\n".join(lines_of(row)), "url": url, "fields": fields})
        reading.filled = self._filled(reading)
        reading.warnings = [f"template {self.name}, {rule}: {problem}" for rule, problem in problems.items()]
        return reading

    def _filled(self, reading: Reading) -> dict[str, bool]:
        # A last page has no next page, and furniture may go, so neither says anything about a redesign.
        filled = {
            f"({rule})": bool(getattr(reading, rule))
            for rule in ("title", "body", "records")
            if getattr(self, rule)
        }
        filled |= {name: value not in (None, []) for name, value in reading.fields.items()}
        for name in self.record_fields:
            filled[f"records.{name}"] = any(row["fields"][name] not in (None, []) for row in reading.records)
        return filled


def _read_fields(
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


def _select(
    selectors: tuple[Selector, ...], page: Page, rule: str, problems: dict[str, str]
) -> Iterable[list[Element]]:
    for selector in selectors:
        try:
            yield selector.elements(page.tree)
        except BadInputError as error:
            problems.setdefault(rule, str(error))


def _outermost(elements: list[Element]) -> list[Element]:
    covered: set[Element] = set()
    kept = []
    for element in elements:
        if element not in covered:
            kept.append(element)
            covered.update(element.iter())
    return kept
